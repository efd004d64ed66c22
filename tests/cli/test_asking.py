import io

import pytest

from fixer_bot.cli import asking
from fixer_bot.issue.reading import parse_issue, supplied
from fixer_bot.reproduction.examples import reproduce
from fixer_bot.results import Question


@pytest.mark.parametrize(("typed", "answer"), [("B\n", "7"), (" 9 \n", "9"), ("\n", ""), ("", "")])
def test_an_answer_is_a_letter_or_a_value(typed, answer, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    assert asking.ask(Question(("pick(1, 8, 7)",), ("8", "8", "7"))) == answer
    assert ">>> pick(1, 8, 7)\n  a) 8\n  b) 7\n" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("answer", "wanted"), [("[1]", ("gives", "[1]")), ("KeyError", ("raises", "KeyError"))]
)
def test_a_wanted_result_that_was_asked_for_is_understood(project, answer, wanted):
    context = project.commit({"shop.py": "def f():\n    return 3\n"}).context(run=True)
    issue = parse_issue("# Wrong\n\n```\n>>> from shop import f\n>>> f()\n3\n```\n\nThat is wrong.")
    (example,) = reproduce(context.runner, supplied(issue, hint=asking.as_hint(answer))).examples
    assert wanted in [(check.relation, check.value) for check in example.checks if check.broken]
