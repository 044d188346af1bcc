<?xml version="1.0" encoding="utf-8"?>
<testsuites>
  <testsuite name="pytest" errors="0" failures="3" skipped="0" tests="14">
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
    <testcase classname="test_stats" name="test_mean" time="0.01"/>
    <testcase classname="test_stats" name="test_median[odd]" time="0.01"/>
    <testcase classname="test_stats" name="test_median[even]" time="0.01">
      <failure message="assert 5 == 3"/>
    </testcase>
  </testsuite>
</testsuites>
