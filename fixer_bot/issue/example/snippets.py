"""Python as people paste it: scripts and transcripts, cut into statements.

>>> double(5)
7  # expected 10           Statement("double(5)", comment="expected 10", output="7")
"""

import ast
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import dropwhile, takewhile

from fixer_bot.issue import phrases
from fixer_bot.python import syntax
from fixer_bot.python.names import bound_anywhere, last_name
from fixer_bot.text import NESTING_LIMIT, without_trailing_spaces

PROMPT = re.compile(r"[ \t]*(?:>>>|In ?\[[\d ]*\]:)(?: |$|(?=[A-Za-z_]))")
_CONTINUED = re.compile(r"[ \t]*\.\.\.:?(?: |$)")
_OUT = re.compile(r"^Out ?\[\d*\]: ?")
_ARROW = re.compile(r" (?:<-{2,}|\u2190) (?=[^'\"]*$)")  # before a remark, as in `f(1)  <--- this is wrong`
_NUMBERED = re.compile(r"[ \t]*In ?\[(\d+)\]")
_MAGIC = re.compile(r"(?m)^(?:%timeit |%time |[%!].*|\$ .*)")
_SENTENCE = re.compile(
    r"(?i)\n(?:expected\b|(?:(?:but|it|this|that|i|which) )+(?:should|expect|would))| \((?=expected|should)"
)
_RESULT = re.compile(r"\s*# *(=>|->|(?i:expected|actual|output|got|prints))")
_LEAVES = re.compile(r"(exit|quit)(\(\))?")
_OLD_PRINT = re.compile(r"(?m)^([ \t]*)print +([^\s(=#][^#\n]*)$")
# Not "Note: f(x)" or "f(x) is wrong", though they parse.
_MAY_BE_CODE = re.compile(r"(?![\w ]+: [^=]*$)(?!.* is (not )?[a-z]+$)[@\w(\[]")
_GOES_ON = re.compile(r"[ \t)\]}]|(else|elif|except|finally)\b.*:")
_OPERATION = re.compile(r"[a-z_]\w* *([-+*/|&^@]|==|\*\*) *\w+")
_CONVERSIONS = ("print", "pprint", "str", "repr", "list", "len", "dict", "sorted")
STATEMENT_LIMIT = 300
_SIZE_LIMIT = 50_000
_COMMENT_REACH = 40  # in lines


@dataclass(frozen=True)
class Statement:
    source: str
    comment: str = ""  # at the end of its line, or on those under it
    output: str | None = None  # what a transcript shows after it
    heading: str = ""  # the comment over the lines that it ends


@lru_cache(maxsize=1024)
def parsed(source: str) -> ast.Module | None:
    """None for code past the limits too, so that whatever walks the tree needs no guard of its own."""
    module = syntax.parse(source) if len(source) <= _SIZE_LIMIT else None
    level: list[ast.AST] = [module] if module else []
    for _ in range(NESTING_LIMIT):
        if not (level := [child for node in level for child in ast.iter_child_nodes(node)]):
            return module
    return None


def nodes_of(source: str) -> Iterator[ast.AST]:
    return ast.walk(module) if (module := parsed(source)) else iter(())


def expression_of(source: str) -> ast.expr | None:
    """What a statement computes, assigns or prints."""
    module = parsed(source)
    last = module.body[-1] if module and module.body else None
    value = last.value if isinstance(last, ast.Expr | ast.Assign | ast.AnnAssign) else None
    if isinstance(value, ast.Call) and getattr(value.func, "id", "") in ("print", "pprint") and value.args:
        return value.args[-1]
    return value


def shape(source: str) -> str:
    """The same for one expression however it is spaced, quoted or printed."""
    expression = expression_of(source)
    return ast.unparse(expression) if expression else source


def bound_names(source: str) -> set[str]:
    module = parsed(source)
    return bound_anywhere(module) if module else set()


def is_import(source: str) -> bool:
    return source.startswith(("import ", "from "))


def callees(source: str) -> list[str]:
    """The names of the functions that a statement calls, outermost first, without `print` and its like."""
    names = (last_name(node) for node in nodes_of(source) if isinstance(node, ast.Call))
    return [name for name in names if name and name not in _CONVERSIONS]


