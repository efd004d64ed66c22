"""The reviewer that docs/architecture.md has a newcomer write works as it stands there."""

import re
from pathlib import Path

from fixer_bot.settings import rulebook

PAGE = (Path(__file__).parents[2] / "docs/architecture.md").read_text()


def block(language):
    return re.search(rf"(?ms)^```{language}\n(.*?)^```$", PAGE)[1]


def test_the_manuals_reviewer_agrees_with_its_examples(project, tmp_path, monkeypatch):
    (tmp_path / "waiting.toml").write_text(block("toml"))
    monkeypatch.setattr(rulebook, "shipped", lambda name: tmp_path)
    names = {}
    exec(block("py"), names)
    rules = rulebook.rules_of("waiting", examples=True)
    assert list(rules) == ["waiting/sleep", "waiting/unreadable"]
    for rule in rules.values():
        for kind, expected in (("flag", [rule.id]), ("allow", [])):
            (example,) = rule.table[kind]
            project.write({example["path"]: example.get("before", "")})
            verdict = project.review(names["Waiting"](), {example["path"]: example["after"]})
            assert [finding.rule for finding in verdict.findings] == expected
