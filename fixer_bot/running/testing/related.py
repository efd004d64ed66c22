"""Which test files a change can reach."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from posixpath import basename, dirname, normpath

from fixer_bot.python.modules import module_name
from fixer_bot.repo import paths
from fixer_bot.repo.tree import Tree
from fixer_bot.running.testing.pytest_options import CONFIGURATION_FILES, pytest_setting

_TEST_FILES = ("test_*.py", "*_test.py", "*_tests.py", "tests.py", "test.py")
_IMPORT = re.compile(
    r"^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]{0,5000}\)|(?:\\\n|[^\n#;])*)", re.MULTILINE
)
_NAMED = re.compile(r"""["']([A-Za-z_][\w.]{0,200})(?:[:"']|\.py)|-m ([\w.]+)""")


def all_tests(tree: Tree) -> list[str]:
    """The test files, within the project's `testpaths` and by its `python_files` where it sets those."""
    names = pytest_setting(tree, "python_files") or _TEST_FILES
    files = [path for path, entry in tree.entries.items() if entry.is_file and path.endswith(".py")]
    found = [path for path in files if any(fnmatch(basename(path), basename(name)) for name in names)]
    # Inside a package, `test.py` is more often a part of the product than its tests.
    found = [path for path in found if not path.endswith("/test.py") or paths.is_test(path)]
    folders = [normpath(folder) for folder in pytest_setting(tree, "testpaths")]
    return [path for path in found if any(fnmatch(f"{path}/", f"{each}/*") for each in folders)] or found


def related_tests(tree: Tree, changed: Iterable[str]) -> list[str]:
    """The test files that import or name what changed, however indirectly, closest first."""
    tests, changed = all_tests(tree), list(changed)
    if not tests or any(path in CONFIGURATION_FILES for path in changed):
        return tests
    data = [path for path in changed if not paths.is_python(path)]
    packages = [f"{up}/__init__.py" for path in data for up in _folders_of(path)]
    start = [*changed, *tree.grep(map(basename, data), "*.py"), *(each for each in packages if each in tree)]
    distance = _distances(start, _users(tree, changed, tests))
    stems = {basename(path.removesuffix("/__init__.py")).partition(".")[0].strip("_") for path in changed}
    for test in tests:
        if re.sub(r"^test_|(_tests?)?\.py$", "", basename(test)) in stems:
            distance[test] = 0
    return sorted((test for test in tests if test in distance), key=lambda test: (distance[test], test))


def _folders_of(path: str) -> Iterator[str]:
    while path := dirname(path):
        yield path


def _distances(start: list[str], users: dict[str, set[str]]) -> dict[str, int]:
    distance = dict.fromkeys(start, 0)
    queue = list(distance)
    for path in queue:
        for user in users[path] - distance.keys():
            distance[user] = distance[path] + 1
            queue.append(user)
    return distance


def _users(tree: Tree, changed: list[str], tests: list[str]) -> dict[str, set[str]]:
    """For each file, those that import it. A deleted file still has users."""
    sources = [path for path, entry in tree.entries.items() if entry.is_file and path.endswith(".py")]
    modules = {name: path for path in (*changed, *sources) if (name := module_name(path, tree))}
    users: dict[str, set[str]] = defaultdict(set)
    for path, data in tree.read_many(sources):
        for name in _mentioned(path, data.decode("utf-8", "replace"), tree):
            sibling = f"{dirname(path)}/{name.partition('.')[0]}.py"
            while name and name not in modules:
                name = name.rpartition(".")[0]
            for used in (modules.get(name), modules.get(f"{name}.__main__"), sibling):
                users[used or ""].add(path)
    for path in (*changed, *sources):
        if basename(path) == "conftest.py":
            users[path].update(test for test in tests if test.startswith(path.removesuffix("conftest.py")))
    for path in changed:
        if basename(path) == "__init__.py":  # it runs before any module of its package
            users[path].update(each for each in sources if each.startswith(path.removesuffix("__init__.py")))
    return users


def _mentioned(path: str, source: str, tree: Tree) -> Iterator[str]:
    """The dotted names that a file imports; for a test, also those that it may run or patch by name."""
    package = (module_name(f"{dirname(path)}/__init__.py".lstrip("/"), tree) or "").split(".")
    for origin, listed in _IMPORT.findall(source):
        if dots := len(origin) - len(origin.lstrip(".")):
            origin = ".".join([*package[: max(0, len(package) - dots + 1)], origin[dots:]]).strip(".")
        for name in re.findall(r"(?<!as )(?<![\w.])[\w.*]+", listed):
            yield f"{origin}.{name}" if origin else name
    if paths.is_test(path):
        yield from {quoted or run for quoted, run in _NAMED.findall(source)}
