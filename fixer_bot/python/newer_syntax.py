"""Syntax up to Python 3.14, for a fixer-bot that runs on an older Python.

Each new form is overwritten by an old one of the same size, so every node keeps its line and column. What
the old form loses is put back once the text has been parsed:

    written                     parsed as                   becomes
    def first[T](items):        def first   (items):        a function with no type parameters
    type Pair[T] = list[T]      _            = list[T]      an assignment to `Pair`
    except OSError, KeyError:   except OSError| KeyError:   a handler of a tuple
    f"{row["id"]}", t"{row}"    "            ", "      "    an f-string, its fields parsed one by one

All text here has one character for each byte of UTF-8, because the tree counts columns in bytes.
"""

import ast
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

Parser = Callable[[str], ast.Module]

_NAME = r"[\w\x80-\xff]+"
_OPENING = r"""(?P<prefix>(?<![\w\x80-\xff])(?i:[ftb]r?|r[ftb]?|u))?(?P<quote>\"\"\"|'''|["'])"""
_STRING_OR_COMMENT = re.compile(rf"#[^\r\n]*|{_OPENING}", re.ASCII)
_IN_FIELD = re.compile(rf"#[^\r\n]*|{_OPENING}|!=|[][(){{}}!:]", re.ASCII)
_GAP = r"(?:[ \t\f]|\\\r?\n)"
_GENERIC = re.compile(rf"\b(?:def|class){_GAP}+{_NAME}{_GAP}*(?=\[)", re.ASCII)
_ALIAS = re.compile(rf"(?:^|[;:])[ \t\f]*(type{_GAP}+({_NAME}){_GAP}*)(?=[\[=])", re.ASCII | re.MULTILINE)
_HANDLER = re.compile(r"^[ \t\f]*except\b", re.MULTILINE)


class _Field(NamedTuple):
    """`{expression=!conversion:format}`; `start` to `end` is the expression."""

    start: int
    end: int
    label: str
    conversion: int
    format: "list[str | _Field] | None"


@dataclass(frozen=True)
class _String:
    start: int
    end: int
    prefix: str
    parts: list[str | _Field]

    @property
    def has_fields(self) -> bool:
        return "f" in self.prefix or "t" in self.prefix


def parse_newer(source: str, parse: Parser) -> ast.Module:
    """Raises SyntaxError where no Python up to 3.14 takes the source."""
    return _Lowering(source.encode().decode("latin-1"), parse).module()


def _decoded(text: str) -> str:
    return text.encode("latin-1").decode()


def _blank(text: str) -> str:
    """Spaces, with a backslash before each line break, which moves no column."""
    return re.sub(r"\r\n?|\n", r"\\\g<0>", re.sub(r"[^\r\n]", " ", text))


