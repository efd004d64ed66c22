"""A person's prompts as the issue of an agent's turn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fixer_bot.context import Context
from fixer_bot.errors import BadInput
from fixer_bot.issue.model import Issue
from fixer_bot.issue.reading import parse_issue
from fixer_bot.memory.summaries import clip
from fixer_bot.repo.change import Change
from fixer_bot.results import Verdict
from fixer_bot.reviewers.scope import Scope

_TITLE_LENGTH = 100


def as_issue(prompts: Sequence[str]) -> Issue | None:
    """The last prompt gives the title. None where there are no words."""
    if not prompts:
        return None
    # The leading line break keeps a prompt that opens with `---` from being read as front matter.
    body = "\n" + "\n\n".join(prompts)
    try:
        return parse_issue(body, title=clip(prompts[-1], _TITLE_LENGTH))
    except BadInput:
        return None


def without_examples(issue: Issue) -> Issue:
    """Code in a prompt may be a sketch, or one step of several. It is never run, nor demanded."""
    return replace(issue, examples=(), findings=())


@dataclass(frozen=True)
class PromptScope:
    """`scope` by all of a conversation's prompts. It blocks only where this turn's own fault the change too.

    After "fix the rounding in `total`", a later "now tidy up" allows edits that the first would not.
    """

    conversation: Issue | None
    this_turn: Issue | None
    name: str = "scope"

    def review(self, change: Change, context: Context) -> Verdict:
        def judged_by(issue: Issue | None) -> Verdict:
            return Scope().review(change, replace(context, issue=issue, runner=None))

        verdict = judged_by(self.conversation)
        if verdict.status != "failed" or self.this_turn == self.conversation:
            return verdict
        if judged_by(self.this_turn).status == "failed":
            return verdict
        findings = tuple(
            replace(finding, severity="warning") if finding.blocks else finding
            for finding in verdict.findings
        )
        return replace(verdict, findings=findings)
