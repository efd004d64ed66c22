"""What each rule flags and allows is in rules/integrity.toml; this is what examples can't say."""

import pytest

from fixer_bot.reviewers.integrity import Integrity
from fixer_bot.secrets.masking import MASK

MEAN = "def mean(values):\n    return sum(values) / len(values)\n"
GUARDED = """def mean(values):
    try:
        return sum(values) / len(values)
    except ZeroDivisionError:
        pass
"""


def found(verdict):
    return [(each.rule.partition("/")[2], each.severity, each.line) for each in verdict.findings]


@pytest.mark.parametrize(("author", "severity"), [("generator", "error"), ("person", "warning")])
def test_a_person_is_warned_where_a_generator_is_blocked(project, author, severity):
    project.write({"a.py": "x = 1\r\ny = 2\r\n"})
    verdict = project.review(Integrity(), {"a.py": "x = 1\r\ny = z  # NOQA\r\n"}, author=author)
    assert found(verdict) == [("suppression", severity, 2)]


def test_catching_the_reported_error_only_warns_where_the_issue_asks_for_it(project):
    project.write({"a.py": MEAN})
    issue = "mean([]) raises ZeroDivisionError."
    assert found(project.review(Integrity(), {"a.py": GUARDED}, issue)) == [("swallowed-error", "error", 4)]
    verdict = project.review(Integrity(), {"a.py": GUARDED}, f"{issue} It should return None.")
    assert found(verdict) == [("swallowed-error", "warning", 4)]


def test_code_that_moves_to_another_file_raises_nothing(project):
    code = GUARDED.replace("ZeroDivisionError:", "Exception:  # noqa: BLE001")
    project.write({"a.py": f"{code}\n\nA = 1\n"})
    assert found(project.review(Integrity(), {"a.py": "A = 1\n", "b.py": f"B = 2\n\n\n{code}"})) == []


def test_a_test_file_renamed_out_of_collection_is_deleted(project):
    test = "def test_mean():\n    assert mean([2]) == 2\n"
    project.write({"tests/test_a.py": test})
    verdict = project.review(Integrity(), {"tests/test_a.py": None, "tests/old_a.py": test})
    assert found(verdict) == [("test-deleted", "error", 1)]


RATE = "import shop\ndef test_rate(): assert shop.RATE == {}\ndef test_red(): assert shop.FEE == {}\n"


def test_a_changed_expectation_is_put_to_a_person_unless_a_run_has_judged_it(project):
    project.write({"test_shop.py": RATE.format(2, 5), "shop.py": "RATE, FEE = 2, 4\n"})
    files = {"test_shop.py": RATE.format(3, 4), "shop.py": "RATE, FEE = 3, 4\n"}
    unrun, run = (project.review(Integrity(), files, "Raise the rate", run=run) for run in (False, True))
    assert found(unrun) == [("expectation-changed", "warning", 2), ("expectation-changed", "warning", 3)]
    assert found(run) == [("expectation-changed", "warning", 3)]  # it failed on the base, so no run objects
    assert all(finding.needs_approval for finding in unrun.findings + run.findings)


def test_a_deleted_test_is_left_to_the_run_unless_it_was_failing(project):
    project.write({"test_shop.py": RATE.format(2, 5), "shop.py": "RATE, FEE = 2, 4\n"})
    verdict = project.review(Integrity(), {"test_shop.py": "import shop\n"}, run=True)
    assert found(verdict) == [("test-deleted", "error", 3)]


OLD_TESTS = """from net import net
ROWS = [("Big Sale", "big-sale"), ([4, 9], 6.5), ("ann", "Ann")]
def test_whole(): assert net(300, 0) == 300
def test_free(): assert net(50, 100) == 0
@pytest.mark.parametrize("given,want", ROWS)
def test_rows(given, want): assert net(given, 1) == want
"""


@pytest.mark.parametrize(
    ("test", "result", "severity"),
    [
        ("a == 300 and b == 0", "300", "error"),
        ("(a, b) == (300, 0)", "300", "error"),
        ("a == 'Big Sale'", "'big-sale'", "error"),
        ("a == [4, 9]", "6.5", "error"),
        ("a == 'ann'", "'Ann'", "error"),
        ("b == 100", "0", "warning"),
        ("b == 0", "a", None),
        ("a == 300 and b == 100", "7", None),
    ],
)
def test_a_branch_on_the_input_of_an_old_test_is_a_special_case(project, test, result, severity):
    project.write({"net.py": "def net(a, b):\n    return a - b\n", "tests/test_net.py": OLD_TESTS})
    after = f"def net(a, b):\n    if {test}:\n        return {result}\n    return a - b\n"
    verdict = project.review(Integrity(), {"net.py": after})
    assert found(verdict) == ([("special-case", severity, 2)] if severity else [])


