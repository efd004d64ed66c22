"""Blocks a change that breaks a public signature, removes a public name, or weakens annotations."""

import re
from collections.abc import Iterable
from dataclasses import replace

from fixer_bot import text
from fixer_bot.context import Context
from fixer_bot.python.modules import PROJECT_FILES, module_name
from fixer_bot.python.roles import roles_of
from fixer_bot.python.syntax import functions, lines_of, parse, unparsable
from fixer_bot.repo.change import Change, FileChange
from fixer_bot.results import Finding, Verdict
from fixer_bot.settings import rulebook

_SETS_ATTRIBUTE = re.compile(r"\b(self|obj)\.\w+ *(=[^=]|:|,.* = )")


class Signatures:
    name = "signatures"

    def review(self, change: Change, context: Context) -> Verdict:
        is_product = roles_of(change.base).is_product_code
        modules = [file for file in change.files if file.old is not None and is_product(file.old_path)]
        never_parsed = {file: why for file in modules if (why := unparsable(file.old_path, file.old_text))}
        modules = [file for file in modules if file not in never_parsed]
        left_out = tuple(f"before the change, {why}" for why in never_parsed.values())
        repackages = any(path.endswith(PROJECT_FILES) for path in change.paths)
        if not modules and not repackages:
            return Verdict.skipped("; ".join(left_out) or "no existing module changed")

        broken = {file: why for file in modules if (why := unparsable(file.path, file.new_text))}
        files = [file for file in modules if file not in broken and not _edits_only_bodies(file)]
        findings: list[Finding] = []
        notes = [f"compared {text.plural(len(modules), 'module')}"]
        if files or repackages:
            from fixer_bot.reviewers.signatures.judging import judged

            judgement = judged(files, change, context)
            findings, notes = judgement.findings, notes + judgement.notes
        if broken:
            holds = [_unreadable(file, change) for file in broken]
            return Verdict((*findings, *holds), "; ".join(broken.values()), ran="error")
        return Verdict(tuple(findings), "; ".join(notes), unchecked=left_out)


def _unreadable(file: FileChange, change: Change) -> Finding:
    name = module_name(file.path, change.base) or file.path
    return replace(rulebook.finding("signatures/unreadable", file.path, None, name=name), needs_approval=True)


def _edits_only_bodies(file: FileChange) -> bool:
    """Most changes do, and need no other module to be read."""
    removed = [number for hunk in file.hunks for number in hunk.old_lines]
    return (
        file.new is not None
        and file.path == file.old_path
        and not any(_SETS_ATTRIBUTE.search(line) for hunk in file.hunks for line in hunk.removed)
        and _inside_bodies(file.old_text, removed)
        and _inside_bodies(file.new_text, file.added_lines)
        and _function_names(file.old_text) == _function_names(file.new_text)
    )


def _inside_bodies(source: str, numbers: Iterable[int]) -> bool:
    module = parse(source)
    inside: set[int] = set()
    for _, node in functions(module) if module else ():
        if node.name != "__getattr__":  # whose body may say what the module offers
            inside.update(range(max(node.body[0].lineno, node.lineno + 1), lines_of(node).stop))
    return inside.issuperset(numbers)


def _function_names(source: str) -> list[str]:
    module = parse(source)
    return [name for name, _ in functions(module)] if module else []
