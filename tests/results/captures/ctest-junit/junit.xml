<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="(empty)"
	tests="3"
	failures="1"
	disabled="0"
	skipped="1"
	hostname="ci"
	time="0"
	timestamp="2027-01-02T11:53:58"
	>
	<testcase name="even" classname="even" time="0.00106751" status="run">
		<system-out></system-out>
	</testcase>
	<testcase name="odd" classname="odd" time="0.000981154" status="fail">
		<failure message=""/>
		<system-out></system-out>
	</testcase>
	<testcase name="half" classname="half" time="0.000977328" status="notrun">
		<skipped message="SKIP_RETURN_CODE=77"/>
		<system-out></system-out>
	</testcase>
</testsuite>
