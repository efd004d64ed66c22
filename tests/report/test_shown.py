"""Every report gives the proof, then what behaves differently, then what was not checked."""

from fixer_bot.report.shown import Shown
from fixer_bot.results import Finding, Proof, Review, Verdict


def test_the_sections_come_in_one_order_and_hold_only_what_belongs_there():
    findings = (
        Finding("behaviour/result-changed", "warning", "a.py", 1, "`f(0)` now gives 1\nmore"),
        Finding("behaviour/untested-line", "warning", "a.py", 2, "no test would miss it"),
    )
    verdicts = (
        Verdict(name="types", ran="error", detail="mypy crashed"),
        Verdict(findings, name="behaviour"),
        Verdict(name="tests", proof=(Proof("own-test", "test_f"),), unchecked=("3 tests not run",)),
    )
    assert list(Shown.by(Review(verdicts)).sections.items()) == [
        ("Proof", ["test_f (own-test)"]),
        ("Behaves differently", ["`f(0)` now gives 1"]),
        ("Not checked", ["types: mypy crashed", "tests: 3 tests not run"]),
    ]


def test_a_section_with_nothing_to_say_is_left_out():
    assert Shown.by(Review((Verdict(name="lint"),))).sections == {}
