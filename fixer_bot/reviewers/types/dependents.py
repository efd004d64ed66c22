"""The files in which a change may cause a type error, though it doesn't touch them."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from fixer_bot import text
from fixer_bot.python.imports import import_graph
from fixer_bot.python.modules import last_part
from fixer_bot.python.roles import is_python, roles_of
from fixer_bot.repo.change import Change
from fixer_bot.reviewers.types.affected import Affected, Source
from fixer_bot.reviewers.types.edits import Edited, edited_in

# mypy reads about 150 KB of unannotated code a second, and says little of it that isn't a guess. A project
# with more than the first amount of it has only the second amount checked: Django has 15 MB.
MUCH_UNTYPED_CODE = 2_000_000
UNTYPED_ALLOWANCE = 300_000
LITTLE_CODE = 40_000  # bytes of importers that are all checked, since that takes a quarter of a second

_ANNOTATION = re.compile(r"->|# *type:|[(,]\s*\*{0,2}\w+ *: *[\w\"']")
_CLASS = re.compile(r"\bclass (\w+)(?:\[.*?\])?\(((?:[^()]|\([^()]*\))*)\)")


@dataclass(frozen=True)
class Dependents:
    files: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()  # unannotated files beyond the allowance


def dependents(
    change: Change,
    checks_untyped_code: Callable[[str], bool],
    cache: Path | None = None,
    *,
    has_plugins: bool = False,
    passes_over: Callable[[str], bool] = lambda path: False,
) -> Dependents:
    """The importers, direct or not, that use something affected. None while no interface changes.

    A plug-in may hand a type to a file that doesn't import it, as Django's does with settings and relations.
    """
    edits = dict(_edits(change, checks_untyped_code))
    whole = _affected_by(edits, whole_classes=True)
    if not whole:
        return Dependents()
    is_test = roles_of(change.base).is_test
    edits_product = any(not is_test(path) for path, own in edits.items() if own.names or own.members)
    sources = _importers(change, cache, or_any_module=has_plugins and edits_product)
    if sum(len(source.text) for source in sources) <= LITTLE_CODE:
        return Dependents(tuple(sorted({source.path for source in sources} - set(change.paths))))

    allowance = _Allowance(sources, change, checks_untyped_code)
    sources.sort(key=lambda source: _unlikeliness(source, whole))

    def is_loose(source: Source) -> bool:
        """Code that the project's mypy hardly reads. It is checked only if it names what changed."""
        if source.path in edits:
            return False
        if not is_test(source.path):
            return allowance.counts(source) or (passes_over(source.path) and not source.is_imported)
        is_skipped = not checks_untyped_code(source.path) and not _ANNOTATION.search(source.text)
        return is_skipped or passes_over(source.path)

    found: set[str] = set()
    typed = [source for source in sources if not is_loose(source)]
    if len(typed) < len(sources):
        named = _affected_by(edits, whole_classes=False)
        found |= _users(
            named, {path: own.names for path, own in edits.items()}, sources, allowance, by_name=True
        )
        whole.take(named)
    found |= _users(
        whole, {path: own.names | own.altered for path, own in edits.items()}, typed, allowance, by_name=False
    )
    classes = {name for edited in edits.values() for name in edited.extended | edited.altered}
    for source in _mixing_in(classes, sources):
        if allowance.has_room_for(source):
            allowance.spend_on(source)
            found.add(source.path)
    return Dependents(tuple(sorted(found - set(change.paths))), tuple(sorted(allowance.refused)))


def _edits(change: Change, checks_untyped_code: Callable[[str], bool]) -> Iterator[tuple[str, Edited]]:
    for file in change.files:
        if is_python(file.path) or is_python(file.old_path):
            edited = edited_in(file, checks_untyped_code=checks_untyped_code(file.path))
            yield file.old_path, edited
            yield file.path, edited