def mended(code: str) -> str | None:
    """The code in a form that parses: editors curl quotes and harden spaces, and Python 2 lingers."""
    if len(code) > _SIZE_LIMIT:
        return None
    code = textwrap.dedent(code).strip("\n")
    straight = code.translate(str.maketrans("\u2018\u2019\u201c\u201d\xa0", "''\"\" ", "\u200b\ufeff"))
    plain = _MAGIC.sub("", without_trailing_spaces(straight))
    forms = (code, straight, plain, _OLD_PRINT.sub(r"\1print(\2)", plain))
    return next((form for form in forms if parsed(form)), None)


def is_script(code: str) -> bool:
    """Whether it is Python that does something, and not an output that happens to parse."""
    module = parsed(mended(code) or "")
    return module is not None and any(
        not isinstance(statement, ast.Expr | ast.AnnAssign) or any(map(_acts, ast.walk(statement)))
        for statement in module.body
    )


def _acts(node: ast.AST) -> bool:
    return isinstance(node, ast.Call | ast.Subscript | ast.Attribute)


def script_end(lines: list[str], start: int) -> int:
    """Where the Python that starts on a line ends, among lines of any sort. `start` if there is none."""
    end = at = start
    while at < len(lines):
        line = lines[at]
        if line.startswith("# ") and at == end > start:  # a comment under code
            end = at = at + 1
        elif (line.startswith("# ") and any(lines[at + 1 : at + 2])) or (not line and at > start):
            at += 1  # it belongs to the script only if more of that follows
        elif after := _statement_end(lines, at, is_first=end == start):
            end = at = after
        else:
            break
        if at - end > _COMMENT_REACH:
            break
    return end


def _statement_end(lines: list[str], start: int, *, is_first: bool) -> int | None:
    if not _MAY_BE_CODE.match(lines[start]) or (is_first and re.fullmatch(r"[\w.]+", lines[start])):
        return None
    end, depth = start, 0
    while end < len(lines):
        line = lines[end]
        is_inside = depth > 0 and end - start < _COMMENT_REACH
        is_decorated = end > start and lines[end - 1].startswith("@")
        if end > start and line and not (is_inside or is_decorated or _GOES_ON.match(line)):
            break
        depth += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
        end += 1
    while not lines[end - 1]:
        end -= 1
    code = "\n".join(lines[start:end])
    return end if is_script(code) or (not is_first and _OPERATION.fullmatch(code)) else None


def statements_of(code: str) -> list[Statement]:
    """A script's top-level statements. The body of `if __name__ == "__main__":` counts as top-level."""
    code = mended(code) or ""
    module = parsed(code)
    return cut(module.body, code) if module else []


def cut(body: list[ast.stmt], code: str) -> list[Statement]:
    """Some statements of `code`, each with the comments that speak of it."""
    lines = code.split("\n")
    found: list[Statement] = []
    for node in body[:STATEMENT_LIMIT]:
        if isinstance(node, ast.If) and "__main__" in lines[node.lineno - 1]:
            found += cut(node.body, code)
            continue
        span = syntax.lines_of(node)
        own = [line.encode("utf-8", "replace") for line in lines[span[0] - 1 : span[-1]]]
        own[-1], rest = own[-1][: node.end_col_offset], own[-1][node.end_col_offset :].decode().strip()
        own[0] = own[0][node.col_offset :]
        source = ast.unparse(node) if node.col_offset and len(span) > 1 else b"\n".join(own).decode()
        beside = [rest] if rest.startswith("#") else []
        heading = _comment_over(lines, span) if isinstance(node, ast.Expr) else []
        below = _comment_under(lines, span, is_headed=bool(heading))
        found.append(Statement(source, _words(beside + below), heading=_words(heading)))
    return found


def _words(comments: list[str]) -> str:
    return "\n".join(comment.strip().lstrip("#").strip() for comment in comments)


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")


def _is_code(line: str) -> bool:
    return bool(line.strip()) and not _is_comment(line)


