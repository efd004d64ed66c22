"""Files that a tool or another project wrote, which the person committing them doesn't answer for."""

import re
from collections.abc import Callable

from fixer_bot.repo import paths
from fixer_bot.repo.change import Change, FileChange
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


def generated_files(change: Change, settings: Settings) -> Callable[[str], bool]:
    attributes = change.base.text(".gitattributes") if ".gitattributes" in change.base else ""
    patterns = (*settings.generated, *(name for name in _ATTRIBUTE.findall(attributes) if name[0] != "#"))
    marked = {file.path for file in change.files if _has_header(file)}
    return lambda path: path in marked or bool(_NAME.search(path)) or paths.matches(path, patterns)


def _has_header(file: FileChange) -> bool:
    """An existing file is judged by the base, so that adding the header doesn't switch its review off."""
    top = (file.new if file.old is None else file.old) or b""
    return bool(_HEADER.search("\n".join(top[:1000].decode(errors="replace").split("\n")[:5])))