class _Lowering:
    def __init__(self, text: str, parse: Parser) -> None:
        self._text, self._parse = text, parse
        self._line_starts = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", text))]
        self._strings: list[_String] = []
        self._edits: list[tuple[int, int, str]] = []
        self._aliases: dict[int, re.Match[str]] = {}  # by the offset of the statement
        self._bare_tuples: set[int] = set()  # the lines of handlers that have no brackets

    def module(self) -> ast.Module:
        code = self._without_strings()
        self._lower_generics(code)
        self._lower_aliases(code)
        self._lower_handlers(code)
        pieces, done = [], 0
        for start, end, replacement in sorted(self._edits):
            if start >= done:  # else it is a string among type parameters, which are gone
                pieces += [self._text[done:start], replacement]
                done = end
        module = self._parse(_decoded("".join(pieces) + self._text[done:]))
        self._restore(module)
        return module

    def _without_strings(self) -> str:
        """The text with comments blanked and strings crossed out, so that patterns meet only code."""
        pieces, done = [], 0
        while found := _STRING_OR_COMMENT.search(self._text, done):
            pieces.append(self._text[done : found.start()])
            if not found["quote"]:
                done = found.end()
                pieces.append(" " * len(found[0]))
                continue
            string = _read_string(self._text, found)
            done = string.end
            pieces.append("?" * (string.end - string.start))
            self._strings.append(string)
            if string.has_fields:
                inside = _blank(self._text[string.start + 1 : string.end - 1])
                self._edits.append((string.start, string.end, f'"{inside}"'))
        return "".join(pieces) + self._text[done:]

    def _lower_generics(self, code: str) -> None:
        for found in _GENERIC.finditer(code):
            start, end = found.end(), _after_brackets(code, found.end())
            self._edits.append((start, end, _blank(self._text[start:end])))

    def _lower_aliases(self, code: str) -> None:
        for found in _ALIAS.finditer(code):
            start, end = found.span(1)
            if code[end] == "[":
                end = _after_brackets(code, end)
            if re.compile(rf"{_GAP}*=(?!=)").match(code, end):
                self._aliases[start] = found
                self._edits.append((start, end, "_" + _blank(self._text[start + 1 : end])))

    def _lower_handlers(self, code: str) -> None:
        for found in _HANDLER.finditer(code):
            marks = re.compile(r"[\[({,:]|\bas\b")
            at, commas = found.end(), []
            while (mark := marks.search(code, at)) and mark[0] not in (":", "as"):
                commas += [mark.start()] if mark[0] == "," else []
                at = mark.end() if mark[0] == "," else _after_brackets(code, mark.start())
            if commas and mark and mark[0] == ":":
                self._bare_tuples.add(self._position(found.end())[0])
                for comma in commas:
                    is_last = not code[comma + 1 : mark.start()].strip()
                    self._edits.append((comma, comma + 1, " " if is_last else "|"))

    def _position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1]

    def _span(self, node: ast.expr | ast.stmt) -> tuple[int, int]:
        end_line, end_column = node.end_lineno or node.lineno, node.end_col_offset or 0
        return self._line_starts[node.lineno - 1] + node.col_offset, self._line_starts[
            end_line - 1
        ] + end_column

    def _restore(self, module: ast.Module) -> None:
        for node in ast.walk(module):
            if isinstance(node, ast.Assign) and (alias := self._aliases.get(self._span(node)[0])):
                name = ast.Name(_decoded(alias[2]), ast.Store())
                name.lineno, name.col_offset = self._position(alias.start(2))
                name.end_lineno, name.end_col_offset = self._position(alias.end(2))
                node.targets = [name]
            if isinstance(node, ast.ExceptHandler) and node.type and node.lineno in self._bare_tuples:
                node.type = ast.copy_location(ast.Tuple(_operands(node.type), ast.Load()), node.type)
        _Strings(self._joined).visit(module)
        ast.fix_missing_locations(module)

    def _joined(self, node: ast.Constant) -> ast.expr:
        """A run of adjacent strings as one f-string, if any of them has fields."""
        start, end = self._span(node)
        first = bisect_right(self._strings, start, key=lambda string: string.end)
        last = bisect_right(self._strings, end, key=lambda string: string.end)
        run = self._strings[first:last]
        if not any(string.has_fields for string in run):
            return node
        values = [value for string in run for value in self._values(string.parts, string.prefix)]
        return ast.copy_location(_printable(_merged(values)), node)

    def _values(self, parts: list[str | _Field], prefix: str) -> Iterator[ast.expr]:
        for part in parts:
            if isinstance(part, str):
                yield ast.Constant(self._unescaped(part, is_raw="r" in prefix))
                continue
            yield ast.Constant(_decoded(part.label))
            format = None if part.format is None else _merged(list(self._values(part.format, prefix)))
            yield ast.FormattedValue(self._expression(part), part.conversion, format)

    def _unescaped(self, written: str, *, is_raw: bool) -> str:
        if is_raw or "\\" not in written:
            return _decoded(written)
        quoted = re.sub(r'(?s)(\\.)|"', lambda found: found[1] or '\\"', written + " ")
        (statement,) = self._parse(_decoded(f'"""{quoted}"""')).body
        assert isinstance(statement, ast.Expr)
        return str(ast.literal_eval(statement.value))[:-1]

    def _expression(self, field: _Field) -> ast.expr:
        line, column = self._position(field.start)
        code = self._text[field.start : field.end]
        if not code.strip():
            raise SyntaxError("an f-string has an empty field")
        # The bracket stands where the field's brace did.
        bracketed = "(" + " " * (column - 1) + code + ")"
        (statement,) = _Lowering(bracketed, self._parse).module().body
        assert isinstance(statement, ast.Expr)
        return ast.increment_lineno(statement.value, line - 1)


class _Strings(ast.NodeTransformer):
    def __init__(self, restored: Callable[[ast.Constant], ast.expr]) -> None:
        self._restored = restored

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        return self._restored(node) if isinstance(node.value, str) else node


