"""Every report gives the proof, then what behaves differently, then what was not checked."""

from fixer_bot.report.shown import Shown
from fixer_bot.results import Finding, Proof, Review, Verdict


def test_the_sections_come_in_one_order_and_hold_only_what_belongs_there():
    findings = (
        Finding("behaviour/result-changed", "warning", "a.py", 1, "`f(0)` now gives 1\nmore"),
        Finding("lint/E501", "warning", "a.py", 2, "too long"),
    )
    verdicts = (
        Verdict(findings, name="behaviour"),
        Verdict(name="tests", proof=(Proof("own-test", "test_f"),), unchecked=("3 tests not run",)),
    )
    assert list(Shown.by(Review(verdicts)).sections.items()) == [
        ("Proof", ["test_f (own-test)"]),
        ("Behaves differently", ["`f(0)` now gives 1"]),
        ("Not checked", ["tests: 3 tests not run"]),
    ]


def test_a_reviewer_that_could_not_finish_is_named_and_an_empty_section_is_left_out():
    verdicts = (Verdict(name="lint"), Verdict(name="types", ran="error", detail="mypy crashed"))
    assert Shown.by(Review(verdicts)).sections == {"Not checked": ["types: mypy crashed"]}
