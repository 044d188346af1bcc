<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="1" skipped="2" tests="6" time="0.030" timestamp="2027-01-02T11:53:57.781060+00:00" hostname="ci"><testcase classname="test_fft.TestForward" name="test_sizes[2x2]" time="0.000"><system-out>--------------------------------- Captured Log ---------------------------------

--------------------------------- Captured Out ---------------------------------

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase><testcase classname="test_fft.TestForward" name="test_sizes[a b]" time="0.000"><failure message="AssertionError: assert 'a b' == '2x2'&#10;  &#10;  - 2x2&#10;  + a b">self = &lt;test_fft.TestForward object at 0x7fc29ebd4050&gt;, size = 'a b'

    @pytest.mark.parametrize("size", ["2x2", "a b"])
&gt;   def test_sizes(self, size): assert size == "2x2"
                                ^^^^^^^^^^^^^^^^^^^^
E   AssertionError: assert 'a b' == '2x2'
E     
E     - 2x2
E     + a b

test_fft.py:11: AssertionError</failure><system-out>--------------------------------- Captured Log ---------------------------------

--------------------------------- Captured Out ---------------------------------

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase><testcase classname="test_fft.TestForward" name="test_cached" time="0.000"><error message="failed on teardown with &quot;OSError: the plan leaks&quot;">@pytest.fixture
    def plan():
        yield
&gt;       raise OSError("the plan leaks")
E       OSError: the plan leaks

test_fft.py:7: OSError</error><system-out>--------------------------------- Captured Log ---------------------------------

--------------------------------- Captured Out ---------------------------------

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase><testcase classname="test_fft" name="test_half" time="0.000"><skipped type="pytest.skip" message="needs a GPU">/ci/test_fft.py:14: needs a GPU</skipped><system-out>--------------------------------- Captured Log ---------------------------------

--------------------------------- Captured Out ---------------------------------

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err><system-out>--------------------------------- Captured Log ---------------------------------

--------------------------------- Captured Out ---------------------------------

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase><testcase classname="test_fft" name="test_rounding" time="0.000"><skipped type="pytest.xfail" message="rounds" /><system-out>--------------------------------- Captured Log ---------------------------------

--------------------------------- Captured Out ---------------------------------

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase><testcase classname="test_fft" name="test_inverse" time="0.000"><system-out>--------------------------------- Captured Log ---------------------------------

--------------------------------- Captured Out ---------------------------------

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase></testsuite></testsuites>