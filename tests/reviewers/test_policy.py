import pytest
from hypothesis import given
from hypothesis import strategies as st

from fixer_bot.errors import BadInput
from fixer_bot.python import syntax
from fixer_bot.repo.change import Change
from fixer_bot.repo.tree import SYMLINK, Entry
from fixer_bot.reviewers.policy import Policy
from fixer_bot.reviewers.policy.files import read_rules
from fixer_bot.reviewers.policy.patterns import CodePattern

FILE = ".fixer-bot/rules/own.toml"
RULE = '[[rule]]\nid = "own"\n'


def places(project, demand, before, after):
    project.write({FILE: RULE + demand, **before})
    return [finding.place for finding in project.review(Policy(), after).findings]


@pytest.mark.parametrize(
    ("demand", "before", "after", "expected"),
    [
        ('protect = "db/"', {"db/a.sql": "a\n"}, {"db/a.sql": None, "b.sql": "a\n"}, ["db/a.sql"]),
        ('protect = "db/"\nexclude = "*.md"', {}, {"db/notes.md": "a\n"}, []),
        ('forbid-text = "TODO("', {"a": "TODO(\n"}, {"a": "TODO(\nb\nTODO(\n"}, ["a:3"]),
        ('forbid-text = "TODO"', {"a": "x\nTODO a\n"}, {"a": "x\n", "b": "y\n  TODO a\n"}, []),
        ('forbid-text = "TODO"', {"a": "TODO a\n"}, {"a": "TODO b\n"}, []),
        (
            "forbid-regex = 'a\\nb$'\npaths = 'src/'",
            {},
            {"src/x": "c\r\na\r\nb\r\n", "y": "a\nb"},
            ["src/x:2"],
        ),
        ('forbid-code = "print(...)"', {}, {"a.py": "# print(1)\n'print(2)'\nprint(3)\n"}, ["a.py:3"]),
        ('paths = "src/"\nrequire = "NEWS"', {}, {"src/a": "a\n"}, ["src/a:1"]),
        ('paths = "src/"\nrequire = "NEWS"', {}, {"src/a": "a\n", "NEWS": "b\n"}, []),
        ("max-files = 1", {}, {"a": "a\n", "b": "b\n"}, ["a"]),
        ("max-changed-lines = 2", {"a": "a\n"}, {"a": "b\n"}, []),
        ("max-changed-lines = 2", {"a": "a\n"}, {"a": "b\nc\n"}, ["a"]),
        ("max-file-lines = 1", {"a": "1\n2\n3\n"}, {"a": "1\n2\n", "b": "x\ny"}, ["b"]),
        ("max-file-bytes = 3", {}, {"a": b"\0\0\0\0"}, ["a"]),
    ],
)
def test_a_rule_blames_only_what_the_change_causes(project, demand, before, after, expected):
    assert places(project, demand, before, after) == expected


def test_rules_come_from_the_base(project):
    assert places(project, 'protect = "a"', {}, {FILE: None, "a": "1\n"}) == ["a:1"]


@pytest.mark.parametrize(
    ("action", "expected"),
    [("block", ("error", False)), ("warn", ("warning", False)), ("approve", ("warning", True))],
)
def test_an_action_sets_the_severity(project, action, expected):
    project.write({FILE: f'{RULE}protect = "a"\naction = "{action}"\nmessage = "Keep {{this}}"'})
    (finding,) = project.review(Policy(), {"a": "1\n"}).findings
    assert (finding.severity, finding.needs_approval) == expected
    assert (finding.rule, finding.message) == ("policy/own", "Keep {this} (a is protected)")


@pytest.mark.parametrize(
    ("pattern", "code", "matches"),
    [
        ("os.system(...)", "from os import system as run\nrun('x')", True),
        ("os.system(...)", "shop.system('x')", False),
        ("subprocess.$F(..., shell=True)", "subprocess.run(c, check=True, shell=True)", True),
        ("subprocess.$F(..., shell=True)", "from subprocess import run\nrun(c, shell=True)", True),
        ("subprocess.$F(..., shell=True)", "subprocess.run(c, shell=False)", False),
        ("datetime.now()", "from datetime import datetime\ndatetime.now()", True),
        ("datetime.now()", "datetime.now(tz=UTC)", False),
        ("os.system(...)", "import os as o\no.system(1)", True),
        ("$X == $X", "a.b == a.b", True),
        ("$X == $X", "a == b", False),
        ("import pdb", "from pdb import set_trace", True),
        ("import pdb", "import pdbx", False),
        ("subprocess.run(...)", "from .subprocess import run\nrun('ls')", False),
        ("shop.db.drop(...)", "from . import db\ndb.drop()", True),
        ("import shop.db", "from .db import drop", True),
        ("print(...)", "type Money = int\nprint(1)", True),
        ("assert ...", "assert x, 'why'", True),
        ("try: ...\nexcept: pass", "try:\n  a()\n  b()\nexcept:\n  pass", True),
    ],
)
def test_code_patterns(pattern, code, matches):
    assert any(CodePattern(pattern).matches(syntax.parse(code), "shop")) is matches


