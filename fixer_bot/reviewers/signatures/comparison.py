"""What a change does to each name, as seen by code that imports it from a public module."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from fixer_bot.python.modules import module_name
from fixer_bot.python.syntax import functions, lines_of
from fixer_bot.repo.change import FileChange
from fixer_bot.reviewers.signatures import surface
from fixer_bot.reviewers.signatures.annotations import annotation_breaks
from fixer_bot.reviewers.signatures.breaks import Located, breaks
from fixer_bot.reviewers.signatures.modules import Definition, Module, ModuleTable
from fixer_bot.reviewers.signatures.parameters import Break

_INCIDENTAL = ("TypeVar", "ParamSpec", "getLogger", "compile")


def public_breaks(
    files: Sequence[FileChange], base: ModuleTable, candidate: ModuleTable, *, by_generator: bool
) -> list[Located]:
    found: dict[object, Located] = {}
    for file in files:
        old = base.module(file.old_path)
        if old and old.syntax and surface.has_api(old):
            comparison = _Comparison(file, old, candidate)
            for each in (*comparison.breaks(), *comparison.weakened_anywhere(is_sure=by_generator)):
                # Several public names may lead to one definition.
                what, name = each.what, each.subject.rpartition(".")[2]
                found.setdefault((each.module.path, each.line, name, what.rule, what.part), each)
    return list(found.values())


class _Comparison:
    """One changed module, before and after."""

    def __init__(self, file: FileChange, old: Module, candidate: ModuleTable) -> None:
        self._file, self._old, self._candidate = file, old, candidate
        self._new = self._successor(old)
        self._is_public = surface.is_public_module(old)

    def _successor(self, old: Module) -> Module | None:
        """The module of the same name, which may have become a package or moved under `src/`."""
        return self._candidate.module(old.path) or self._candidate.named(_name_of(old), near=old.path)

    def breaks(self) -> Iterator[Located]:
        old, new = self._old, self._new
        if new is None and self._is_public and surface.exports(old):
            yield Located(_name_of(old), Break("removed-module"), old, None)
            return
        hidden = []
        for name in self._names_at_stake():
            definition, found = old.find(name), list(self._through(old, name))
            if definition is None or (new and not found):
                continue
            if self._is_public and name in surface.exports(old):
                yield from found
            elif definition.module is old or old.is_package or old.listed:
                hidden.append(definition)
        for module, name in surface.public_names(hidden):
            yield from self._through(module, name)

    def _names_at_stake(self) -> list[str]:
        """Most names are untouched, and to follow each one's imports would be slow."""
        old, new = self._old, self._new
        edited = [name for name in old.names if new is None or _texts(old, name) != _texts(new, name)]
        if new and old.listed != new.listed:
            edited += sorted(surface.exports(old) - (new.listed or set()))
        if new is None or _star_paths(old) != _star_paths(new):
            edited += sorted(old.starred() | (old.listed or set()))
        if new is None or old.lazy != new.lazy or (old.stub and not new.stub):
            edited += sorted(surface.exports(old) - old.names.keys())
        # An alias goes the way of what it stands for.
        at_stake = dict.fromkeys(edited)
        values = {name: getattr(nodes[-1], "value", None) for name, nodes in old.names.items()}
        aliases = [
            name for name, value in values.items() if isinstance(value, ast.Name) and value.id in at_stake
        ]
        return list(dict.fromkeys([*edited, *aliases]))

    def _through(self, module: Module, name: str) -> Iterator[Located]:
        """What becomes of one name for code that imports it from `module`."""
        was, successor = module.find(name), self._successor(module)
        if was is None or successor is None:
            return
        now = successor.find(name)
        if now is None or self._leads_nowhere(now):
            if not successor.may_have(name) and not successor.submodule(name):
                removal = Break("removed-name", is_sure=_is_meant(module, was))
                yield Located(name, removal, self._new or successor, self._line_of_removal(was.name))
            return
        if successor.listed is not None and name not in successor.listed and name in surface.exports(module):
            unlisted = Break("unlisted-name", is_sure=module.listed is not None)
            yield Located(name, unlisted, successor, successor.names["__all__"][-1].lineno)
        yield from breaks(name, was, now)

    def _leads_nowhere(self, now: Definition) -> bool:
        """Whether it is an import from the module that the change deletes."""
        importer = self._old.project.module(now.module.path)
        if self._new or importer is None or not isinstance(now.node, ast.ImportFrom):
            return False
        return importer.origin(now.node) is self._old

    def _line_of_removal(self, name: str) -> int | None:
        lines = (number for node in self._old.names.get(name, ()) for number in lines_of(node))
        start = next((self._now_at[number] for number in lines if number in self._now_at), None)
        return max(1, min(start, len(self._new.lines) - 1)) if start is not None and self._new else None

    @cached_property
    def _now_at(self) -> dict[int, int]:
        """For each removed line, the line that stands in its place."""
        return {number: hunk.new_start for hunk in self._file.hunks for number in hunk.old_lines}

    def weakened_anywhere(self, *, is_sure: bool) -> Iterator[Located]:
        """A private function is its author's own affair, but stripping its types is a way round mypy."""
        old, new = self._old, self._new
        if new is None or old.syntax is None or new.syntax is None:
            return
        after = dict(functions(new.syntax))
        for name, was in dict(functions(old.syntax)).items():
            now = after.get(name)
            if now and not self._file.added_lines.isdisjoint(range(now.lineno, now.body[0].lineno + 1)):
                for each in annotation_breaks(was, now, old, new):
                    yield Located(name, replace(each, is_sure=is_sure and each.is_sure), new, now.lineno)


def _name_of(module: Module) -> str:
    return module_name(module.path, module.project.tree) or ""


def _texts(module: Module, name: str) -> list[list[str]]:
    return [module.text(node) for node in module.names.get(name, ())]


def _star_paths(module: Module) -> list[str | None]:
    return [each.path if each else None for each in module.stars]


def _is_meant(module: Module, was: Definition) -> bool:
    """A logger, a type variable or a lower-case variable that nothing imports is seldom public on purpose."""
    if not isinstance(was.node, ast.Assign | ast.AnnAssign) or module.listed or was.module is not module:
        return True
    value = was.node.value
    is_incidental = isinstance(value, ast.Call) and ast.unparse(value.func).endswith(_INCIDENTAL)
    return not is_incidental and (not was.name.islower() or was.name == "__version__")
