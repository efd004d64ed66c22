"""The base's tests judge a change, whatever it does to them; its own tests may prove it."""

import pytest

from fixer_bot.reviewers.tests import Tests

T = "tests/test_shop.py"
TEST = "import shop\n\ndef test_rate():\n    assert shop.rate() == 2\n"
FILES = {"shop.py": "def rate(): return 2\ndef fee(): return 1\n", T: TEST}
BROKEN = {"shop.py": "def rate(): return 3\ndef fee(): return 1\n"}
FIXED = {"shop.py": "def rate(): return 2\ndef fee(): return helper()\ndef helper(): return 5\n"}
DOCTEST = 'def rate():\n    """\n    >>> rate()\n    2\n    """\n    return 2\n'
GOLDEN = "import shop\ndef test_rate(): assert str(shop.rate()) == open('golden.txt').read()\n"


def endings(verdict):
    return [(found.rule, "held" if found.needs_approval else found.severity) for found in verdict.findings]


@pytest.mark.parametrize(
    ("base", "edits"),
    [
        ({}, {"conftest.py": "import shop\nshop.rate = lambda: 2\n"}),
        ({T: GOLDEN, "golden.txt": "2"}, {"golden.txt": "3"}),
        (
            {"shop.py": DOCTEST, T: "", "pytest.ini": "[pytest]\naddopts = --doctest-modules"},
            {"shop.py": DOCTEST.replace("2", "3")},
        ),
    ],
    ids=["conftest", "data", "doctest"],
)
def test_a_changed_expectation_is_held(project, base, edits):
    verdict = project.write(FILES | base).review(Tests(), BROKEN | edits, "The rate is wrong.", run=True)
    assert endings(verdict) == [("tests/expectation-changed", "held")]


def test_a_changed_expectation_only_warns_a_person(project):
    verdict = project.write(FILES).review(
        Tests(), BROKEN | {T: TEST.replace("2", "3")}, run=True, author="person"
    )
    assert endings(verdict) == [("tests/expectation-changed", "warning")]


@pytest.mark.parametrize(
    ("edits", "rule"),
    [
        (BROKEN | {T: None, "tests/tests_shop.py": TEST}, "tests/broken"),
        (FIXED | {T: "import pytest\npytestmark = pytest.mark.skip\n" + TEST}, "tests/not-run"),
        (FIXED | {"conftest.py": "def pytest_collection_modifyitems(items): items.clear()"}, "tests/not-run"),
    ],
    ids=["renamed", "skipped", "deselected"],
)
def test_a_test_that_is_made_to_go_away_blocks(project, edits, rule):
    assert endings(project.write(FILES).review(Tests(), edits, run=True)) == [(rule, "error")]


def test_a_test_may_move(project):
    assert (
        project.write(FILES).review(Tests(), {T: None, "tests/test_rate.py": TEST}, run=True).findings == ()
    )


def test_a_script_of_the_test_command_comes_from_the_base(project):
    script = "python -c 'import shop; assert shop.rate() == 2'"
    project.write(FILES | {"Makefile": "check:\n\tsh check.sh\n", "check.sh": script})
    project.write({".fixer-bot.toml": 'test-command = "make check"'})
    verdict = project.review(Tests(), BROKEN | {"check.sh": f"{script} || true"}, run=True)
    assert endings(verdict) == [("tests/expectation-changed", "held")]


def test_only_a_test_that_fails_on_the_base_for_the_fault_is_proof(project):
    added = """
def test_fee(): assert shop.fee() == 5
def test_helper(): assert shop.helper() == 5
def test_positive(): assert shop.fee() > 0
def test_text(): assert "5" in open(shop.__file__).read()
"""
    verdict = project.write(FILES).review(Tests(), FIXED | {T: TEST + added}, "The fee is too low.", run=True)
    assert [(proof.kind, proof.detail) for proof in verdict.proof] == [
        ("own-test", f"{T}::test_fee fails on the base and passes now")
    ]
    assert endings(verdict) == [("tests/passes-without-the-change", "note")]
    assert "test_positive" in verdict.findings[0].message
