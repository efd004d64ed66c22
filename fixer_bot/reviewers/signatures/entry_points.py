"""An entry point is a caller that no checker reads: `shop = "shop.cli:main"` needs that `main`."""

import ast
from collections.abc import Iterator

from fixer_bot.python.packaging import EntryPoint, entry_points
from fixer_bot.repo.change import Change
from fixer_bot.results import Finding
from fixer_bot.reviewers.signatures.classes import Class
from fixer_bot.reviewers.signatures.modules import ModuleTable
from fixer_bot.settings import rulebook


def broken_entry_points(change: Change, base: ModuleTable, candidate: ModuleTable) -> Iterator[Finding]:
    before = entry_points(change.base)
    for entry in entry_points(change.candidate):
        package = entry.module.partition(".")[0]
        is_own = base.named(package, entry.file) or base.named(entry.module, entry.file)
        is_own = is_own or candidate.named(package, entry.file)
        if not is_own or _resolves(entry, candidate):
            continue
        if entry not in before or _resolves(entry, base):
            target = ":".join(filter(None, (entry.module, entry.attribute)))
            line = _line_of(entry.module, change.candidate.text(entry.file), entry.name)
            yield rulebook.finding("signatures/entry-point", entry.file, line, name=entry.name, target=target)


def _resolves(entry: EntryPoint, project: ModuleTable) -> bool:
    module = project.named(entry.module, entry.file)
    if module is None:
        return False
    if not entry.attribute or module.syntax is None:
        return True
    name, *members = entry.attribute.split(".")
    found = module.find(name)
    if found is None:
        return module.may_have(name) or module.submodule(name) is not None
    if members and isinstance(found.node, ast.ClassDef):
        owner = Class(found)
        return (
            owner.is_open or owner.member(members[0]) is not None or owner.inherits_from_outside(members[0])
        )
    return True


def _line_of(module: str, source: str, name: str) -> int | None:
    lines = enumerate(source.split("\n"), 1)
    return next((number for number, line in lines if module in line and name in line), None)
