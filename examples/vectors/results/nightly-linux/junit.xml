<?xml version="1.0" encoding="utf-8"?>
<testsuites>
  <testsuite name="pytest" errors="0" failures="3" skipped="3" tests="19">
    <testcase classname="test_algebra" name="test_dot" time="0.01"/>
    <testcase classname="test_algebra" name="test_sparse_float" time="0.01"/>
    <testcase classname="test_algebra" name="test_sparse_complex" time="0.01"/>
    <testcase classname="test_algebra" name="test_sparse_ragged" time="0.01">
      <failure message="ValueError: zip() argument 2 is shorter than argument 1"/>
    </testcase>
    <testcase classname="test_algebra" name="test_long_vectors[10]" time="0.01"/>
    <testcase classname="test_algebra" name="test_long_vectors[100000]" time="0.02"/>
    <testcase classname="test_files" name="test_one_line" time="0.01"/>
    <testcase classname="test_files" name="test_line_ends" time="0.01"/>
    <testcase classname="test_files" name="test_separator" time="0.01"/>
    <testcase classname="test_files" name="test_drive_root" time="0.01"/>
    <testcase classname="test_files" name="test_ignores_case" time="0.01">
      <failure message="AssertionError: assert 'A.txt' == 'a.txt'"/>
    </testcase>
    <testcase classname="test_norms" name="test_empty" time="0.01"/>
    <testcase classname="test_norms" name="test_length[values0-5]" time="0.01"/>
    <testcase classname="test_norms" name="test_length[values1-5]" time="0.00">
      <skipped type="pytest.skip" message="Wrong sign, #21"/>
    </testcase>
    <testcase classname="test_norms" name="test_length[values2-5]" time="0.01">
      <skipped type="pytest.xfail" message=""/>
    </testcase>
    <testcase classname="test_norms" name="test_huge" time="0.00">
      <skipped type="pytest.skip" message="Needs 64 GB of memory"/>
    </testcase>
    <testcase classname="test_stats" name="test_mean" time="0.01"/>
    <testcase classname="test_stats" name="test_median[odd]" time="0.01"/>
    <testcase classname="test_stats" name="test_median[even]" time="0.01">
      <failure message="assert 5 == 3"/>
    </testcase>
  </testsuite>
</testsuites>
