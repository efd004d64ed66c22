"""What becomes of a verdict when its reviewer could not parse a file: it is never a pass."""

from collections.abc import Iterable
from dataclasses import replace

from fixer_bot.context import Context
from fixer_bot.python.syntax import unparsable
from fixer_bot.repo.change import FileChange
from fixer_bot.results import Verdict
from fixer_bot.settings import rulebook


def short_of(files: Iterable[FileChange], verdict: Verdict, rule: str, context: Context) -> Verdict:
    """The verdict on the rest of the change, where the reviewer needed `files` and some don't parse."""
    reasons = {file: why for file in files if (why := unparsable(file.path, file.new_text))}
    if not reasons:
        return verdict
    detail = "; ".join(reasons.values())
    # A person's template, or Python 2, stops no commit merely for being what it was.
    if context.author == "person" and all(unparsable(file.old_path, file.old_text) for file in reasons):
        return replace(verdict, detail=detail, ran="skipped")
    holds = [replace(rulebook.finding(rule, file.path, None), needs_approval=True) for file in reasons]
    return replace(verdict, findings=(*verdict.findings, *holds), detail=detail, ran="error")
