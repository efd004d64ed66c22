"""Which test files are nearest to a change. This only orders them: a run shows what each executes.

For a change to `QuerySet.distinct` in `db/models/query.py`, a test file gains from each of:

- having executed that function in an earlier run;
- a path that shares rare words with the changed file, its class or its function, as `tests/queries/` does;
- naming `distinct`, a function that calls it, `QuerySet`, or the module, the rarer the name the more;
- sharing rare names with the changed lines and the issue.
"""

import math
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from fixer_bot.python import syntax
from fixer_bot.python.modules import module_name
from fixer_bot.python.roles import roles_of
from fixer_bot.repo.change import Change, FileChange
from fixer_bot.repo.tree import Tree
from fixer_bot.running.testing.history import History

# What naming each thing is worth, before its rarity. Set by judgement, and checked by
# `python -m benchmarks.real_issues.nearest`.
_FUNCTION = 3.0
_CLASS = 2.0
_MODULE = 2.0
_CALLER = 1.0
_IN_CHANGED_LINE = 0.4
_IN_ISSUE = 0.4
_SHARED_PATH_WORD = 3.0
_SAME_PACKAGE = 6.0
_KNOWN_CALLER = 2.0  # multiplies the score, as the next does
_KNOWN_STRANGER = 0.2

# BM25's usual constants: how soon further mentions stop counting, and how far a file's length is discounted.
_SATURATION = 1.5
_LENGTH_DISCOUNT = 0.75

_MOST_USERS = 6  # a name that more modules hold is too common to tell who calls the changed function
_MOST_LOOSE_NAMES = 60  # from the changed lines, and again from the issue
_NAME = re.compile(r"[A-Za-z_]\w{3,}")
_AS_WORDS = bytes(byte if chr(byte).isalnum() or byte == ord("_") else ord(" ") for byte in range(256))


@dataclass
class Clues:
    """What a change is about."""

    paths: list[str] = field(default_factory=list)
    functions: list[str] = field(default_factory=list)  # each as "path::dotted.name"
    names: dict[str, float] = field(default_factory=dict)
    telling: set[str] = field(default_factory=set)  # a test file with one of these names is about the change

    def add(self, names: Iterable[str], weight: float) -> None:
        for name in names:
            if name and not name.startswith("__"):
                self.names[name] = max(weight, self.names.get(name, 0))
                if weight >= _MODULE:
                    self.telling.add(name)


@dataclass(frozen=True)
class Ranked:
    path: str
    size: int
    score: float
    is_about_change: bool


def clues_of_files(tree: Tree, changed: Sequence[str]) -> Clues:
    clues = Clues(list(changed))
    for path in changed:
        clues.add([module_name(path, tree) or posixpath.basename(path)], _MODULE)
    return clues


def clues_of_change(change: Change, issue: str = "") -> Clues:
    clues = clues_of_files(change.base, change.paths)
    for file in change.files:
        if file.path.endswith(".py"):
            _add_definitions(clues, file)
    _add_callers(clues, change.base)
    lines = (line for file in change.files for hunk in file.hunks for line in (*hunk.removed, *hunk.added))
    clues.add(_commonest_names("\n".join(lines)), _IN_CHANGED_LINE)
    clues.add(_commonest_names(issue), _IN_ISSUE)
    return clues


def _commonest_names(text: str) -> list[str]:
    return [name for name, _ in Counter(_NAME.findall(text)).most_common(_MOST_LOOSE_NAMES)]


def _add_definitions(clues: Clues, file: FileChange) -> None:
    module = syntax.parse(file.new_text)
    if module is None:
        return
    lines = file.added_lines | {hunk.new_start for hunk in file.hunks}
    functions = list(syntax.functions(module))
    changed = {name: node.name for name, node in functions if not lines.isdisjoint(syntax.lines_of(node))}
    clues.functions += [f"{file.path}::{name}" for name in changed]
    clues.add(changed.values(), _FUNCTION)
    for statement in module.body:
        if not lines.isdisjoint(syntax.lines_of(statement)):
            bound = [statement, *getattr(statement, "targets", ())]
            clues.add((getattr(node, "name", None) or getattr(node, "id", "") for node in bound), _CLASS)


def _add_callers(clues: Clues, tree: Tree) -> None:
    """Tests seldom name an inner function, but they do name those that call it."""
    called = {re.split("[:.]", function)[-1] for function in clues.functions}
    called = {name for name in called if not name.startswith("__")}
    product = filter(roles_of(tree).is_product_code, tree) if called else ()
    sources = dict(tree.read_many(path for path in product if tree[path].is_file))
    for name in called:
        users = [path for path, source in sources.items() if name.encode() in source]
        if len(users) > _MOST_USERS:
            users = [path for path in users if path in clues.paths]
        for path in users:
            clues.add(_users_of(name, tree.text(path)), _CALLER)


