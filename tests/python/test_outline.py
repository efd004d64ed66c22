import ast
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

import fixer_bot
from fixer_bot.locate.terms import count_terms
from fixer_bot.python import syntax
from fixer_bot.python.outline import bare_code, imported, outline, symbol_at

SOURCE = '''LIMITS = {
    "a": 1,
}

class Box:
    """Holds things.

def not_code():
    """

    @property
    def size(self):
        def inner(): pass
        return (
1)

try:
    async def load(): pass
except ImportError:
    pass
'''


def test_definitions_are_found_with_their_lines():
    assert outline(bare_code(SOURCE))[1:] == [
        ("LIMITS", "variable", 1, 1, 3),
        ("Box", "class", 5, 5, 15),
        ("Box.size", "function", 12, 11, 15),
        ("load", "function", 18, 18, 18),
    ]


def test_a_line_belongs_to_the_innermost_symbol():
    symbols = outline(bare_code(SOURCE))
    assert [symbol_at(symbols, line).name for line in (4, 8, 13, 999)] == ["", "Box", "Box.size", ""]


def test_it_agrees_with_pythons_parser_on_real_code():
    for file in Path(fixer_bot.__file__).parent.glob("*/*.py"):
        source = file.read_text("utf-8")
        found = {(each.name, each.start, each.end) for each in outline(bare_code(source))}
        for node in ast.parse(source).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                lines = syntax.lines_of(node)
                assert (node.name, lines[0], lines[-1]) in found, file


def test_an_unclosed_bracket_hides_no_later_definition():
    assert [each.name for each in outline("def a():\n    f(\n\ndef b():\n    print 1\n")] == ["", "a", "b"]


@given(
    st.lists(
        st.sampled_from(["def f(", ")", ":", "\n", "  ", '"', '"""', "'", "#", "\\", "class C", "@x", "x=1"])
    )
)
def test_any_text_keeps_its_lines_and_has_an_outline(pieces):
    source = "".join(pieces)
    code = bare_code(source)
    assert code.count("\n") == source.count("\n")
    assert all(1 <= each.start <= each.line <= each.end <= code.count("\n") + 1 for each in outline(code))


def test_imports_are_listed_in_full():
    code = "import a.b as c, d\nfrom . import e\nfrom ..f import (g,\n    h)\n"
    assert imported(code) == ["a.b", "d", ".e", "..f.g", "..f.h"]


def test_code_and_prose_meet_in_the_same_terms():
    assert count_terms("parseHeaders") == count_terms("parse_header") > count_terms("parsing the headers")
