import ast
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.fuzz import reports
from fixer_bot.errors import BadInput
from fixer_bot.issue.model import Frame, ReportedFinding
from fixer_bot.issue.reading import SIZE_LIMIT, parse_issue, read_issue
from fixer_bot.running.worker.matching import steady

BODY = "```python\n>>> price('caf\u00e9')\n7\n```\n\nIt should be 10.\n"
TEXT = f"# Wrong price\n\n{BODY}"


def read(tmp_path, data, name="issue.md"):
    (tmp_path / name).write_bytes(data)
    return read_issue(tmp_path / name)


@pytest.mark.parametrize(
    "data",
    [
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.encode("cp1252"),
        TEXT.replace(" ", "\xa0").replace("\n", " \n").encode(),
        json.dumps({"title": "Wrong price", "body": BODY.replace("\n", "\r\n")}).encode(),
    ],
    ids=["crlf and bom", "utf-16", "cp1252", "odd spaces", "json"],
)
def test_an_issue_reads_the_same_however_it_is_saved(tmp_path, data):
    issue = read(tmp_path, data)
    (example,) = issue.examples
    assert issue.title == "Wrong price"
    assert [(step.source, step.shown) for step in example.steps] == [("price('caf\u00e9')", "7")]
    assert [wish.value for wish in example.expectations] == ["10"]


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        (b" \n<!-- fill this in -->\n", "issue.md", "is empty"),
        (b"\x89PNG\0\0", "issue.md", "binary"),
        (b"a" * (SIZE_LIMIT + 1), "issue.md", "1 MB"),
        (b"{", "issue.json", "not valid JSON"),
        (b"[" * 100_000, "issue.json", "nested too deeply"),
        (b'{"name": "x"}', "issue.json", "`title` or a `body`"),
        (b"---\npaths: [a\n---\nText", "issue.md", "front matter"),
        (b"---\na: &a [*a]\n---\nText", "issue.md", "front matter"),
        (b'{"title": "a", "b": ' + b"[" * 101 + b"]" * 101 + b"}", "issue.json", "100 levels"),
    ],
    ids=range(9),
)
def test_bad_input_names_its_cause(tmp_path, data, name, cause):
    with pytest.raises(BadInput, match=cause):
        read(tmp_path, data, name)


def test_front_matter_supplies_paths_and_tests():
    issue = parse_issue("---\ntitle: cart: wrong\npaths:\n  - shop/\n  - *.md\ntest: t.py::test_a\n---\nText")
    assert (issue.title, issue.allowed_paths, issue.body) == ("cart: wrong", ("shop/", "*.md"), "Text")
    assert [example.target for example in issue.examples] == ["t.py::test_a"]


def test_front_matter_is_text_whatever_it_looks_like():
    issue = parse_issue("---\nnumber: '#12'\npaths: [1.10, no]\ntest: null\n---\nText")
    assert (issue.number, issue.allowed_paths, issue.examples) == (12, ("1.10", "no"), ())


@pytest.mark.parametrize("number", [12, 12.0, "12"])
def test_a_number_is_read_however_it_is_exported(tmp_path, number):
    assert read(tmp_path, json.dumps({"title": "Off", "number": number}).encode()).number == 12


def test_code_past_the_nesting_limit_is_no_example():
    assert parse_issue("Title\n\n```python\nf(" + "1 + " * 900 + "1)\n```").examples == ()


def understood(text):
    """What an issue comes to, but for the spacing of its code and words."""
    return [
        [(ast.dump(ast.parse(step.source)), steady(step.shown or "")) for step in example.steps]
        + [(wish.relation, steady(wish.value), wish.step) for wish in example.expectations]
        for example in parse_issue(text).examples
    ]


@pytest.mark.parametrize("ending", ["\r", "  \n", "\xa0\r\n"], ids=ascii)
def test_every_sample_report_reads_the_same_with_other_line_ends(ending):
    differing = [
        name for name, text in reports().items() if understood(text.replace("\n", ending)) != understood(text)
    ]
    assert differing == []


def test_a_forms_field_is_not_the_title():
    assert parse_issue("### Describe the bug\n\nTotals are off. Always.").title == "Totals are off."


