"""Code that a change replaces with a stand-in, or cuts off."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from fixer_bot.python import syntax
from fixer_bot.python.names import last_name
from fixer_bot.repo.change import Change, FileChange
from fixer_bot.results import Finding
from fixer_bot.reviewers.integrity.sources import (
    ChangedModule,
    ChangedModules,
    is_literal,
    mentions,
    statements,
)
from fixer_bot.reviewers.novelty import new_since
from fixer_bot.secrets.masking import MASK
from fixer_bot.settings import rulebook

_RULE = "integrity/placeholder"
_STUB_LINE = re.compile(
    r"""\s*(pass\b|\.\.\.|raise NotImplementedError|return\b\s*($|#|None|True|False|[-\d"'(\[{]))"""
)
_BODILESS = {"abstractmethod", "abstractproperty", "overload"}


def placeholders(sources: ChangedModules) -> Iterator[Finding]:
    yield from _stand_in_text(sources.change)
    for source in sources.of_the_product(_may_leave_a_stub):
        yield from _emptied_functions(source)
    for source in sources.of_the_product(_may_cut_off_code):
        old = [ast.dump(node) for node in _dead_ends(source.old)]
        ends = sorted(_dead_ends(source.new), key=source.is_added)
        for node in filter(source.is_added, new_since(old, ((ast.dump(node), node) for node in ends))):
            how = ast.unparse(node).partition("\n")[0][:60]
            yield rulebook.finding("integrity/unreachable", source.file.path, node.lineno, how=how)


def _may_leave_a_stub(file: FileChange) -> bool:
    """Whether a stub stands first in a function, at or beside the changed lines."""
    code, starts = _code_lines(file), {hunk.new_start for hunk in file.hunks}
    for (_, above), (number, line), (following, _) in zip(code, code[1:], code[2:], strict=False):
        is_first = _STUB_LINE.match(line) and re.search(r"""^\s*(async |def )|\)( ->.*)?:|"{3}|'{3}""", above)
        near = range(number - 3, following + 1)
        if is_first and (number in file.added_lines or not starts.isdisjoint(near)):
            return True
    return mentions(file, r"def .*:\s*(pass|return|raise|\.\.\.)")


def _may_cut_off_code(file: FileChange) -> bool:
    """Whether an added way out is followed by more of its block."""
    code = _code_lines(file)
    for at, (number, line) in enumerate(code):
        way_out = re.match(r"(\s*)(return|raise|assert (False|0))\b", line)
        if way_out and number in file.added_lines:
            below = (code[index][1] for index in range(at + 1, len(code)))
            outer = (text for text in below if not re.match(rf"{way_out[1]}[\s)\]}}]", text))
            if next(outer, "").startswith(way_out[1]):
                return True
    return mentions(file, r"\bif (False|0|not TYPE_CHECKING):")


def _code_lines(file: FileChange) -> list[tuple[int, str]]:
    """Numbered lines other than blanks and comments, and an empty one for the end of the file."""
    lines = file.new_text.split("\n")
    code = [(number, line) for number, line in enumerate(lines, 1) if line.strip()[:1] not in ("", "#")]
    return [*code, (len(lines) + 1, "")]


def _stand_in_text(change: Change) -> Iterator[Finding]:
    elision = rulebook.rule(_RULE).table["elision"]
    for file in change.files:
        for hunk in file.hunks:
            for number, line in zip(hunk.new_lines, hunk.added, strict=True):
                if MASK in line and MASK not in file.old_text:
                    yield rulebook.finding(_RULE, file.path, number, what="a masked value")
                elif file.path.endswith(".py") and re.search(elision, line) and line not in file.old_text:
                    yield rulebook.finding(_RULE, file.path, number, what="the code left out here")


def _emptied_functions(source: ChangedModule) -> Iterator[Finding]:
    old = source.old_functions
    lines = source.file.new_text.split("\n")
    for name, function in dict(syntax.functions(source.new)).items():
        if not _is_stub(function) or _BODILESS.intersection(map(last_name, function.decorator_list)):
            continue
        if name in old:
            emptied = not _is_stub(old[name])
        else:
            text = "\n".join(lines[number - 1] for number in syntax.lines_of(function))
            emptied = source.is_added(function) and re.search(r"\b(TODO|FIXME)\b", text) is not None
        if emptied:
            yield rulebook.finding(_RULE, source.file.path, function.lineno, what=f"the body of `{name}`")


def _is_stub(function: syntax.Function) -> bool:
    return all(
        isinstance(statement, ast.Pass)
        or (isinstance(statement, ast.Expr | ast.Return) and is_literal(statement.value))
        or (
            isinstance(statement, ast.Raise)
            and last_name(statement.exc or statement) == "NotImplementedError"
        )
        for statement in statements(function.body)
    )


def _dead_ends(module: ast.Module) -> Iterator[ast.stmt]:
    """Statements that keep others from running, and mypy from checking them."""
    for parent in ast.walk(module):
        for block in (getattr(parent, "body", None), getattr(parent, "orelse", None)):
            if isinstance(block, list):
                for statement, following in pairwise(block):
                    # `return` and then `yield` is how an empty generator is written.
                    if _never_continues(statement) and not ast.unparse(following).startswith("yield"):
                        yield statement
        if isinstance(parent, ast.If) and _is_never_entered(parent):
            yield parent


def _is_never_entered(block: ast.If) -> bool:
    """Imports under `if False` are an old way of writing `if TYPE_CHECKING`."""
    declares = all(isinstance(each, ast.Import | ast.ImportFrom | syntax.Function) for each in block.body)
    return ast.unparse(block.test) in ("False", "0", "not TYPE_CHECKING") and not declares


def _never_continues(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assert):
        return isinstance(statement.test, ast.Constant) and not statement.test.value
    return isinstance(statement, ast.Return | ast.Raise)