def _users_of(name: str, source: str) -> Iterator[str]:
    """The names of the functions that use a name, and of their classes."""
    module = syntax.parse(source)
    lines = {number for number, line in enumerate(source.split("\n"), 1) if re.search(rf"\b{name}\b", line)}
    for dotted, function in syntax.functions(module) if module else ():
        if not lines.isdisjoint(syntax.lines_of(function)):
            yield from dotted.split(".")


def nearest_first(tree: Tree, files: Iterable[str], clues: Clues, history: History) -> list[Ranked]:
    sources = dict(tree.read_many(files))
    mentions = {path: _mentions(source, clues.names) for path, source in sources.items()}
    by_names = _weighed(mentions, clues.names, {path: len(source) for path, source in sources.items()})
    wanted = _path_words([*clues.paths, *clues.telling])
    shared = {path: dict.fromkeys(_path_words([path]) & wanted, 1) for path in sources}
    by_path = _weighed(shared, dict.fromkeys(wanted, _SHARED_PATH_WORD), dict.fromkeys(sources, 1))
    callers = {file for function in clues.functions for file in history.callers.get(function, ())}
    watched = {file for path in clues.paths for file in history.watched.get(path, ())}
    ranked = []
    for path, source in sources.items():
        score = by_names[path] + by_path[path] + _SAME_PACKAGE * _closeness(path, clues.paths)
        if path in callers:
            score *= _KNOWN_CALLER
        elif path in watched and callers:
            score *= _KNOWN_STRANGER
        is_about_change = path in clues.paths or not clues.telling.isdisjoint(mentions[path])
        ranked.append(Ranked(path, len(source), math.inf if path in clues.paths else score, is_about_change))
    return sorted(ranked, key=lambda file: (-file.score, file.path))


def nearest_tests(tree: Tree, path: str, clues: Clues) -> list[str]:
    """The ids of the tests in one file that name something of the change, nearest first."""
    module = syntax.parse(tree.text(path)) if path.endswith(".py") else None
    lines = tree.read(path).split(b"\n")
    sources = {
        f"{path}::{name.replace('.', '::')}": b"\n".join(lines[node.lineno - 1 : node.end_lineno])
        for name, node in (syntax.functions(module) if module else ())
        if node.name.startswith("test")
    }
    mentions = {test: _mentions(source, clues.names) for test, source in sources.items()}
    scores = _weighed(mentions, clues.names, dict.fromkeys(sources, 1))
    return sorted(scores, key=lambda test: -scores[test])


def _mentions(source: bytes, names: Iterable[str]) -> dict[str, int]:
    words = Counter(source.translate(_AS_WORDS).split())
    counts = {}
    for name in names:
        written = name.encode(errors="replace")
        counts[name] = words[written] if name.isidentifier() else source.count(written)
    return {name: count for name, count in counts.items() if count}


def _weighed(
    counts: Mapping[str, Mapping[str, int]], weights: Mapping[str, float], sizes: Mapping[str, int]
) -> dict[str, float]:
    """Each text's score, as in BM25: a rare name counts more, and a mention in a long text less."""
    holders = Counter(name for found in counts.values() for name in found)
    usual_size = sum(sizes.values()) / max(len(sizes), 1) or 1
    scores: dict[str, float] = defaultdict(float)
    for key, found in counts.items():
        length = 1 - _LENGTH_DISCOUNT + _LENGTH_DISCOUNT * sizes[key] / usual_size
        for name, count in found.items():
            rarity = math.log((1 + len(counts)) / holders[name])
            scores[key] += weights[name] * rarity * 2 * count / (count + _SATURATION * length)
    return scores


def _path_words(texts: Iterable[str]) -> set[str]:
    """Cut to their first letters, so that `query` meets `queries`, and `delete` meets `deletion`."""
    words = (word for text in texts for word in re.findall(r"[A-Z]?[a-z]{3,}", text))
    return {word.lower().rstrip("sy").removesuffix("ie")[:5] for word in words} - {"test"}


def _closeness(test: str, changed: Sequence[str]) -> float:
    """From 0 to 1: how much of a changed file's folder the test shares."""
    shares = [0.0]
    for folder in filter(None, map(posixpath.dirname, changed)):
        common = posixpath.commonpath([folder, test])
        shares.append((common.count("/") + bool(common)) / (folder.count("/") + 1))
    return max(shares)