def _affected_by(edits: Mapping[str, Edited], *, whole_classes: bool) -> Affected:
    affected = Affected()
    for path, edited in edits.items():
        affected.members |= edited.members
        if names := edited.names | edited.altered if whole_classes else edited.names:
            affected.names[last_part(path)] |= names
    return affected


def _users(
    affected: Affected,
    own: Mapping[str, set[str]],
    sources: list[Source],
    allowance: "_Allowance",
    *,
    by_name: bool,
) -> set[str]:
    """The files that use what is `affected`, which grows until none of them passes on anything new."""
    found: set[str] = set()
    fresh = Affected().take(affected)
    while fresh:
        passed_on = Affected()
        for source in sources:
            if source.path in found and not source.is_imported:
                continue
            is_edited = bool(own.get(source.path)) and source.path not in found
            if not (is_edited or source.may_use(fresh)) or not allowance.has_room_for(source):
                continue
            spread = source.passes_on(affected, own.get(source.path, set()), by_name=by_name)
            if spread is not None:
                allowance.spend_on(source)
                found.add(source.path)
                passed_on.take(spread)
        fresh = affected.take(passed_on)
    return found


def _importers(change: Change, cache: Path | None, *, or_any_module: bool) -> list[Source]:
    """The changed files and all that import them, directly or not, nearest first."""
    deleted = tuple(path for path in change.paths if path not in change.candidate)
    graph = import_graph(change.candidate, cache, deleted)
    readable = set(graph.files)
    reached = dict.fromkeys(graph.distances(filter(is_python, change.paths)))
    if or_any_module:
        reached |= dict.fromkeys(graph.files)
    files = change.candidate.read_many(path for path in reached if path in readable)
    is_test = roles_of(change.base).is_test
    sources = []
    for path, data in files:
        is_imported = bool(graph.dependents(path)) or (or_any_module and not is_test(path))
        sources.append(Source(path, text.decode(data).replace("\r", ""), is_imported=is_imported))
    return sources


def _unlikeliness(source: Source, edited: Affected) -> tuple[bool, bool]:
    """Those that name an edited member are the likeliest to break."""
    names_a_member = any(f".{member}" in source.text for member in edited.members)
    names_its_owner = any(name in source.text for names in edited.names.values() for name in names)
    return not names_a_member, not names_its_owner


def _mixing_in(classes: set[str], sources: list[Source]) -> Iterator[Source]:
    """The files that join one of the classes, or a subclass, to another base, where a member may clash."""
    family, fresh = set(classes), classes
    while fresh:
        names = "|".join(fresh)
        parent = re.compile(rf"\b(?:{names})\b")
        children = set()
        for source in sources:
            if not any(name in source.text for name in fresh):
                continue
            children.update(re.findall(rf"\b(?:{names}) as (\w+)", source.text))
            for name, bases in _CLASS.findall(source.text):
                if parent.search(bases):
                    children.add(name)
                    if "," in bases:
                        yield source
        fresh = children - family
        family |= fresh


class _Allowance:
    """Bounds the unannotated code checked in a large project, unless it has mypy check such code itself."""

    def __init__(self, sources: list[Source], change: Change, is_asked_for: Callable[[str], bool]) -> None:
        self.refused: set[str] = set()
        self._left = UNTYPED_ALLOWANCE
        self._costs = {
            source.path: len(source.text)
            for source in sources
            if _is_untyped(source.text) and not is_asked_for(source.path)
        }
        if sum(self._costs.values()) <= MUCH_UNTYPED_CODE:
            self._costs.clear()
        for path in change.paths:
            self._costs.pop(path, None)

    def counts(self, source: Source) -> bool:
        return source.path in self._costs

    def has_room_for(self, source: Source) -> bool:
        if self._left <= 0 and self.counts(source):
            self.refused.add(source.path)
            return False
        return True

    def spend_on(self, source: Source) -> None:
        self._left -= self._costs.pop(source.path, 0)


def _is_untyped(source: str) -> bool:
    """Most of its functions have no annotation."""
    return source.count("->") * 2 < source.count("def ")
