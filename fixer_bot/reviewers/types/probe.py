"""The quick way to pass a change that only edits function bodies, or adds what nothing uses yet.

mypy analyses all the modules of an import cycle again if one of them changes, and most packages are one
cycle. So the edited functions are copied, old and new, into modules of their own that import the rest from
the base, which is cached. A new file is checked as it is. A probe only ever passes a change: at the least
doubt, the real files are checked.
"""

import re
from collections import Counter

from fixer_bot import text
from fixer_bot.context import Context
from fixer_bot.python.configuration import content
from fixer_bot.python.modules import is_package_file, last_part, module_name
from fixer_bot.python.roles import is_python
from fixer_bot.repo.change import Change, FileChange
from fixer_bot.repo.tree import REGULAR, Entry
from fixer_bot.reviewers.toolchain import CheckerFailed
from fixer_bot.reviewers.types.coverage import Coverage
from fixer_bot.reviewers.types.excerpts import NEW, OLD, Doubt, excerpts
from fixer_bot.reviewers.types.mypy import Error, Mypy

_MOST_FILES = 20  # one of so many nearly always raises a doubt
_BLINDING = ("name-defined", "used-before-def")  # what follows such an error is checked against Any


def passes(change: Change, mypy: Mypy, context: Context) -> bool:
    """Whether the change is sure to cause no error in its own files."""
    files = [file for file in change.files if is_python(file.path) or is_python(file.old_path)]
    if len(files) > _MOST_FILES:
        return False
    added = [file for file in files if _is_unused_addition(file, files)]
    edited = [file for file in files if file not in added]
    if not all(_suits(file, change, mypy) for file in edited):
        return False
    sources: dict[str, str] = {}
    try:
        for file in edited:
            sources |= excerpts(file, [other for other in files if other is not file])
    except Doubt:
        return False
    add = change.base.objects.add
    probes = {path: Entry(REGULAR, add(source.encode(errors="replace"))) for path, source in sources.items()}
    probes |= {file.path: change.candidate[file.path] for file in added}
    try:
        errors = mypy.check(change.base, list(probes), "base", probes)
    except CheckerFailed:  # a plug-in may run the project's code, of which it was shown old versions
        return False
    errors = [error for error in errors if error.path in probes]
    if any(error.fatal or error.code in _BLINDING for error in errors):
        return False
    never_matters = Coverage(mypy, context).never_matters
    errors = [error for error in errors if not never_matters(_origin(error.path), error.code)]
    if any(error.path not in sources for error in errors):
        return False
    return not any(_errors_of(file, NEW, errors) - _errors_of(file, OLD, errors) for file in edited)


def _origin(probe: str) -> str:
    return probe.replace(NEW, ".py").replace(OLD, ".py")


def _is_unused_addition(file: FileChange, files: list[FileChange]) -> bool:
    """A new module that nothing in the other changed files named before."""
    if file.old is not None or not file.path.endswith(".py") or is_package_file(file.path):
        return False
    return not any(re.search(rf"\b{re.escape(last_part(file.path))}\b", other.old_text) for other in files)


def _suits(file: FileChange, change: Change, mypy: Mypy) -> bool:
    """Whether it is an edit to a package's module, which mypy would treat as it treats one beside it."""
    name = module_name(file.path, change.base) or ""
    config = mypy.package(file.path).config
    settings = text.decode(content(change.base, config)) if config else ""
    edits = (line for hunk in file.hunks for line in (*hunk.removed, *hunk.added))
    return (
        file.path == file.old_path
        and None not in (file.old, file.new)
        and file.path.endswith(".py")
        and ("." in name or (bool(name) and is_package_file(file.path)))
        and f"{file.path}i" not in change.base
        and not re.search(r"#\s*mypy:", file.new_text)
        and not any(re.search(r"#\s*(type|mypy):", line) for line in edits)
        and not _has_own_section(file.path, settings)
    )


def _errors_of(file: FileChange, side: str, errors: list[Error]) -> Counter[tuple[str, ...]]:
    """An error is known by its line's text, except in the only hunk, where that is what changed."""
    hunks = file.hunks if len(file.hunks) == 1 else ()
    edited = {line.strip() for hunk in hunks for line in (*hunk.removed, *hunk.added)}
    return Counter(
        (each.code, each.wording, "" if each.source.strip() in edited else each.source.strip())
        for each in errors
        if each.path == file.path.removesuffix(".py") + side and _is_about_the_code(each)
    )


def _is_about_the_code(error: Error) -> bool:
    return not (
        error.code == "unused-ignore" and re.match(r"from \.\w* import \w+  # type: ignore", error.source)
    )


def _has_own_section(path: str, settings: str) -> bool:
    """Whether a module pattern in mypy's configuration ends in this module's name."""
    lines = re.findall(r"(?m)^\[mypy-.*|^module *= *(?:\[[^]]*|.*)", settings)
    ending = r"(?![\w.])" if path.endswith("/__init__.py") else r"\b"
    return any(re.search(rf"\b{re.escape(last_part(path))}{ending}", line) for line in lines)
