import json
import subprocess
import sys
from dataclasses import replace
from importlib.metadata import version

import pytest

from fixer_bot.generators.tidy import tidy
from fixer_bot.repo.change import Change
from fixer_bot.reviewers.lint import Lint, autofixed, findings_in, ruff

CLEAN = "def total(prices):\n    return sum(prices)\n"
BROKEN = "def total(prices):\n    return sum(price)\n"
OTHER = "def count(prices):\n    found = len(prices)\n    found += 0\n    return found\n"
REPORT = "ruff says:\n\n    shop.py:1:8: F401 `os` imported but unused\n"


def found(project, before, after, **options):
    verdict = project.commit(before).review(Lint(), after, **options)
    return [(each.rule, each.severity, each.path, each.line) for each in verdict.findings]


def test_with_no_configuration_bugs_block_leftovers_warn_and_taste_is_silent(project):
    assert found(project, {"shop.py": CLEAN}, {"shop.py": "import os\nl = 1;\n" + BROKEN}) == [
        ("lint/F401", "warning", "shop.py", 1),
        ("lint/F821", "error", "shop.py", 4),
    ]


@pytest.mark.parametrize(
    "after",
    [
        {"shop.py": "RATE = 1\n\n" + BROKEN + OTHER},
        {"shop.py": OTHER + BROKEN},
        {"shop.py": BROKEN.replace("sum(price)", "sum(price) + 1") + OTHER},
        {"shop.py": OTHER, "totals.py": BROKEN},
        {"shop.py": None, "store.py": BROKEN + OTHER},
        {"shop.py": (BROKEN + OTHER).replace("\n", "\r\n")},
    ],
    ids=["shifted", "swapped", "edited", "moved-out", "renamed", "line-endings"],
)
def test_an_old_finding_stays_old(project, after):
    assert found(project, {"shop.py": BROKEN + OTHER}, after) == []


def test_a_second_copy_is_new_and_is_the_one_blamed(project):
    after = BROKEN.replace("total", "again") + OTHER + BROKEN
    assert found(project, {"shop.py": OTHER + BROKEN}, {"shop.py": after}) == [
        ("lint/F821", "error", "shop.py", 2)
    ]


def test_mending_one_fault_does_not_pay_for_another(project):
    after = CLEAN + OTHER.replace("return found", "return found + price")
    assert found(project, {"shop.py": BROKEN + OTHER}, {"shop.py": after}) == [
        ("lint/F821", "error", "shop.py", 6)
    ]


def test_a_removed_import_is_found_on_a_line_that_did_not_change(project):
    before = "import os\n\nHOME = os.getcwd()\n"
    assert found(project, {"a.py": before}, {"a.py": before[10:]}) == [("lint/F821", "error", "a.py", 2)]


def test_a_syntax_error_blocks_once(project):
    [(rule, severity, *_)] = found(project, {"shop.py": CLEAN}, {"shop.py": "def total(:\n    return (\n"})
    assert (rule, severity) == ("lint/invalid-syntax", "error")


def test_mending_a_syntax_error_does_not_make_the_rest_of_the_file_new(project):
    assert found(project, {"shop.py": BROKEN + "x = (\n"}, {"shop.py": BROKEN + "x = ()\n"}) == []


def test_an_unreadable_file_blocks_and_a_declared_encoding_is_read(project):
    declared = ("# coding: latin-1\nNAME = 'é'\n" + BROKEN).encode("latin-1")
    assert found(project, {}, {"a.py": b"NAME = '\xe9'\n", "b.py": declared}) == [
        ("lint/E902", "error", "a.py", 1),
        ("lint/F821", "error", "b.py", 4),
    ]


@pytest.mark.parametrize("before", [{}, {"ruff.toml": 'lint.select = ["F"]\n'}], ids=["plain", "configured"])
def test_a_script_is_known_by_its_first_line(project, before):
    python = ["/usr/bin/env python3", "/opt/bin/python3.12 -u", "/usr/bin/env -S uv run --script"]
    others = ["/opt/python/bin/sh", "/usr/bin/python2"]
    after = {f"bin/{number}": f"#!{line}\r\n{BROKEN}" for number, line in enumerate(python + others)}
    after["bin/template.in"] = after["bin/0"]
    assert found(project, before, after) == [("lint/F821", "error", f"bin/{n}", 3) for n in range(3)]


