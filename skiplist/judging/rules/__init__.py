"""The rules of proof, by the question that they answer.

A rule is a function that returns its objection, or nothing if it has none. Beside it stands
the step that lifts the objection; ``steps.py`` words those. Within a table, the first
objection is the one that is reported.
"""

from skiplist.judging.rules import coverage, holds, passes, runs
from skiplist.judging.steps import Step

# Does this pass count?
PASS_RULES: dict[passes.Rule, Step] = {
    passes.several_files_fit_the_key: "twin",
    passes.may_be_from_another_file: "twin",
    passes.verify_was_stopped: "verify",
    passes.took_too_long: "timeout",
}

# Do this run's passes, or its inventory, count?
RUN_RULES: dict[runs.Rule, Step] = {
    runs.lack_the_device: "device",
    runs.older_than_shallow_clone: "fetch",
    runs.older_than_entry: "verify",
    runs.recorded_long_before_last_commit: "verify",
    runs.lack_a_version: "version",
}

# Does a test that has never failed need a streak all the same? The step is always to verify.
SUSPICIONS = (
    passes.is_called_flaky,
    passes.is_loose_xfail,
    passes.failures_may_be_forgotten,
)

# Will these passes do, now that they are enough?
STREAK_RULES: dict[passes.StreakRule, Step] = {
    passes.all_before_last_edit_of_issue: "verify",
}

# Does the entry cover a test that the results do not show?
MISSING_TESTS: dict[coverage.Rule, Step] = {
    coverage.a_file_did_not_collect: "",
    coverage.a_file_of_the_folder_has_no_result: "verify",
    coverage.a_test_on_disk_has_no_result: "verify",
    coverage.a_marker_is_not_shown: "verify",
}

# If none is known to be missing, one of these has to show that there is none.
COVERAGE_PROOFS = (coverage.by_inventory, coverage.by_complete, coverage.by_plain_file)

# If none does, why not? The last always objects.
COVERAGE_GAPS: dict[coverage.Rule, Step] = {
    coverage.recorded_for_other_entries: "verify",
    coverage.run_was_cut_short: "verify",
    coverage.may_skip_other_parameters: "coverage",
    coverage.may_skip_other_tests: "coverage",
}

# Its tests are proven. Does that answer why the skip is there?
HOLDS: dict[holds.Rule, Step] = {
    holds.names_a_system: "remove",
    holds.names_a_platform: "remove",
    holds.has_a_condition: "elsewhere",
    holds.is_common_to_other_platforms: "siblings",
    holds.is_for_one_of_several_machines: "label",
    holds.names_a_place: "place",
    holds.is_unread: "unread",
}

# It matches no test. May its tests exist only on the machine that it is for?
HOLDS_OF_THE_DEAD: dict[holds.Rule, Step] = {
    holds.names_a_system: "remove",
}
