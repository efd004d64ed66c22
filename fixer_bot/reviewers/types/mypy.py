"""Running mypy on a scratch tree, and reading what it says."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fixer_bot import processes, text
from fixer_bot.context import Context
from fixer_bot.python.configuration import folders_above
from fixer_bot.python.modules import source_roots
from fixer_bot.python.roles import is_python
from fixer_bot.repo.tree import REGULAR, Entry, Tree
from fixer_bot.retries import Setback, retrying
from fixer_bot.reviewers import toolchain
from fixer_bot.reviewers.diagnostics import Diagnostic, source_line
from fixer_bot.reviewers.types import caches
from fixer_bot.reviewers.types.caches import Caches, Side, versions_in
from fixer_bot.reviewers.types.configuration import CONFIG_NAMES, Package, package_of
from fixer_bot.reviewers.types.holdovers import holdovers
from fixer_bot.reviewers.types.launcher import Launcher

# Text, not JSON: the project's mypy may be older than that format, in which some lines stay text anyway.
_ERROR = re.compile(
    r"(?m)^(?P<path>.+?)(?::(?P<line>-?\d+))?(?::(?P<column>\d+))?(?::(?P<end_line>\d+):(?P<end_column>\d+))?"
    r": error: (?P<message>.*?)(?:  \[(?P<code>[a-z-]+)\])?$"
)
_RAISED = re.compile(r"(?m)^Traceback \(most.*\n(?: .*\n)*(.+)")
_OPTIONS = (
    "--namespace-packages",
    "--explicit-package-bases",
    "--show-error-end",
    "--show-error-codes",
    "--hide-error-context",
    "--no-pretty",
    "--no-color-output",
    "--no-error-summary",
    "--no-warn-unused-configs",
    # A repository's configuration may not install packages or write a file.
    "--no-install-types",
    "--interactive",
    "--junit-xml=",
)
UNTYPED_CODE_TOO = ("--check-untyped-defs",)
_ANYTHING = b"from typing import Any\n\ndef __getattr__(name: str) -> Any: ...\n"


@dataclass(frozen=True, eq=False)
class Error(Diagnostic):
    span: tuple[int, int, int]  # the first column, the last line and the last column; zeros where unknown
    fatal: bool  # mypy could not get past it, so the rest of the file went unchecked


class Mypy:
    """Both sides share a scratch tree."""

    def __init__(self, context: Context, launcher: Launcher, flags: Sequence[str] = UNTYPED_CODE_TOO) -> None:
        self.complaints: set[str] = set()  # what mypy said of the project's configuration
        self.is_projects_own = launcher.is_projects_own
        self._context, self._launcher, self._flags = context, launcher, flags
        self._packages: dict[str, Package] = {}

    def with_flags(self, flags: Sequence[str]) -> "Mypy":
        return Mypy(self._context, self._launcher, flags)

    def package(self, path: str) -> Package:
        folder = next(folders_above(path))
        if folder not in self._packages:
            self._packages[folder] = package_of(path, self._context.base)
        return self._packages[folder]

    def check(
        self, tree: Tree, files: Sequence[str], side: Side, probes: Mapping[str, Entry] | None = None
    ) -> list[Error]:
        """The errors in `files`, and any that stop mypy from reading a file that they import.

        `probes` are files to add to the tree, which then matters only for its interfaces.
        """
        # mypy takes every script for one module, `__main__`, so each is given a file name of its own.
        names = {path if is_python(path) else f"{path}__script.py": path for path in files}
        scripts = {name: tree[path] for name, path in names.items() if name != path}
        groups = defaultdict(list)
        for name, path in names.items():
            if not self.package(path).excludes(path):
                groups[self.package(path)].append(name)
        found = []
        versions = versions_in(tree.entries)
        for package, members in groups.items():
            both = Caches(self._context, package, self._flags)
            both.catch_up("base", versions if side == "base" else versions_in(self._context.base.entries))
            if side == "candidate":
                both.catch_up(side, versions)
            kept = holdovers(both.shown[side], versions, self._context) if probes else {}
            held = self._held(tree, package) | scripts | dict(probes or {})
            held |= {path: Entry(REGULAR, blob) for path, blob in kept.items() if path in held}
            roots = sorted(source_roots(tree), key=lambda root: not f"{root}/".startswith(package.home))
            found += self._errors(package, held, members, roots, both.folder(side))
            both.note(side, versions | kept)
        distinct = {(each.path, each.line, each.span, each.message): each for each in found}
        return [replace(each, path=names.get(each.path, each.path)) for each in distinct.values()]

    def _held(self, tree: Tree, package: Package) -> dict[str, Entry]:
        base = self._context.base
        held = toolchain.entries(tree, (".py", ".pyi", "py.typed"))
        if package.listed("plugins"):  # Django's imports the settings, which may read any file
            held = dict(tree.entries)
        held |= toolchain.entries(base, CONFIG_NAMES)
        # A plug-in is code that mypy runs, so it is the base's.
        plugins = (package.folder + name for name in package.listed("plugins"))
        held |= {path: base[path] for path in plugins if path in base}
        if self._is_installed_editable():
            # mypy would find a deleted module in the real checkout.
            gone = (path for path in base.entries.keys() - tree.entries.keys() if is_python(path))
            still_there = [path for path in gone if (self._context.repo.root / path).exists()]
            held |= {path: Entry(REGULAR, base.objects.add(b"")) for path in still_there}
        # mypy refuses a whole run for a package whose name can't be imported.
        for path in [path for path in held if path.endswith("/__init__.py")]:
            if not path.split("/")[-2].removesuffix("-stubs").isidentifier():
                del held[path]
        return held

    def _is_installed_editable(self) -> bool:
        checkout, site = os.fsencode(self._context.repo.root), self._launcher.site
        return site is not None and any(checkout in file.read_bytes() for file in site.glob("*.pth"))

    def _errors(
        self,
        package: Package,
        held: dict[str, Entry],
        files: list[str],
        roots: list[str],
        cache: Path,
        fresh: bool = False,
    ) -> list[Error]:
        """Exit 2 means that nothing was checked, so get round each cause of it and run again."""
        files = [path for path in files if path in held]
        if not files:
            return []
        top = self._context.workspace.checkout("types", held)
        try:
            done = retrying(
                lambda: self._run(package, top, files, roots, cache),
                {"corrupt-cache": lambda: caches.forget(cache)},
                self._context.budget,
                self._context.emit,
            )
        except Setback as crash:
            raise toolchain.CheckerFailed(str(crash)) from None
        said = done.stdout + done.stderr
        found = [self._error(match, package, top, held) for match in _ERROR.finditer(said)]
        if any(_is_misplaced(each.path, files, held) for each in found) and not fresh:
            caches.forget(cache)
            return self._errors(package, held, files, roots, cache, fresh=True)
        if done.code == 0 or (done.code == 1 and found):
            return [each for each in found if each.path in files]
        if re.search("found twice|No parent module", said) and roots != [""]:
            return self._errors(package, held, files, [""], cache)  # it imports `src.name`, not `name`
        if re.search("found twice|Duplicate module", said) and len(files) > 1:
            halves = (files[0::2], files[1::2])
            return [each for half in halves for each in self._errors(package, held, half, roots, cache)]
        stub = Entry(REGULAR, self._context.base.objects.add(_ANYTHING))
        fatal = {each.path: each for each in reversed(found) if each.fatal and is_python(each.path)}
        fatal = {path: each for path, each in fatal.items() if held.get(path, stub) != stub}
        if not fatal:
            raise toolchain.CheckerFailed(self._failure(done, top))
        rest = held | dict.fromkeys(fatal, stub)
        rest = {
            path: rest[path] for path in rest if path not in fatal or "shadows" not in fatal[path].message
        }
        readable = [path for path in files if path not in fatal]
        return [*fatal.values(), *self._errors(package, rest, readable, roots, cache)]

    def _error(self, match: re.Match[str], package: Package, top: Path, held: Mapping[str, Entry]) -> Error:
        path = os.path.relpath(top / package.folder / match["path"], top)
        line, code = max(int(match["line"] or 1), 1), match["code"]
        data = next(self._context.base.objects.read([held[path].blob])) if path in held else b""
        span = (int(match["column"] or 0), int(match["end_line"] or 0), int(match["end_column"] or 0))
        fatal = code in (None, "syntax") and not re.search(r"(?i)type:? ignore", match["message"])
        return Error(
            f"types/{code or 'syntax'}", path, line, match["message"], source_line(data, line), span, fatal
        )

    def _run(
        self, package: Package, top: Path, files: list[str], roots: list[str], cache: Path
    ) -> processes.Exit:
        options, cwd = self._options(package), top / package.folder
        if package.config is None and self._flags == UNTYPED_CODE_TOO and not cache.exists():
            caches.seed(cache, options, self._launcher)
        # Relative paths keep a cache valid wherever the scratch tree is.
        search = os.pathsep.join(os.path.relpath(top / root, cwd) for root in roots)
        named = [f"./{path.removeprefix(package.folder)}" for path in files]
        done = self._launcher.run(
            [*options, f"--cache-dir={cache}", *named], cwd, search, plugins=package.listed("plugins")
        )
        if re.search(r"INTERNAL ERROR|likely have a bad cache|Traceback \(most", done.stderr + done.stdout):
            raise Setback("corrupt-cache", self._failure(done, top))
        for line in done.stderr.split("\n"):
            if package.config and line.startswith(f"{package.config_name}:"):
                if not re.match(r".*?: (\[[^]]*\]: |No \[mypy\] section)", line):
                    raise toolchain.CheckerFailed(self._failure(done, top))
                if "report type" not in line:  # the launcher has switched those off
                    self.complaints.add(line)
        return done

    def _options(self, package: Package) -> list[str]:
        python = self._context.python
        options = [
            f"--config-file={package.config_name}",
            *_OPTIONS,
            *self._flags,
        ]
        minor = toolchain.minor_version(python)
        if minor > sys.version_info.minor and "python_version" not in package.options:
            options.append(f"--python-version=3.{minor}")
        if package.options.get("follow_imports", "normal") == "normal":
            options.append("--follow-imports=silent")
        if not package.is_on("no_site_packages"):
            options.append(f"--python-executable={python.executable}")
        return options

    def _failure(self, done: processes.Exit, top: Path) -> str:
        raised = _RAISED.findall(done.stdout + done.stderr)
        said = text.printable((raised[-1] if raised else done.tail).replace(f"{top}/", ""))
        if "plugin" in said:
            said += "\nInstall mypy and the plug-in in the project's environment, or name one with --python."
        return f"mypy failed with exit {done.code}: {said}"


def _is_misplaced(path: str, files: Sequence[str], held: Mapping[str, Entry]) -> bool:
    """For a module with the name and text of a cached one, mypy repeats the errors under the old path."""
    namesakes = [each for each in files if os.path.basename(each) == os.path.basename(path)]
    return path not in files and any(held.get(path, held[each]) == held[each] for each in namesakes)