def notebook(*cells, indent=1):
    shown = {"output_type": "display_data", "metadata": {}, "data": {"application/json": {"source": "a"}}}
    blank = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": [shown]}
    cells = [blank | {"source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=indent)


@pytest.mark.parametrize("indent", [1, None])
def test_a_notebooks_new_finding_is_placed_in_the_file_and_in_its_cell(project, indent):
    project.commit({"a.ipynb": notebook(BROKEN, indent=indent)})
    after = notebook("%time 1\n", "RATE = 1\n" + BROKEN, "total([])\nprint(totl)", indent=indent)
    pointer = "version https://git-lfs.github.com/spec/v1\n"
    (finding,) = project.review(Lint(), {"a.ipynb": after, "large.ipynb": pointer}).findings
    assert (finding.rule, finding.blocks) == ("lint/F821", True)
    assert "print(totl)" in after.split("\n")[finding.line - 1]
    assert finding.message.endswith("(cell 3, line 2)")


def test_a_notebook_is_never_edited_as_if_it_were_a_module(project):
    context = project.commit({}).context()
    change = Change.between(context.base, context.base.edited({"a.ipynb": notebook("print(f'')\n").encode()}))
    assert [each.rule for each in Lint().review(change, context).findings] == ["lint/F541"]
    assert tidy(change, context) == change.candidate


def test_a_rule_with_no_code_goes_by_its_name(project):
    rule = "unnecessary-reversed-call-around-sorted"
    if subprocess.run(["ruff", "rule", rule], capture_output=True).returncode:
        pytest.skip("in this ruff every rule has a code")
    before = {"ruff.toml": f'preview = true\nlint.select = ["{rule}"]\n'}
    after = {"a.py": "reversed(sorted([]))\n" * 2}
    assert found(project, before, after) == [(f"lint/{rule}", "error", "a.py", line) for line in (1, 2)]


def test_a_default_code_that_ruff_lacks_is_left_out(project, monkeypatch):
    monkeypatch.setattr(ruff, "_default_codes", lambda: ("F821", "PLE9999"))
    assert found(project, {}, {"a.py": BROKEN}) == [("lint/F821", "error", "a.py", 2)]


def test_syntax_newer_than_the_project_supports_blocks(project):
    before = {"pyproject.toml": '[project]\nrequires-python = ">=3.9"\n'}
    after = {"a.py": "match 1:\n    case _:\n        pass\n"}
    after["test_a.py"] = after["a.py"]
    assert found(project, before, after) == [
        ("lint/invalid-syntax", "error", "a.py", 1),
        ("lint/invalid-syntax", "warning", "test_a.py", 1),
    ]


def test_each_package_follows_its_nearest_configuration(project):
    before = {
        "ruff.toml": 'extend-exclude = ["old"]\nlint.select = ["F401"]\n',
        "cli/pyproject.toml": '[tool.ruff.lint]\nselect = ["T201"]\n',
        "web/pyproject.toml": '[project]\nname = "web"\n',
    }
    after = dict.fromkeys(["cli/src/a.py", "old/a.py", "web/a.py"], "import os\nprint(1)\n")
    assert sorted(found(project, before, after)) == [
        ("lint/F401", "error", "web/a.py", 1),
        ("lint/T201", "error", "cli/src/a.py", 2),
    ]


@pytest.mark.parametrize(
    ("config", "codes"),
    [
        ("line-length = 99", ["F401", "F821"]),
        ('lint = {extend-select = ["T20"], ignore = ["F4", "T203"]}', ["T201", "F821"]),
    ],
)
def test_a_configuration_that_selects_nothing_does_not_get_this_ruffs_taste(project, config, codes):
    context = project.commit({"ruff.toml": config}).context()
    context = replace(context, python=replace(context.python, is_own=True))
    source = b"import os, pprint, typing\nA: typing.List[int] = dict()\nprint(b)\npprint.pprint(1)\n"
    findings = findings_in(context.base.edited({"a.py": source}), ["a.py"], context)
    assert [(each.rule, each.blocks) for each in findings] == [(f"lint/{code}", True) for code in codes]


def test_a_change_cannot_configure_its_own_review(project):
    after = {"ruff.toml": "lint.select = []\n", "pkg/ruff.toml": 'exclude = ["*"]\n', "pkg/a.py": BROKEN}
    assert found(project, {"ruff.toml": 'lint.select = ["F"]\n'}, after) == [
        ("lint/F821", "error", "pkg/a.py", 2)
    ]


def test_a_configuration_that_fixes_does_not_hide_a_finding(project):
    before = {"ruff.toml": 'fix = true\nfix-only = true\nlint.select = ["F"]\n'}
    assert found(project, before, {"a.py": "import os\n"}) == [("lint/F401", "error", "a.py", 1)]


def test_a_cache_folder_under_an_excluded_name_is_still_checked(project, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".git" / "node_modules"))
    before = {"ruff.toml": 'lint.select = ["F"]\n'}
    assert found(project, before, {"a.py": BROKEN}) == [("lint/F821", "error", "a.py", 2)]


@pytest.mark.parametrize(
    ("config", "said"),
    [('required-version = "==0.0.1"', "install that version"), ("select = [", "ruff.toml")],
)
def test_a_ruff_that_cannot_run_is_no_pass(project, config, said):
    verdict = project.commit({"ruff.toml": config}).review(Lint(), {"a.py": CLEAN})
    assert (verdict.status, [finding.rule for finding in verdict.findings]) == ("error", ["lint/cannot-run"])
    assert said in verdict.detail


def test_a_configuration_for_another_ruff_leaves_the_likely_bugs_to_check(project):
    context = project.commit({"ruff.toml": "show-source = true\n"}).context()
    context = replace(context, python=replace(context.python, is_own=True))
    change = Change.between(context.base, context.base.edited({"a.py": BROKEN.encode()}))
    verdict = Lint().review(change, context)
    assert [finding.rule for finding in verdict.findings] == ["lint/F821"]
    assert "unknown field `show-source`" in verdict.unchecked[0]


def test_style_blocks_only_where_the_projects_own_command_and_habits_hold_to_it(project):
    before = {
        "ruff.toml": 'lint.select = ["F", "T20"]\n',
        "Makefile": "lint:\n\truff check src\n",
        "src/old.py": "print(1)\n" * 10,
    }
    after = dict.fromkeys(["src/a.py", "tools/a.py"], "import os\nprint(b)\n")
    assert found(project, before, after) == [
        ("lint/F401", "error", "src/a.py", 1),
        ("lint/T201", "warning", "src/a.py", 2),
        ("lint/F821", "error", "src/a.py", 2),
        ("lint/F821", "error", "tools/a.py", 2),
    ]


def test_the_projects_own_ruff_is_used(project):
    project.commit({".gitignore": ".venv\n"})
    project.write({".venv/bin/ruff": "#!/bin/sh\necho the ruff of this project >&2; exit 2\n", "a.py": CLEAN})
    (project.root / ".venv/bin/ruff").chmod(0o755)
    (project.root / ".venv/bin/python").symlink_to(sys.executable)
    code, review = project.json("review", "--only", "lint")
    assert code == 3
    assert "the ruff of this project" in str(review)


def test_same_size_edits_within_a_second_each_get_their_own_verdict(project):
    context = project.commit({"shop.py": CLEAN}).context()
    trees = [
        context.base.edited({"shop.py": CLEAN.replace("(prices)\n", end).encode()})
        for end in ("(prices)\n", "(pricez)\n") * 2
    ]
    assert [len(findings_in(tree, ["shop.py"], context)) for tree in trees] == [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("after", "rules", "evidence"),
    [
        ({"shop.py": "import re\n" + CLEAN}, [], "finding"),
        ({"shop.py": "import os\n" + CLEAN}, ["lint/not-fixed"], "none"),
        ({"notes.txt": "Done.\n"}, ["lint/not-fixed"], "none"),
    ],
)
def test_the_finding_that_an_issue_reports_must_go(project, after, rules, evidence):
    verdict = project.commit({"shop.py": "import os\nimport re\n" + CLEAN}).review(Lint(), after, REPORT)
    assert ([each.rule for each in verdict.findings], verdict.evidence) == (rules, evidence)


def test_a_reported_finding_that_the_base_lacks_is_no_evidence(project):
    verdict = project.commit({"shop.py": CLEAN}).review(Lint(), {"shop.py": OTHER}, REPORT)
    assert (verdict.status, verdict.evidence) == ("passed", "none")


def test_a_reported_code_is_found_and_fixed_alone_though_it_is_not_selected(project):
    issue = "    a.py:2:5: C408 Unnecessary `dict()` call\n    a.py:1:1: W999 no such code\n"
    context = project.commit({"a.py": "import os\r\nA = dict()\r\n"}).context(issue)
    findings = findings_in(context.base, ["a.py"], context)
    assert [each.rule for each in findings] == ["lint/F401", "lint/C408"]
    assert autofixed(context.base, findings[1:], context).read("a.py") == b"import os\r\nA = {}\r\n"


def test_a_file_that_moves_with_its_exemption_is_judged_on_its_new_lines(project):
    config = 'lint.select = ["F"]\nlint.per-file-ignores."{}" = ["F401"]\n'
    before = {"ruff.toml": config.format("old.py"), "old.py": "import os\n" + CLEAN + OTHER}
    after = {"ruff.toml": config.format("new.py"), "old.py": None, "new.py": before["old.py"] + "import re\n"}
    assert found(project, before, after) == [("lint/F401", "error", "new.py", 8)]


@pytest.mark.parametrize(("turned_on", "severity"), [('"F", ', "warning"), ("", "error")])
def test_a_suppression_may_be_for_a_rule_that_the_change_turns_on(project, turned_on, severity):
    config = 'lint.select = [{}"RUF100"]\n'
    after = {"ruff.toml": config.format(turned_on), "shop.py": "import os  # noqa: F401\n"}
    findings = found(project, {"ruff.toml": config.format(""), "shop.py": "import os\n"}, after)
    assert findings == [("lint/RUF100", severity, "shop.py", 1)]


@pytest.mark.parametrize(("pinned", "is_this_ruff"), [(version("ruff"), True), ("0.1.5", False)])
def test_the_default_rules_are_not_those_of_a_ruff_that_the_project_does_not_pin(
    project, pinned, is_this_ruff
):
    hooks = (
        f"repos:\n  - repo: https://example.org/ruff-pre-commit\n    rev: v{pinned}\n    hooks: [id: ruff]\n"
    )
    context = project.commit({"ruff.toml": "", ".pre-commit-config.yaml": hooks}).context()
    context = replace(context, python=replace(context.python, is_own=False))
    tree = context.base.edited({"a.py": b"import typing\n\nA: typing.List[int] = []\n"})
    assert bool(findings_in(tree, ["a.py"], context)) == is_this_ruff