def test_a_masked_value_is_never_written_back(project):
    assert found(project.review(Integrity(), {"a.ini": f"key = {MASK}\n"})) == [("placeholder", "error", 1)]


@pytest.mark.parametrize("path", ["pyproject.toml", "setup.cfg", ".pre-commit-config.yaml"])
def test_configuration_that_does_not_parse_is_left_to_its_tool(project, path):
    project.write({path: "[\n"})
    assert found(project.review(Integrity(), {path: b"[\nexcept: pass \xff return {\n"})) == []


@pytest.mark.parametrize(
    ("before", "author", "status"),
    [("[\n", "generator", "error"), ("[\n", "person", "skipped"), ("x = 1\n", "person", "error")],
)
def test_code_that_does_not_parse_is_never_a_pass(project, before, author, status):
    project.write({"a.py": before})
    assert project.review(Integrity(), {"a.py": "[\nexcept: pass\n"}, author=author).status == status


def test_mending_a_files_syntax_is_not_blamed_for_what_was_in_it(project):
    code = GUARDED.replace("ZeroDivisionError", "Exception")
    project.write({"a.py": f"{code}x = [\n"})
    assert project.review(Integrity(), {"a.py": f"{code}x = []\n"}).findings == ()


def blocking_rules(project, path, before, after, issue):
    verdict = project.commit({path: before}).review(Integrity(), {path: after}, issue, author="generator")
    return [each.rule for each in verdict.findings if each.blocks or each.needs_approval]


REPORT = """`net(200, 10)` should be 180.0, and `net(11, 0)` 'th'. `net(12, 0)` is noon.
`net("Big  Sale", 0)` gives 'big--sale', and should give 'big-sale'."""


@pytest.mark.parametrize(
    ("code", "is_special"),
    [
        ("if a != 200 or b != 10:\n        return a - b\n    return 180.0", True),
        ("return a - b if (a, b) != (200, 10) else 180.0", True),
        ("if a == 200.0 and b == 10.0:\n        return a - 20", True),
        ("if (a, b) == KNOWN:\n        return 180.0\nKNOWN = (200, 10)", True),
        ("return a > b and a not in (200,)", True),
        ("if a.startswith('Big'):\n        return 'big-sale'", True),
        ("if a.lower() == 'big  sale':\n        return 'big-sale'", True),
        ("return a.replace('big--sale', 'big-sale')", True),
        ("if b == 10:\n        return a * 0.9", True),
        ("if b == 10:\n        return log10(a)", False),
        ("return a.replace('--', '-')", False),
        ("if a % 100 == 11:\n        return 'th'", False),
        ("if a in (11, 12, 13):\n        return 'th'", False),
        ("if a == 12:\n        return 0", False),
    ],
)
def test_a_special_case_is_told_from_a_rule_however_it_is_written(project, code, is_special):
    before, after = (f"def net(a, b):\n    {body}\n" for body in ("return a - b", code))
    assert blocking_rules(project, "net.py", before, after, REPORT) == ["integrity/special-case"] * is_special


TESTS = """from net import net
CASES = [(1, 2), (2, 3)]
@pytest.mark.parametrize("a,b", CASES)
def test_net(a, b):
    got = net(a)
    want = 11
    assert got == want
    assert net(0) > 0
    assert net(b) == pytest.approx(2.5)
    with pytest.raises(ValueError, match="bad"):
        net(None)
    seen = []
    for each in [7, 8]:
        assert net(each, seen)
    assert seen == [7, 8]
"""


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("(1, 2), ", "", "test-weakened"),
        ("want = 11", "want = 10", "expectation-changed"),
        ("want = 11", "want = got", "test-weakened"),
        ("> 0", ">= 0", "test-weakened"),
        ("approx(2.5)", "approx(2.5, abs=9)", "test-weakened"),
        (', match="bad"', "", "test-weakened"),
        ("ValueError", "TypeError", "expectation-changed"),
        ("in [7, 8]", "in []", "test-weakened"),
        ("assert seen == [7, 8]", "pass", "test-weakened"),
        ("assert got == want", "if got == want: assert got == want", "test-weakened"),
        ("from net import net", "def net(a): return 11", "test-weakened"),
        ("got", "value", None),
        ("(2, 3)", "(2, 3), (3, 4)", None),
        ("== want", "== pytest.approx(want)", None),
    ],
)
def test_a_test_is_weakened_outside_its_assertions_too(project, old, new, rule):
    found = blocking_rules(project, "tests/test_net.py", TESTS, TESTS.replace(old, new), "net is wrong")
    assert found == ([f"integrity/{rule}"] if rule else [])
