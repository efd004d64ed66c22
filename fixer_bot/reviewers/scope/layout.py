"""Whether two pieces of text differ only in how they are laid out."""

import ast
import copy
import re

from fixer_bot.python import syntax
from fixer_bot.python.outline import STRING_OR_COMMENT, bare_code


def have_same_lines(before: str, after: str) -> bool:
    """Apart from blank ones, and from the spaces at their ends."""
    return _trimmed(before) == _trimmed(after)


def have_same_words(before: str, after: str) -> bool:
    """In comments too. The `u` before a string is no word."""
    return _words(before) == _words(after)


def mean_the_same(before: str, after: str) -> bool:
    """Each is some whole Python statements, perhaps indented, perhaps ending with the header of a block."""
    meaning = _meaning(before)
    return meaning is not None and meaning == _meaning(after)


def _trimmed(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n") if line.strip()]


def _words(text: str) -> list[str]:
    return [word for word in re.findall(r"\w+", text.lower()) if word != "u"]


def _meaning(source: str) -> str | None:
    """The syntax tree, with the spacing inside docstrings levelled."""
    if bare_code(source).rstrip().endswith(":"):
        source = STRING_OR_COMMENT.sub(_unless_comment, source) + " pass"
    if source[:1].isspace():
        source = f"if 1:\n{source}"
    tree = copy.deepcopy(syntax.parse(source))
    if tree is None:
        return None
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant):
            node.kind = None
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = " ".join(str(node.value.value).split())
    return ast.dump(tree)


def _unless_comment(found: re.Match[str]) -> str:
    return "" if found[0].startswith("#") else found[0]
