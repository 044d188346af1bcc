<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="1" skipped="2" tests="6" time="0.030" timestamp="2027-01-02T11:53:57.989083+00:00" hostname="ci"><testcase classname="test_fft.TestForward" name="test_sizes[2x2]" file="test_fft.py" line="9" time="0.000" /><testcase classname="test_fft.TestForward" name="test_sizes[a b]" file="test_fft.py" line="9" time="0.000"><failure message="AssertionError: assert 'a b' == '2x2'&#10;  &#10;  - 2x2&#10;  + a b">self = &lt;test_fft.TestForward object at 0x7fad695cc0d0&gt;, size = 'a b'

    @pytest.mark.parametrize("size", ["2x2", "a b"])
&gt;   def test_sizes(self, size): assert size == "2x2"
                                ^^^^^^^^^^^^^^^^^^^^
E   AssertionError: assert 'a b' == '2x2'
E     
E     - 2x2
E     + a b

test_fft.py:11: AssertionError</failure></testcase><testcase classname="test_fft.TestForward" name="test_cached" file="test_fft.py" line="11" time="0.000"><error message="failed on teardown with &quot;OSError: the plan leaks&quot;">@pytest.fixture
    def plan():
        yield
&gt;       raise OSError("the plan leaks")
E       OSError: the plan leaks

test_fft.py:7: OSError</error></testcase><testcase classname="test_fft" name="test_half" file="test_fft.py" line="13" time="0.000"><skipped type="pytest.skip" message="needs a GPU">/ci/test_fft.py:14: needs a GPU</skipped></testcase><testcase classname="test_fft" name="test_rounding" file="test_fft.py" line="15" time="0.000"><skipped type="pytest.xfail" message="rounds" /></testcase><testcase classname="test_fft" name="test_inverse" file="test_fft.py" line="17" time="0.000" /></testsuite></testsuites>