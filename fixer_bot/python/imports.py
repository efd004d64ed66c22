"""Which of a project's files import which.

    shop/tax.py <- shop/cart.py <- tests/test_cart.py

Here `importers("shop/tax.py")` is `{"shop/cart.py"}`, and `distances(["shop/tax.py"])` puts the test at 2.
Imports count wherever they stand: in a function, under `try` or under `TYPE_CHECKING`. They are read from the
text, so a file that doesn't parse has them too, and are kept by blob, so a file is read once in any tree.
"""

import json
import os
import posixpath
import re
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from fixer_bot import text
from fixer_bot.python.configuration import folders_above
from fixer_bot.python.modules import is_package_file, source_roots, stem
from fixer_bot.python.outline import bare_code, imported
from fixer_bot.python.roles import is_python, scripts_among
from fixer_bot.repo.tree import Objects, Tree

_VERSION = 1  # of the cache's files: raise it with any change to what a reader gives
_STALE_LIMIT = 5_000  # blobs of other trees that the cache may hold
_DOTTED = re.compile(r"""["']([a-zA-Z_]\w*+(?:\.\w++)+)[:"']""")  # "shop.views.index", "shop.cli:main"
_SCRIPT = re.compile(r"""\b(\w++)\.py["']""")  # "tools/report.py"
_RUN = re.compile(r"""-m(?: |["'], ?["'])([\w.]+)""")  # "python -m shop", ["-m", "shop"]
_LOADED = re.compile(r"""import_module\(["'](\w+)["']""")
_NEXT_DEFINITION = re.compile(r"\n *(def|class) ")

Reader = Callable[[str], Iterable[str]]  # from a file's text to the dotted names in it


def import_graph(tree: Tree, cache: Path | None = None, deleted: tuple[str, ...] = ()) -> "ImportGraph":
    """`cache` is a folder that outlasts the run. `deleted` files are gone, but may still have importers."""
    return _shared(tree, tree.objects, cache, deleted)


@lru_cache(maxsize=4)
def _shared(tree: Tree, store: Objects, cache: Path | None, deleted: tuple[str, ...]) -> "ImportGraph":
    """An equal tree of an earlier run can't be read any more, so its store is part of the key."""
    return ImportGraph(tree, cache, deleted)


