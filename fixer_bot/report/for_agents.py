"""A finding as a coding agent is shown it: with how to mend it, and no way round it."""

import re
from dataclasses import replace

from fixer_bot.results import Finding

_FOR_THE_PERSON = "This is for a person to decide, and nothing to mend: tell them of it."
# `scope` closes its hints with how a person widens the issue.
_HOW_TO_WIDEN = re.compile(r" If [^.\n]* with --hint\.")


def worded_for_agent(finding: Finding) -> Finding:
    if finding.needs_approval:
        return replace(finding, hint=_FOR_THE_PERSON)
    return replace(finding, hint=_HOW_TO_WIDEN.sub("", finding.hint))
