import ast
import inspect
import textwrap
from unittest import mock

import pytest

from fixer_bot.generators.engine.edits import edits_at
from fixer_bot.generators.engine.edits.kinds import KINDS
from fixer_bot.generators.engine.edits.predicates import fillings
from fixer_bot.generators.engine.edits.site import Site
from fixer_bot.generators.engine.suspects.observed import Knowledge, Symptom, Trace
from fixer_bot.python.source import Source, spliced


def module(body):
    """The body in a function, with any import that it begins with above it."""
    first, _, rest = body.partition("\n")
    head, body = (f"{first}\n", rest) if first.startswith("import ") else ("", body)
    return f"{head}import re\n\ndef h(a, b, c):\n{textwrap.indent(body, '    ')}\n"


def edits_of(text, trace=None, **symptom):
    source = Source.of("m.py", text)
    known = Knowledge({"m.py": source}, trace or Trace(), Symptom(**symptom))
    return [edit for statement in source.statements for edit in edits_at(Site(source, statement, known))]


def results(text, kind, **given):
    with mock.patch.dict(KINDS, {kind: KINDS[kind]}, clear=True):
        edits = edits_of(text, **given)
    whole = [each for edit in edits for each in (fillings(edit) if edit.is_sketch else [edit])]
    return {spliced(text, edit.splices) for edit in whole}


@pytest.mark.parametrize(
    ("kind", "before", "after"),
    [(kind.name, *example) for kind in KINDS.values() for example in kind.examples],
)
def test_each_kind_makes_its_own_examples(kind, before, after):
    assert module(after) in results(module(before), kind, **KINDS[kind].given)


def test_every_kind_has_an_example():
    assert [kind.name for kind in KINDS.values() if not kind.examples] == []


def test_an_edit_keeps_comments_spacing_and_text_that_is_not_ascii():
    text = "def h(a):\n\treturn ( 'é☃' , a  # why <\n\t\t<  3 )  # kept\n"
    assert text.replace("<  3", "<=  3") in results(text, "comparison")


def test_new_blocks_are_indented_and_quoted_like_the_file():
    text = "def h(a):\n\tb = 'x'\n\treturn a[0] + b"
    guarded = "def h(a):\n\tb = 'x'\n\tif not a:\n\t\treturn ''\n\treturn a[0] + b"
    assert guarded in results(text, "early-exit")


@pytest.mark.parametrize(
    ("before", "kind", "after"),
    [
        ("return c * a[b]", "off-by-one", "return c * (a[b] + 1)"),
        ("return (a or b).x", "conversion", "return (a or b).lower().x"),
        ("return not a == b", "comparison", "return not a != b"),
        ("if a or b: f()", "add-clause", "if (a or b) and c: f()"),
        ("return a - (b - c)", "swap-operands", "return b - c - a"),
    ],
)
def test_brackets_are_added_where_the_meaning_needs_them(before, kind, after):
    assert module(after) in results(module(before), kind)


def test_values_seen_at_run_time_rule_out_edits_that_cannot_apply():
    text = module("return f(a)")
    trace = Trace(values={("m.py", 4): {"a": ["int"]}})
    found = results(text, "conversion", trace=trace)
    assert module("return f(abs(a))") in found
    assert module("return f(a.lower())") not in found


def test_no_condition_compares_with_a_value_from_the_issue():
    found = results(module("return f(a)"), "early-exit", code="h(4711, 'zebra', 0)", prose="`zebra` and 4711")
    assert found and not any("4711" in each or "zebra" in each for each in found)


def test_nearly_every_edit_of_real_code_is_valid_python():
    text = inspect.getsource(textwrap.TextWrapper._wrap_chunks)
    text = textwrap.dedent(text)
    edits = edits_of(text)[::20]

    def parses(edit):
        try:
            return bool(ast.parse(spliced(text, edit.splices)))
        except SyntaxError:
            return False

    assert len(edits) > 100
    assert sum(map(parses, edits)) > 0.97 * len(edits)


def test_words_that_are_compared_for_equality_are_not_put_in_order():
    found = results(module("return a == 'pre'"), "comparison")
    assert module("return a != 'pre'") in found
    assert not any("<" in text or ">" in text for text in found)
