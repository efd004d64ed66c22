"""Finds the credentials that a change adds."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from fixer_bot import text
from fixer_bot.context import Context
from fixer_bot.repo.change import Change, FileChange
from fixer_bot.repo.tree import Tree
from fixer_bot.results import Finding, Verdict
from fixer_bot.reviewers.secrets.baseline import Baseline
from fixer_bot.reviewers.secrets.reported import reported_secrets
from fixer_bot.reviewers.secrets.scanning import Found, in_files, scan
from fixer_bot.secrets.detection import joined, readable
from fixer_bot.settings import rulebook

_PRAGMA = re.compile(r"pragma: ?(allow|white)list[ -]secret")
# As in detect-secrets, this one counts only on a line of its own.
_PRAGMA_ABOVE = re.compile(r"\W*pragma: ?allowlist[ -]nextline[ -]secret")


class Secrets:
    name = "secrets"

    def review(self, change: Change, context: Context) -> Verdict:
        reported = reported_secrets(context)
        added = _added(change, context)
        if added:
            context.workspace.holds_secret = True
        baseline = Baseline(change.base)
        findings = [
            _finding(found)
            for found, file in added
            if not baseline.accepts(found, file)
            and not (context.author == "person" and _is_allowlisted(found, file))
        ]
        findings += _remaining(reported, change)
        return Verdict(
            tuple(findings), baseline.complaint, "finding" if reported and not findings else "none"
        )


def findings_in(tree: Tree, paths: Iterable[str], context: Context) -> list[Finding]:
    """Every credential in these files, old or new."""
    return [_finding(found) for found in in_files(tree, paths, context.budget)]


def _finding(found: Found) -> Finding:
    credential = found.credential
    name = f" in `{credential.name}`" if credential.name else ""
    return rulebook.finding(credential.rule, found.path, found.line, kind=credential.kind, name=name)


def _added(change: Change, context: Context) -> list[tuple[Found, FileChange]]:
    """Credentials on the added lines, less one for each copy that the change takes away elsewhere."""
    fresh: list[tuple[Found, FileChange]] = []
    for file in change.files:
        # What a patch removes is shown too, so those values are learnt for masking.
        scan(file.old_path, file.old_text, context.budget, [hunk.old_lines for hunk in file.hunks])
        near = None if file.binary else [hunk.new_lines for hunk in file.hunks]
        for found in scan(file.path, readable(file.new or b""), context.budget, near):
            if file.binary or not file.added_lines.isdisjoint(found.lines):
                fresh.append((found, file))
    if not fresh:
        return []
    old, new = (
        "\n".join(joined(readable(data or b"")) for data in side)
        for side in zip(*((file.old, file.new) for file in change.files), strict=True)
    )
    growth = Counter({mark: new.count(mark) - old.count(mark) for mark in {found.mark for found, _ in fresh}})
    kept = []
    for found, file in reversed(fresh):
        if growth[found.mark] > 0 or found.mark not in old:
            growth[found.mark] -= 1
            kept.append((found, file))
    return kept[::-1]


def _is_allowlisted(found: Found, file: FileChange) -> bool:
    if file.binary:
        return False
    lines = ["", *text.lines(file.new_text)]
    is_announced = _PRAGMA_ABOVE.match(lines[found.line - 1]) is not None
    return is_announced or any(_PRAGMA.search(lines[number]) for number in found.lines)


def _remaining(reported: Sequence[Found], change: Change) -> Iterator[Finding]:
    """The issue's credentials that the change leaves in their file, or only moves to another."""
    for found in reported:
        for path in dict.fromkeys((found.path, *change.paths)):
            is_there = path in change.candidate and change.candidate[path].is_file
            content = readable(change.candidate.read(path)) if is_there else ""
            was_there = path != found.path and path in change.base and found.is_in(change.base.text(path))
            if found.is_in(content) and not was_there:
                line = content.count("\n", 0, max(0, content.find(found.mark[:8]))) + 1
                yield rulebook.finding("secrets/still-there", path, line, kind=found.credential.kind)
                break
