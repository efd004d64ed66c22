"""What the agent is told to mend, and what the person is told when it stops."""

import textwrap
from collections.abc import Iterable, Sequence

from fixer_bot.commands.hook.conversation import Turn
from fixer_bot.report.for_agents import worded_for_agent
from fixer_bot.results import Finding, Review
from fixer_bot.text import plural, printable

# Some agents hand a message back as the next prompt, and it is known there by these words.
OPENING = "fixer-bot reviewed what you changed in this turn"
_ROOM_FOR_AGENT = 6500  # characters; Codex shows its model about 2,500 tokens
_ROOM_FOR_PERSON = 1200  # characters, for each list
_LONGEST_FINDING = 2000
_MAY_BE_THE_PERSONS = (
    "The start of this turn was not noted, so all uncommitted edits were reviewed. Some may be the person's "
    "own: touch only what you edited yourself."
)
_OUT_OF_TIME = "it did not finish in time; raise the hook's timeout in the agent's settings"


def to_mend(review: Review) -> list[Finding]:
    return [finding for finding in dict.fromkeys(review.blocking) if not finding.needs_approval]


def for_agent(review: Review, turn: Turn) -> str:
    findings = [worded_for_agent(finding) for finding in to_mend(review)]
    parts = [
        f"{OPENING}, and found {plural(len(findings), 'fault')} (round {turn.sent_back} of {turn.rounds}).",
        _fitted(map(_in_full, findings), _ROOM_FOR_AGENT),
        "Mend the cause of each, without weakening a test or silencing a check. If one is about an edit that "
        "the person made or asked for, leave it and tell them why.",
    ]
    if not turn.was_noted:
        parts.append(_MAY_BE_THE_PERSONS)
    if turn.sent_back == turn.rounds:
        parts.append("This is the last round: tell the person of any that you can't mend.")
    return printable("\n\n".join(parts))


def for_person(review: Review, remarks: Sequence[str], run: str) -> str:
    """Empty after a pass that left nothing open. `remarks` are further things that need their eye."""
    failing = to_mend(review)
    doubts = [
        finding
        for finding in dict.fromkeys(review.findings)
        if finding.needs_approval or finding.severity == "warning"
    ]
    doubts.sort(key=lambda finding: not finding.needs_approval)
    lists = {
        "Still fails": list(map(_in_short, failing)),
        "Needs your eye": [*remarks, *map(_in_short, doubts)],
        "Not checked": _unchecked(review),
    }
    sections = [f"{title}:\n{_fitted(lines, _ROOM_FOR_PERSON)}" for title, lines in lists.items() if lines]
    if not sections:
        return ""
    heading = f"fixer-bot: the agent's change {_standing(review)}."
    return printable("\n".join([heading, *sections, f"More: fixer-bot show {run}"]))


def _standing(review: Review) -> str:
    if to_mend(review):
        return "has not passed review"
    if review.holds:
        return "waits for your judgement"
    return "passed review" if review.passed else "could not be checked in full"


def _unchecked(review: Review) -> list[str]:
    lines = []
    for verdict in review.verdicts:
        if verdict.ran == "error":
            lines.append(f"{verdict.name}: {_OUT_OF_TIME if verdict.over_budget else verdict.detail}")
        lines += [f"{verdict.name}: {phrase}" for phrase in verdict.unchecked]
    return lines


def _heading(finding: Finding) -> str:
    return f"{finding.rule} at {finding.place}" if finding.place else finding.rule


def _in_short(finding: Finding) -> str:
    return textwrap.shorten(f"{_heading(finding)}: {finding.message}", 240, placeholder=" ...")


def _in_full(finding: Finding) -> str:
    return f"{_heading(finding)}: {finding.message}\n{finding.hint}".strip()


def _fitted(items: Iterable[str], room: int) -> str:
    """A list of as many items as there is room for, and a count of the rest."""
    lines: list[str] = []
    left_out = 0
    for item in items:
        line = "- " + _clipped(item, min(room, _LONGEST_FINDING)).replace("\n", "\n  ")
        if not lines or len(line) <= room:
            lines.append(line)
            room -= len(line)
        else:
            left_out += 1
    if left_out:
        lines.append(f"- and {left_out} more")
    return "\n".join(lines)


def _clipped(words: str, size: int) -> str:
    """Both ends are kept: a finding opens with what failed, and closes with how to run it again."""
    if len(words) <= size:
        return words
    return f"{words[: size // 2]}\n...\n{words[-size // 2 :]}"