def _operands(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        return [*_operands(node.left), node.right]
    return [node]


def _merged(values: list[ast.expr]) -> ast.JoinedStr:
    """With neighbouring texts made one, and empty ones left out, as Python's parser has them."""
    merged: list[ast.expr] = []
    for value in values:
        match merged[-1:], value:
            case _, ast.Constant(""):
                pass
            case [ast.Constant(str(before))], ast.Constant(str(after)):
                merged[-1] = ast.Constant(before + after)
            case _:
                merged.append(value)
    return ast.JoinedStr(merged)


def _printable(joined: ast.JoinedStr) -> ast.expr:
    """Python 3.11 can't unparse a field that needs a backslash, so that string becomes a call of `format`."""
    try:
        ast.unparse(joined)
    except ValueError:
        template = "".join(
            str(part.value) if isinstance(part, ast.Constant) else "{}" for part in joined.values
        )
        fields = [part.value for part in joined.values if isinstance(part, ast.FormattedValue)]
        return ast.Call(ast.Attribute(ast.Constant(template), "format", ast.Load()), fields, [])
    return joined


def _after_brackets(code: str, opening: int) -> int:
    depth = 0
    for mark in re.compile(r"[][(){}]").finditer(code, opening):
        depth += 1 if mark[0] in "[({" else -1
        if depth == 0:
            return mark.end()
    raise SyntaxError("a bracket is never closed")


def _read_string(text: str, opening: re.Match[str]) -> _String:
    prefix, quote = (opening["prefix"] or "").lower(), opening["quote"]
    if "f" in prefix or "t" in prefix:
        parts, end = _read_parts(text, opening.end(), quote, is_raw="r" in prefix)
        return _String(opening.start(), end, prefix, parts)
    rest = re.compile(rf"(?s)((?:\\.|[^\\])*?){quote}").match(text, opening.end())
    if rest is None:
        raise SyntaxError("a string is never closed")
    return _String(opening.start(), rest.end(), prefix, [rest[1]])


def _read_parts(text: str, at: int, closing: str, *, is_raw: bool) -> tuple[list[str | _Field], int]:
    """The texts and fields of an f-string, or of a field's format, and the offset after `closing`."""
    named_escape = "" if is_raw else r"\\N\{[^}]*\}|"
    doubled = "" if closing == "}" else r"\{\{|\}\}|"
    marks = re.compile(rf"(?s){named_escape}\\\r\n|\\[^{{}}]|{doubled}{re.escape(closing)}|[{{}}\n]")
    parts: list[str | _Field] = []
    literal = ""
    while mark := marks.search(text, at):
        literal += text[at : mark.start()]
        at = mark.end()
        if mark[0] == closing:
            return [*parts, literal], at
        if mark[0] == "}" or (mark[0] == "\n" and closing in ("'", '"')):
            break
        if mark[0] == "{":
            field, at = _read_field(text, at, is_raw=is_raw)
            parts += [literal, field]
            literal = ""
        else:
            literal += mark[0][0] if mark[0] in ("{{", "}}") else mark[0]
    raise SyntaxError("an f-string is never closed")


def _read_field(text: str, start: int, *, is_raw: bool) -> tuple[_Field, int]:
    """The field whose expression begins at `start`, and the offset after its closing brace."""
    end = _expression_end(text, start)
    ending = re.compile(r"(?:!([rsa])\s*)?([:}])").match(text, end)
    if ending is None:
        raise SyntaxError("an f-string has an unknown conversion")
    format, after = None, ending.end()
    if ending[2] == ":":
        format, after = _read_parts(text, after, "}", is_raw=is_raw)
    conversion, label = ending[1], ""
    if equals := re.compile(r"=\s*\Z").search(text, start, end):  # `{x=}` prints its own code first
        label, end = text[start:end], equals.start()
        conversion = conversion or ("r" if format is None else None)
    return _Field(start, end, label, ord(conversion) if conversion else -1, format), after


def _expression_end(text: str, at: int) -> int:
    depth = 0
    while mark := _IN_FIELD.search(text, at):
        if depth == 0 and mark[0] in ("}", "!", ":"):
            return mark.start()
        at = _read_string(text, mark).end if mark["quote"] else mark.end()
        depth += (mark[0] in ("[", "(", "{")) - (mark[0] in ("]", ")", "}"))
    raise SyntaxError("an f-string's field is never closed")
