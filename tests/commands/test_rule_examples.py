"""Every example in rules/*.toml, through its real reviewer."""

import pytest

from fixer_bot.commands.rule_examples import empty_project, examples_of, failure_of, shipped_rules
from fixer_bot.settings import rulebook

RULES = shipped_rules()


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        with empty_project() as context:
            yield context


@pytest.mark.parametrize(
    "example", [each for rule in RULES for each in examples_of(rule)], ids=lambda each: each.name
)
def test_the_reviewer_agrees_with_the_example(empty, example):
    assert failure_of(example, empty) is None


def test_every_rule_says_why_and_how_hard():
    assert [rule.id for rule in RULES if not rule.why or rule.level not in ("block", "warn")] == []


def test_a_review_reads_all_of_a_rule_but_its_examples():
    for rule in RULES:
        expected = {key: value for key, value in rule.table.items() if key not in ("flag", "allow")}
        assert rulebook.rule(rule.id).table == expected
