"""Files that a tool or another project wrote, which the person committing them doesn't answer for."""

import re
from collections.abc import Callable
from posixpath import dirname

from fixer_bot.repo import paths
from fixer_bot.repo.change import Change
from fixer_bot.repo.tree import Tree
from fixer_bot.settings.project import Settings

_NAME = re.compile(
    r"(^|/)(_?vendor(ed)?|third[-_]?party|node_modules|site-packages|_*generated_*)/"
    r"|_pb2(_grpc)?\.pyi?$|[._]generated\.\w+$|\.min\.(js|css)$"
)
_HEADER = re.compile(
    r"""^\W*(?:.*@generated\b|.*\bDO[ ]NOT[ ]EDIT\b
    |(?i:(?:this[ ](?:file|code|module)[ ](?:is|was|has[ ]been)[ ]|code[ ]|file[ ])?
    (?:auto-?generated|automatically[ ]generated|generated[ ](?:by|from|automatically))\b))""",
    re.MULTILINE | re.VERBOSE,
)
_ATTRIBUTE = re.compile(
    r"^(\S+)\s.*(?<![-!])\blinguist-(?:generated|vendored)(?:=true)?(?:\s|$)", re.MULTILINE
)
_TOP_LINES, _TOP_BYTES = 5, 1000  # where a header stands
_SIBLINGS = 20  # files of a folder that are read to see whether a tool writes there


def generated_files(change: Change, settings: Settings) -> Callable[[str], bool]:
    """Judged by the base, so that writing a header doesn't switch a file's review off."""
    base = change.base
    attributes = base.text(".gitattributes") if ".gitattributes" in base else ""
    patterns = (*settings.generated, *(name for name in _ATTRIBUTE.findall(attributes) if name[0] != "#"))
    marked = {file.path for file in change.files if _has_header(file.old)}
    claimed = [file.path for file in change.files if file.old is None and _has_header(file.new)]
    written_to = {folder for folder in set(map(dirname, claimed)) if _holds_generated(folder, base)}
    marked.update(path for path in claimed if dirname(path) in written_to)
    return lambda path: path in marked or bool(_NAME.search(path)) or paths.matches(path, patterns)


def _holds_generated(folder: str, base: Tree) -> bool:
    siblings = [path for path, entry in base.entries.items() if dirname(path) == folder and entry.is_file]
    return any(_has_header(data) for _, data in base.read_many(siblings[:_SIBLINGS]))


def _has_header(data: bytes | None) -> bool:
    top = (data or b"")[:_TOP_BYTES].decode(errors="replace").split("\n")[:_TOP_LINES]
    return _HEADER.search("\n".join(top)) is not None