def _comment_under(lines: list[str], span: range, *, is_headed: bool) -> list[str]:
    """With more code right under it, a comment may as well head that."""
    following = lines[span[-1] : span[-1] + _COMMENT_REACH]
    if not any(map(_is_code, following)) and _RESULT.match("".join(following)):
        return list(filter(_is_comment, following))
    comment = list(takewhile(_is_comment, following))
    ends_paragraph = not any(map(_is_code, following[: len(comment) + 1]))
    return comment if comment and (ends_paragraph or (_RESULT.match(comment[0]) and not is_headed)) else []


def _comment_over(lines: list[str], span: range) -> list[str]:
    """Only in a paragraph that opens with a comment, and for the last line before the next one."""
    if any(map(_is_code, lines[span[-1] : span[-1] + 1])):
        return []
    before = reversed(lines[max(0, span[0] - 1 - _COMMENT_REACH) : span[0] - 1])
    paragraph = list(takewhile(str.strip, before))
    opening = [line for line in paragraph if not is_import(line)][-1:]
    if not any(map(_is_comment, opening)):
        return []
    return list(takewhile(_is_comment, dropwhile(_is_code, paragraph)))[::-1]


@dataclass
class _Entry:
    """What was typed at one prompt, and what came back."""

    typed: list[str]
    output: list[str]
    indent: int
    number: str  # IPython's

    def take(self, line: str) -> None:
        more = None if self.output else _CONTINUED.match(line)
        if more and (line.strip() != "..." or len(self.typed) > 1 or _is_open(self.typed)):
            self.typed.append(line[more.end() :])
        elif not self.output and line.strip() and _is_open(self.typed):
            self.typed.append(line[self.indent :])
        else:
            has_margin = line[: self.indent].isspace()
            self.output.append(_OUT.sub("", line[self.indent :] if has_margin else line))


def transcript_of(text: str) -> list[Statement]:
    """The inputs of a `>>>` or IPython session, each with the output under it."""
    entries: list[_Entry] = []
    for line in text.split("\n"):
        if prompt := PROMPT.match(line):
            number = _NUMBERED.match(line)
            indent = len(line) - len(line.lstrip())
            typed = _ARROW.sub("  # ", line[prompt.end() :], count=1)
            entries.append(_Entry([typed], [], indent, number[1] if number else ""))
        elif entries:
            entries[-1].take(line)
    recalled = set(re.findall(r"\b_(\d+)\b", text))
    found: list[Statement] = []
    for entry in entries[:STATEMENT_LIMIT]:
        statements = statements_of("\n".join(entry.typed))
        if not statements or _LEAVES.fullmatch(entry.typed[0].strip()):
            continue
        *before, last = statements
        output = "\n".join(entry.output).rstrip().strip("\n").replace("<BLANKLINE>", "")
        shown, comment = _without_remark(output)
        found += [*before, Statement(last.source, f"{last.comment}\n{comment}".strip(), shown)]
        if entry.number in recalled:  # IPython keeps the result of `In [7]` as `_7`
            found.append(Statement(f"_{entry.number} = _"))
    return found


def _is_open(typed: list[str]) -> bool:
    """Whether more of the statement must follow, though it was pasted without `...` prompts."""
    return (
        len(typed) < 40
        and mended("\n".join(typed)) is None
        and typed[-1].rstrip().endswith(tuple(",([{:\\}]'\""))
    )


def _without_remark(output: str) -> tuple[str, str]:
    """An output, and what the reporter wrote beside it."""
    if sentence := _SENTENCE.search(output):
        return output[: sentence.start()].rstrip(), output[sentence.start() :].lstrip("\n #")
    for found in list(re.finditer(r"(?:^|\s)(?:#|<-+|<=+|\u2190) ", output))[:5]:
        before = output[: found.start()].rstrip()
        is_outside_strings = before.count("'") % 2 == 0 and before.count('"') % 2 == 0
        if is_outside_strings and "Traceback" not in before and (before or phrases.WANTS.search(output)):
            return before, re.sub(r"(?m)^# ?", "", output[found.end() :])
    return output, ""
