import ast

import pytest

from fixer_bot.python.names import bound_anywhere, bound_in, last_name
from fixer_bot.python.newer_syntax import parse_newer
from fixer_bot.python.syntax import parse, unparsable


@pytest.mark.parametrize(
    ("newer", "older"),
    [
        ("def f[T: (int, 'a]'), *Ts = *tuple[int]](x: T): ...", "def f(x: T): ..."),
        ("class Box[\n    T,  # é\n](Base): ...", "class Box(Base): ..."),
        ("type Pair[T] = tuple[T, T]\ntype = 1\ntype[0] = 2", "Pair = tuple[T, T]\ntype = 1\ntype[0] = 2"),
        ("if x: type A = int; type B = str", "if x: A = int; B = str"),
        ("try: f()\nexcept A, b[1, 2], C,: pass", "try: f()\nexcept (A, b[1, 2], C): pass"),
        ('x = "a" f"é{row["id"]!r:>{width}}{{\\n" "b"', "x = f'aé{row[\"id\"]!r:>{width}}{{\\nb'"),
        ('f"{f"{a}"} {b = } {c:=5} {d != e}"', "f\"{f'{a}'} {b = } {c:=5} {d != e}\""),
        ('f"{\n    a  # "}\n}"', 'f"{a}"'),
        ('t"{a}" rt"\\{b}"', 'f"{a}" rf"\\{b}"'),
    ],
)
def test_newer_syntax_is_read_as_its_older_equal(newer, older):
    assert ast.dump(parse_newer(newer, ast.parse)) == ast.dump(ast.parse(older))


def test_every_node_keeps_its_place():
    source = 'type É[T] = int\ndef f[T](x): return t"""é\n{g("é", f"{h(x)}")}""", k(x)\n'
    calls = [node for node in ast.walk(parse(source)) if isinstance(node, ast.Call)]
    written = sorted(ast.get_source_segment(source, call) for call in calls)
    assert written == ['g("é", f"{h(x)}")', "h(x)", "k(x)"]


def test_a_backslash_in_a_field_can_be_printed():
    assert "strip(" in ast.unparse(parse('f"{x.strip("\\\\")}"'))


@pytest.mark.parametrize(
    "source",
    ["def f(:", 'f"{}"', 'f"{a"', 'f"a}"', "def f[T(x): ...", "print 1", "x = '\0'", "(" * 300, 'f"{' * 2000],
)
def test_what_no_python_takes_is_refused_with_a_reason(source):
    assert parse(source) is None
    assert unparsable("a.py", source).startswith("a.py can't be parsed (")


def test_bound_names_keep_to_their_scope():
    module = parse(
        "import a.b, c as d\nfrom e import *\nfor f in g:\n    h = [i for i in j]\n"
        "try: pass\nexcept K as l: (m := 1)\nn.o = 1\ndef p(q, *r):\n    s = lambda t: 1\n"
    )
    assert bound_in(module) == set("adfhlmp")
    assert bound_in(module.body[-1]) == set("qrs")
    assert bound_anywhere(module) == set("adfhilmpqrst")


@pytest.mark.parametrize(("code", "name"), [("c", "c"), ("a.b.c(1)", "c"), ("c()()", "c"), ("a[0]", "")])
def test_the_last_name_of_a_call(code, name):
    assert last_name(parse(code).body[0].value) == name
