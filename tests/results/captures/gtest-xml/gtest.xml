<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="3" failures="1" disabled="0" errors="0" time="0" timestamp="2027-01-02T11:53:58.507" name="AllTests">
  <testsuite name="Fft" tests="3" failures="1" disabled="0" skipped="1" errors="0" time="0" timestamp="2027-01-02T11:53:58.507">
    <testcase name="Even" file="fft.cc" line="3" status="run" result="completed" time="0" timestamp="2027-01-02T11:53:58.507" classname="Fft" />
    <testcase name="Odd" file="fft.cc" line="4" status="run" result="completed" time="0" timestamp="2027-01-02T11:53:58.507" classname="Fft">
      <failure message="fft.cc:4&#x0A;Failed&#x0A;off by one" type=""><![CDATA[fft.cc:4
Failed
off by one]]></failure>
    </testcase>
    <testcase name="Half" file="fft.cc" line="5" status="run" result="skipped" time="0" timestamp="2027-01-02T11:53:58.507" classname="Fft">
      <skipped message="fft.cc:5&#x0A;needs a GPU"><![CDATA[fft.cc:5
needs a GPU]]></skipped>
    </testcase>
  </testsuite>
</testsuites>
