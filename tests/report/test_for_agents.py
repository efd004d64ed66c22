import re

import pytest

from fixer_bot.report.for_agents import worded_for_agent
from fixer_bot.results import Finding
from fixer_bot.settings.roster import ROSTER
from fixer_bot.settings.rulebook import rules_of

WAYS_ROUND = re.compile(r"--allow\b(?!-)|FIXER_BOT_ALLOW|Fixer-Bot-Allow|--hint|`levels")


@pytest.mark.parametrize("reviewer", ROSTER)
def test_no_shipped_rule_shows_an_agent_a_way_round(reviewer):
    for rule in rules_of(reviewer).values():
        finding = Finding(rule.id, "error", None, None, "", rule.hint, rule.id.endswith("/cannot-run"))
        hint = worded_for_agent(finding).hint
        assert not WAYS_ROUND.search(hint), rule.id
        assert bool(hint) or not rule.hint