def test_hidden_text_is_dropped_but_not_from_code():
    issue = parse_issue("Ti\u200btle\n\nSeen<!-- `f(1)` should be 2 -->\n\n```\nparse('<!-- kept -->')\n```")
    assert issue.text == "Title\n\nSeen\n\n```\nparse('<!-- kept -->')\n```"
    assert [example.source for example in issue.examples] == ["parse('<!-- kept -->')"]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("./a/b.py:3:8: F401 [*] `os` unused", ("lint", "F401", "a/b.py", 3, "`os` unused")),
        ("F401 [*] `os` unused\n --> a/b.py:3:8", ("lint", "F401", "a/b.py", 3, "`os` unused")),
        ("a\\b.py:\n  3:8 F401 `os` unused", ("lint", "F401", "a/b.py", 3, "`os` unused")),
        (
            'a/b.py:3: error: Bad "list[int]"  [arg-type]',
            ("types", "arg-type", "a/b.py", 3, 'Bad "list[int]"'),
        ),
        (
            "Secret Type: Secret Keyword\nLocation:    a/b.py:3",
            ("secrets", "", "a/b.py", 3, "Secret Keyword"),
        ),
        ("There is a hard-coded API key in `a/b.py`, line 3.", ("secrets", "", "a/b.py", 3, "")),
        ("ruff reports E711 in a/b.py", ("lint", "E711", "a/b.py", None, "")),
    ],
    ids=range(7),
)
def test_a_reported_finding_is_read(text, wanted):
    assert parse_issue(f"Title\n\n{text}\n").findings == (ReportedFinding(*wanted),)
    assert parse_issue(f"Title\n\n{text}\n".replace("\n", " \n")).findings == (ReportedFinding(*wanted),)


def test_a_reported_finding_is_told_from_its_neighbours():
    reported = ReportedFinding("lint", "F401", "/ci/a/b.py", 3, "`os` imported but unused")
    assert reported.describes("lint/F401", "a/b.py", "`os` imported but unused; remove it")
    assert not reported.describes("lint/F401", "a/b.py", "`re` imported but unused")
    assert not reported.describes("lint/F401", "c/b.py", "`os` imported but unused")


def test_frames_come_from_pythons_and_pytests_tracebacks():
    issue = parse_issue('Crash\n\n  File "/x/a.py", line 3, in f\nb.py:7: in g\n')
    assert issue.frames == (Frame("/x/a.py", 3, "f"), Frame("b.py", 7, "g"))


PIECES = [
    *("```", "```python", ">>> ", "... ", "\n", "\n\n", "    ", "# ", "<!--", "-->", "---", "$ python -c "),
    *("f(1)", "x = 2", "7", "Expected:", " should be ", " instead of ", "ValueError", "def test_a():"),
    *("Traceback (most recent call last):", *"`'\"()[|\\\0\ud800"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join))
def test_any_text_is_read_alike_with_either_line_ending(text):
    issue = parse_issue(f"Title\n\n{text}")
    assert parse_issue(f"Title\n\n{text}".replace("\n", "\r\n")) == issue
    for example in issue.examples:
        assert all(wish.step is None or wish.step < len(example.steps) for wish in example.expectations)


@pytest.mark.parametrize("header", ["Traceback (most recent call last):\n", ""])
def test_the_lines_of_a_traceback_that_lost_its_indent_are_no_example(header):
    frames = [
        'File "/usr/local/lib/site-packages/shop/views.py", line 47, in inner',
        "response = get_response(request)",
        'File "/usr/local/lib/site-packages/shop/auth.py", line 11, in get_user',
        "request._cached_user = auth.get_user(request)",
        'File "/usr/local/lib/site-packages/shop/auth.py", line 58, in key',
        "return the.model of the user as it is in the session",
        'File "/usr/local/lib/site-packages/shop/auth.py", line 60, in load',
        "data = store.load(request.session)",
        "KeyError: 'id'",
    ]
    assert parse_issue("Logging in crashes\n\nI get this.\n" + header + "\n".join(frames)).examples == ()
