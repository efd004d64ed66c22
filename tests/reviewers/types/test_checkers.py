"""pyright, ty and pyrefly. A run needs the real program, so each is skipped where that isn't installed."""

import sys
from pathlib import Path

import pytest

from fixer_bot.reviewers import toolchain
from fixer_bot.reviewers.types import Types
from fixer_bot.reviewers.types.checkers import CHECKERS, Configured

BY_NAME = {checker.name: checker for checker in CHECKERS}
CONFIGS = {
    "pyright": {"pyrightconfig.json": '{"include": ["src"], "exclude": ["**/old"]}'},
    "ty": {"pyproject.toml": '[tool.ty.src]\ninclude = ["src"]\nexclude = ["**/old"]\n'},
    "pyrefly": {"pyrefly.toml": 'project_includes = ["src/**/*.py"]\nproject-excludes = ["**/old"]\n'},
}
FILES = {
    "src/shop/__init__.py": "",
    "src/shop/tax.py": "def rate(zone: int) -> int:\n    return zone\n\nOLD: int = 'wrong'\n",
    "src/shop/cart.py": "from shop.tax import rate\n\nTOTAL = rate(1)\n",
    "tools/report.py": "def show() -> None:\n    print(1)\n",
}


@pytest.mark.parametrize("name", CONFIGS)
def test_a_checker_looks_at_the_files_that_its_configuration_lists(project, name):
    base = project.write(CONFIGS[name]).context().base
    configured = Configured(BY_NAME[name], *CONFIGS[name])
    paths = ("src/a.py", "src/shop/a.py", "src/shop/old/a.py", "tests/a.py")
    assert [configured.looks_at(path, base) for path in paths] == [True, True, False, False]


@pytest.mark.parametrize("name", CONFIGS)
def test_only_its_new_errors_count_and_mypy_looks_for_likely_bugs_in_what_it_leaves_out(project, name):
    if not Path(sys.executable).with_name(name).exists():
        pytest.skip(f"{name} is not installed")
    edits = {
        "src/shop/tax.py": "\n" + FILES["src/shop/tax.py"].replace("zone: int", "zone: int, day: int"),
        "tools/report.py": "def show() -> None:\n    show(1)\n",
    }
    verdict = project.commit(FILES | CONFIGS[name]).review(Types(), edits)
    assert [(finding.place, finding.blocks) for finding in verdict.findings] == [
        ("tools/report.py:2", True),
        ("src/shop/cart.py:3", True),
    ]
    assert verdict.detail.startswith(f"mypy checked 1 file; {name} checked")


def test_tests_that_an_absent_checker_leaves_out_may_pass_stand_ins(project, monkeypatch):
    monkeypatch.setattr(toolchain, "program", lambda python, name: None)
    project.commit(FILES | CONFIGS["pyright"])
    typed = "def test_it() -> None:\n    rate('1')\n"
    test = f"from shop.tax import rate\n\n{typed}\ndef test_untyped():\n    rate('2')\n    rate()\n"
    spread = "from shop.tax import rate\n\ndef f() -> int:\n"
    spread += "    given = {'zone': 1.5}\n    return rate(**given)\n"
    edits = {"tests/test_tax.py": test, "src/shop/cart.py": spread + "\nTOTAL = rate('3')\n"}
    blocking = {finding.place for finding in project.review(Types(), edits).findings if finding.blocks}
    assert blocking == {"tests/test_tax.py:8", "src/shop/cart.py:7"}


def test_standing_in_for_an_absent_checker_mypy_blocks_only_what_is_plainly_wrong(project, monkeypatch):
    monkeypatch.setattr(toolchain, "program", lambda python, name: None)
    source = "def size(text: str | None) -> int:\n    return text.count('a')\n"
    source += "def name() -> int:\n    return 'x'\n"
    findings = (
        project.commit(FILES | CONFIGS["pyright"]).review(Types(), {"src/shop/new.py": source}).findings
    )
    assert [(found.rule, found.severity) for found in findings] == [
        ("types/union-attr", "warning"),
        ("types/return-value", "error"),
    ]
