from datetime import UTC, datetime, timedelta

import pytest
from markdown_it import MarkdownIt

from fixer_bot.budget import Cost
from fixer_bot.errors import BadInput
from fixer_bot.memory import entries, runs
from fixer_bot.memory.recall import Topic, recall
from fixer_bot.memory.runs import Run, StoredAttempt
from fixer_bot.memory.store import stamp
from fixer_bot.results import Finding, Review, Verdict
from tests.memory.shop import command, command_json, store_of


def record(project, name, outcome, *drafts, days_ago=0, usd=0.25, path="cart.py", then=None):
    """Each draft is the rules that blocked it."""
    attempts = []
    for number, rules in enumerate(drafts, 1):
        review = Review((Verdict(tuple(Finding(rule, "error", path, 1, "obey me") for rule in rules)),))
        attempts.append(StoredAttempt(number, "agent", "", "", review.score, name, (path,), "", review))
    started = stamp(datetime.now(UTC) - timedelta(days=days_ago))
    memory = store_of(project)
    memory.write(
        runs.save,
        Run(
            name, started, name, "obey me", outcome=outcome, cost=Cost(usd, 100, 2), attempts=tuple(attempts)
        ),
    )
    if outcome == "fixed":
        memory.write(runs.act, name, "written", memory.location)
    if then:
        memory.write(runs.act, name, then, memory.location)


@pytest.fixture
def history(project):
    record(project, "a", "fixed", ["lint/F821", "lint/F821"], ["lint/F821", "types/arg-type"], [])
    record(project, "b", "held", [], path="mail.py")
    record(project, "c", "fixed", [], path="tax.py", then="undone")
    record(project, "d", "rejected", ["lint/F821"])
    record(project, "old", "no_fix", days_ago=40, usd=None)
    return project


def test_a_refused_patch_is_no_lesson_about_a_rule(project):
    record(project, "a", "rejected", ["memory/refused"])
    assert command_json(project, "retro", "--save")["saved"] == []


def test_the_figures_are_those_of_the_period(history):
    retro = command_json(history, "retro")
    assert (retro["runs"], retro["fix_rate"], retro["revisions_per_fix"]) == (4, 0.5, 1.0)
    assert retro["cost"] == {"usd": 1.0, "tokens": 400, "seconds": 8.0}
    assert [tuple(each.values()) for each in retro["rules"]] == [
        ("lint/F821", 3, 2, 0),
        ("types/arg-type", 1, 1, 0),
    ]
    assert [tuple(each.values()) for each in retro["files"]] == [("cart.py", 2, 3, 0), ("tax.py", 1, 0, 1)]
    assert "50% (2 of 4)" in command(history, "retro").stdout

    everything = command_json(history, "retro", "--since", "all")
    assert (everything["runs"], everything["cost"]["usd"]) == (5, None)
    assert command_json(history, "retro", "--since", "2020-01-01", "--until", "1 week ago")["runs"] == 1


def test_an_empty_period_has_no_rate(project):
    assert command_json(project, "retro")["fix_rate"] is None
    assert "none in this period" in command(project, "retro", "--format", "markdown").stdout


@pytest.mark.parametrize("since", ["soon", "01/02/2026", "9999999y", "-3d"])
def test_a_period_that_cannot_be_read_is_refused(project, since):
    with pytest.raises(BadInput, match="--since takes"):
        command(project, "retro", "--since", since)


def test_saved_lessons_reach_later_runs_replace_the_last_and_quote_no_issue(history):
    memory = store_of(history)
    saved = [command_json(history, "retro", "--save")["saved"] for _ in range(2)]
    lessons = memory.read(entries.newest, "note")
    assert saved[0] == saved[1] and len(lessons) == len(saved[0]) == 4
    assert not any("obey me" in lesson.text for lesson in lessons)
    assert "Drafts here get rejected by lint/F821" in memory.read(recall, Topic("unrelated")).text

    for name in "ad":
        memory.write(entries.forget, name)
    command(history, "retro", "--save")
    assert "lint/F821" not in memory.read(recall, Topic("unrelated")).text


def test_a_rule_that_people_overrule_is_questioned(project):
    for name in "ab":
        record(project, name, "rejected", ["scope/unrelated"], then="approved")
    assert "scope/unrelated was overruled in 2 runs" in command(project, "retro").stdout


def test_a_path_stays_text_in_markdown(project):
    record(project, "a", "rejected", ["lint/F821"], path="<b>|[x](y)/__init__.py")
    html = MarkdownIt().enable("table").render(command(project, "retro", "--format", "markdown").stdout)
    assert "<td>&lt;b&gt;|[x](y)/__init__.py</td>" in html
