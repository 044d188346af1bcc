<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
	<testsuite name="test_signs.Signs-20270102115358" tests="4" file="test_signs.py" time="0.002" timestamp="2027-01-02T11:53:58" failures="1" errors="1" skipped="1">
		<testcase classname="test_signs.Signs" name="test_plus" time="0.000" timestamp="2027-01-02T11:53:58" file="test_signs.py" line="5"/>
		<testcase classname="test_signs.Signs" name="test_minus" time="0.002" timestamp="2027-01-02T11:53:58" file="test_signs.py" line="6">
			<failure type="AssertionError" message="-1 != 1"><![CDATA[Traceback (most recent call last):
  File "/ci/test_signs.py", line 6, in test_minus
    def test_minus(self): self.assertEqual(-1, 1)
                          ^^^^^^^^^^^^^^^^^^^^^^^
AssertionError: -1 != 1
]]></failure>
		</testcase>
		<testcase classname="test_signs.Signs" name="test_nan" time="0.000" timestamp="2027-01-02T11:53:58" file="test_signs.py" line="7">
			<error type="ValueError" message="nan"><![CDATA[Traceback (most recent call last):
  File "/ci/test_signs.py", line 7, in test_nan
    def test_nan(self): raise ValueError("nan")
                        ^^^^^^^^^^^^^^^^^^^^^^^
ValueError: nan
]]></error>
		</testcase>
		<testcase classname="test_signs.Signs" name="test_zero" time="0.000" timestamp="2027-01-02T11:53:58" file="test_signs.py" line="8">
			<skipped type="skip" message="no zero"/>
		</testcase>
	</testsuite>
</testsuites>
