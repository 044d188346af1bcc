<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="3" name="AllTests">
  <testsuite name="Fft" tests="3">
    <testcase name="Even" file="fft.cc" line="3" />
    <testcase name="Odd" file="fft.cc" line="4" />
    <testcase name="Half" file="fft.cc" line="5" />
  </testsuite>
</testsuites>