@pytest.mark.parametrize(
    ("second", "line", "said"),
    [
        ('id = "b"\nprotcet = "a"', 7, "did you mean 'protect'"),
        ('id = "b"\nforbid-regex = "("', 7, "not a regular expression"),
        ("id = 'b'\nforbid-regex = '(a+)+$'", 7, "forever"),
        ('id = "b"\n\nforbid-code = "print("', 8, "one Python expression"),
        ('id = "b"\nmax-files = "few"', 7, "whole number"),
        ('id = "b"\nprotect = "a"\naction = "blok"', 8, "did you mean 'block'"),
        ('id = "b"\nprotect = "a"\n[[rule.flag]]\npath = "a"', 8, "needs `path` with"),
        ('id = "b"', 5, "asks for nothing"),
        ('protect = "a"', 5, "no id"),
        ("id = b", 6, "not valid TOML"),
        ('id = "b"\nprotect = ["a",', 7, "not valid TOML"),
    ],
)
def test_a_bad_rule_names_its_line(second, line, said):
    with pytest.raises(BadInput) as error:
        list(read_rules(f'{RULE}protect = "a"\n\n[[rule]]\n{second}\n'.encode(), FILE))
    assert f"line {line}" in str(error.value)
    assert FILE in str(error.value)
    assert said in str(error.value)


def test_an_id_is_used_once(project):
    project.write({FILE: f'{RULE}protect = "a"\n' * 2})
    with pytest.raises(BadInput, match=r"line 4.*already used.*line 1"):
        project.review(Policy(), {"b": ""})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_rule_file_may_be_saved_any_way(encoding):
    source = '[[Rule]]\r\nID = "own"\r\nForbid_Text = "café"\r\nlevel = "WARN"\r\npaths = \'src\\shop\'\r\n'
    (rule,) = read_rules(source.encode(encoding), FILE)
    assert (rule.forbid_text, rule.action, rule.paths) == (("café",), "warn", ("src/shop",))


KEYS = ["id", "protect", "paths", "forbid-regex", "forbid-code", "max-files", "action", "flag", "rule", "x"]
VALUES = [
    '"a"',
    '""',
    "'('",
    "'!'",
    "'\\'",
    "-1",
    "true",
    "[]",
    '["a", 1]',
    "{a = 1}",
    "[{path = 1}]",
    "1979-05-27",
]
LINES = st.sampled_from(
    [*(f"{k} = {v}" for k in KEYS for v in VALUES), *["[[rule]]", "[[rule.flag]]", "[rule]"] * 9]
)


@given(st.sampled_from(["", RULE]), st.lists(LINES, max_size=5))
def test_any_rule_file_is_read_or_refused_by_line(start, lines):
    try:
        assert all(
            rule.id.startswith("policy/") for rule in read_rules((start + "\n".join(lines)).encode(), FILE)
        )
    except BadInput as error:
        assert "line " in str(error)


def test_a_generator_may_not_link_outside(project):
    context = project.context()
    link = context.base.objects.tree({"out": Entry(SYMLINK, context.base.objects.add(b"../elsewhere"))})
    (finding,) = Policy().review(Change.between(context.base, link), context).findings
    assert (finding.rule, finding.blocks) == ("policy/unsafe-path", True)


@pytest.mark.parametrize("run", [False, True])
def test_a_check_runs_the_script_of_the_base_on_the_candidate(project, run):
    settings = 'checks = [{ name = "no todo", run = "sh check.sh" }]'
    project.write({".fixer-bot.toml": settings, "check.sh": "! grep -Hn TODO a.txt\n", "a.txt": "a\n"})
    files = {"a.txt": "a\nTODO\n", "check.sh": "true\n", ".fixer-bot.toml": ""}
    (finding,) = project.review(Policy(), files, run=run).findings
    assert (finding.rule, finding.place, finding.blocks) == ("policy/no-todo", "a.txt:2", True)


@pytest.mark.parametrize(
    "settings",
    ['checks = "no-such-checker"', 'checks = "kill -SEGV $$"', 'checks = "sleep 30"\ncheck-timeout = 0.1'],
)
def test_a_check_that_cannot_run_is_no_pass(project, settings):
    project.write({".fixer-bot.toml": settings})
    assert project.review(Policy(), {"a": "1"}).status == "error"


def test_a_check_runs_only_for_its_paths(project):
    project.write({".fixer-bot.toml": 'checks = [{ run = "no-such-checker", paths = "db/" }]'})
    assert project.review(Policy(), {"a": "1"}).status == "passed"


def test_a_regular_expression_that_does_not_end_is_stopped_and_named(project):
    rules = f"{RULE}forbid-regex = '(.|\\s)*?%s'\n[[rule]]\nid = 'other'\nprotect = 'a'"
    project.write({".fixer-bot.toml": "check-timeout = 0.3", FILE: rules})
    verdict = project.review(Policy(), {"a": " " * 100})
    assert (verdict.ran, [finding.rule for finding in verdict.findings]) == ("error", ["policy/other"])
    assert "`(.|\\s)*?%s` did not end" in verdict.detail


def test_code_that_cannot_be_parsed_is_no_pass(project):
    project.write({FILE: f'{RULE}forbid-code = "print(...)"'})
    assert project.review(Policy(), {"a.py": "print(1)\ndef (\n"}).status == "error"
