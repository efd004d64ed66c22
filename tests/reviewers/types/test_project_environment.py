"""A project with an environment of its own, a plug-in, and itself installed as editable."""

import subprocess
import sys
import sysconfig
from dataclasses import replace
from pathlib import Path

import yaml

from fixer_bot.repo.change import Change
from fixer_bot.reviewers.types import Types
from fixer_bot.running.interpreter import find_interpreter

ORDER = "from pydantic import BaseModel\n\n\nclass Order(BaseModel):\n    size: int\n"
FILES = {
    ".gitignore": ".venv\n",
    "pyproject.toml": '[tool.mypy]\nplugins = ["pydantic.mypy"]\n',
    "src/shop/__init__.py": "",
    "src/shop/py.typed": "",
    "src/shop/order.py": ORDER,
}


def make_environment(project):
    """A real virtual environment, which borrows the packages of the one that runs the tests."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.root / ".venv"], check=True)
    (site,) = project.root.glob(".venv/lib/*/site-packages")
    (site / "shop.pth").write_text(f"{project.root / 'src'}\n")
    return site


def test_the_pydantic_plugin_judges_a_commit_through_pre_commit(project, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    (hook,) = yaml.safe_load((Path(__file__).parents[3] / ".pre-commit-hooks.yaml").read_text())
    config = {"repos": [{"repo": "local", "hooks": [hook | {"language": "system"}]}]}
    project.commit(FILES | {".pre-commit-config.yaml": yaml.safe_dump(config)})
    site = make_environment(project)
    ours = Path(sysconfig.get_path("purelib"))
    (site / "borrowed.pth").write_text(f"{ours}\n")
    for part in (ours / "mypy", *ours.glob("*__mypyc*")):
        (site / part.name).symlink_to(part)
    (site / "sitecustomize.py").write_text(
        f"open({str(tmp_path / 'ran')!r}, 'a').write(str(__import__('sys').orig_argv))\n"
    )
    subprocess.run(["pre-commit", "install"], cwd=project.root, check=True, capture_output=True)

    project.write({"src/shop/order.py": ORDER + "    note = ''\n"})
    done = subprocess.run(["git", "commit", "-am", "Note"], cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 1
    assert "types/pydantic-field" in done.stderr
    assert "mypy_program" in (tmp_path / "ran").read_text()
    project.commit({"src/shop/order.py": ORDER + "    note: str = ''\n"})


def test_an_editable_install_does_not_stand_in_for_a_deleted_module(project):
    files = {"src/shop/order.py": "SIZE = 1\n", "src/shop/till.py": "from shop.order import SIZE\n"}
    project.commit(FILES | files | {"pyproject.toml": ""})
    make_environment(project)
    context = replace(project.context(), python=find_interpreter(project.root))
    verdict = Types().review(
        Change.between(context.base, context.base.edited({"src/shop/order.py": None})), context
    )
    assert [(each.place, each.blocks) for each in verdict.findings] == [("src/shop/till.py:1", True)]
