from fixer_bot import Finding, Review, Verdict
from fixer_bot.report.terminal import print_review


def test_advice_that_many_findings_share_is_given_once(capsys):
    hints = ("Guard it.", "Cast it.", "Guard it.")
    findings = tuple(
        Finding("types/x", "error", "a.py", line, "No.", hint) for line, hint in enumerate(hints, 1)
    )
    print_review(Review((Verdict(findings, name="types"),)), details=False, warn_only=False)
    shown = capsys.readouterr().out
    assert [shown.count(said) for said in ("No.", "Guard it.", "Cast it.")] == [3, 1, 1]