class ImportGraph:
    def __init__(self, tree: Tree, cache: Path | None, deleted: Iterable[str]) -> None:
        self._tree, self._cache = tree, cache
        self._modules = [path for path, entry in tree.entries.items() if is_python(path) and entry.is_file]
        self._by_stem: dict[str, list[str]] = defaultdict(list)  # a module may have a stub
        for path in dict.fromkeys([*self._modules, *filter(is_python, deleted)]):
            self._by_stem[stem(path)].append(path)
        self._roots = [f"{root}/".lstrip("/") for root in source_roots(tree)]
        self._searched: dict[str, tuple[str, ...]] = {}
        self._resolved: dict[tuple[str, tuple[str, ...], int], list[str]] = {}

    @cached_property
    def files(self) -> list[str]:
        """Every module, stub and script."""
        return [*self._modules, *scripts_among(self._tree, self._tree)]

    def imports(self, path: str) -> set[str]:
        """The files that a file's import statements name."""
        return self._targets(path, self._imported.get(path, ""))

    def importers(self, path: str) -> set[str]:
        """The files with an import statement that names this one."""
        return set(self._importers.get(path, ()))

    def dependents(self, path: str) -> set[str]:
        """Its importers; for an `__init__`, which runs first, also the package's modules and theirs."""
        found = self.importers(path)
        if is_package_file(path):
            for inside in self._under.get(path.rpartition("__init__")[0], ()):
                found.update([inside], self._importers.get(inside, ()))
        return found - {path}

    def namers(self, path: str) -> set[str]:
        """The files that name it in a string: to patch it, to run it, or to have a framework load it."""
        return set(self._namers.get(path, ()))

    def distances(self, paths: Iterable[str], *, named: bool = False) -> dict[str, int]:
        """`paths` at 0, their dependents at 1, theirs at 2 and so on; with `named`, through `namers` too."""
        distance = dict.fromkeys(paths, 0)
        waiting = list(distance)
        for path in waiting:
            users = self.dependents(path) | self.namers(path) if named else self.dependents(path)
            for user in sorted(users - distance.keys()):
                distance[user] = distance[path] + 1
                waiting.append(user)
        return distance

    def files_of(self, dotted: str, near: str = "", *, whole: bool = False) -> list[str]:
        """The module, and its stub, that a dotted name means in the file `near`.

        `shop.cart.total` leads to `shop/cart.py`, unless the `whole` name must be a module's.
        """
        name = dotted.lstrip(".")
        if level := len(dotted) - len(name):
            folders, fewest = tuple(folders_above(near))[level - 1 : level], 0
        else:
            folder = posixpath.dirname(near)
            if folder not in self._searched:
                self._searched[folder] = self._search_path(near)
            folders, fewest = self._searched[folder], 1
            if name.partition(".")[0] in sys.stdlib_module_names:  # a neighbour of that name is rarely meant
                folders = tuple(folder for folder in folders if folder in self._roots)
        key = (name, folders, name.count(".") + 1 if whole else fewest)
        if key not in self._resolved:
            self._resolved[key] = self._longest(*key)
        return self._resolved[key]

    def _search_path(self, path: str) -> tuple[str, ...]:
        """Its own roots, the folder above its package (as for a script or a test), then other roots."""
        own = [root for root in self._roots if path.startswith(root)]
        beside = next((above for above in folders_above(path) if f"{above}__init__.py" not in self._tree), "")
        return tuple(dict.fromkeys([*own, beside, *self._roots]))

    def _longest(self, name: str, folders: tuple[str, ...], fewest_parts: int) -> list[str]:
        parts = name.split(".")
        for length in range(len(parts), fewest_parts - 1, -1):
            for folder in folders:
                if found := self._by_stem.get((folder + "/".join(parts[:length])).rstrip("/")):
                    return found
        return []

    def _targets(self, path: str, names: str) -> set[str]:
        return {target for name in names.split() for target in self.files_of(name, path)} - {path}

    def _reversed(self, names: Mapping[str, str]) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.files:
            for target in self._targets(path, names[path]):
                found[target].append(path)
        return found

    @cached_property
    def _imported(self) -> dict[str, str]:
        return self._read("imported", _imported_in)

    @cached_property
    def _importers(self) -> dict[str, list[str]]:
        return self._reversed(self._imported)

    @cached_property
    def _namers(self) -> dict[str, list[str]]:
        return self._reversed(self._read("named", _named_in))

    @cached_property
    def _under(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.files:
            for folder in folders_above(path):
                found[folder].append(path)
        return found

    def _read(self, kind: str, reader: Reader) -> dict[str, str]:
        """For each file, the names that `reader` finds, with spaces between them."""
        file = self._cache / f"{kind}-{_VERSION}.json" if self._cache else None
        blobs = {path: self._tree[path].blob for path in self.files}
        known = _load(file) if file else {}
        missing = sorted(set(blobs.values()) - known.keys())
        for blob, data in zip(missing, self._tree.objects.read(missing), strict=True):
            known[blob] = " ".join(dict.fromkeys(reader(text.decode(data))))
        if len(known) > len(blobs) + _STALE_LIMIT:
            known = {blob: known[blob] for blob in blobs.values()}
        if file and missing:
            _store(known, file)
        return {path: known[blob] for path, blob in blobs.items()}


def _imported_in(source: str) -> list[str]:
    """Most files import only at the top, so the rest is cut off where that splits no statement."""
    last = source.rfind("import")
    cut = _NEXT_DEFINITION.search(source, max(last, 0))
    head = source[: cut.start()] if cut else source
    is_inside_string = head.count('"""') % 2 or head.count("'''") % 2
    return imported(bare_code(source if is_inside_string else head))


def _named_in(source: str) -> list[str]:
    scripts = _SCRIPT.findall(source) if ".py" in source else []
    run = [f"{module}.__main__" for module in _RUN.findall(source)]
    return [*_DOTTED.findall(source), *scripts, *run, *_LOADED.findall(source)]


def _load(file: Path) -> dict[str, str]:
    """A damaged cache is an empty one."""
    try:
        return dict(json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _store(known: Mapping[str, str], file: Path) -> None:
    """Whole or not at all, since reviewers build graphs side by side."""
    with suppress(OSError):
        with tempfile.NamedTemporaryFile("w", dir=file.parent, delete=False) as draft:
            draft.write(json.dumps(known))
        os.replace(draft.name, file)
