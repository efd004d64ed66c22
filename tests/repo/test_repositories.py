"""Repositories as they are: each is fixed on its example, and the fix is then reviewed as a commit."""

import random
import shutil
import subprocess
from pathlib import Path

import pytest

import fixer_bot
from fixer_bot.repo.repository import open_repository

CODE = "def half(number):\n    return number / 3\n"
ISSUE = "half() is wrong\n\n```python\nfrom maths import half\nassert half(4) == 2\n```\n"


class Replace:
    """A generator that replaces bytes in one file."""

    name = "replace"

    def __init__(self, path, old=b"/ 3", new=b"/ 2"):
        self.path, self.old, self.new = path, old, new

    def generate(self, context):
        file = context.directory / self.path
        file.write_bytes(file.read_bytes().replace(self.old, self.new))
        return fixer_bot.Draft("Halve")


@pytest.fixture(autouse=True)
def without_mypy(project):
    """It takes seconds, and sees the same scratch tree as ruff does."""
    project.write({".fixer-bot.toml": '[levels]\ntypes = "off"\n'})


def git(root, *args):
    command = ["git", "-c", "protocol.file.allow=always", *map(str, args)]
    return subprocess.run(command, cwd=root, check=True, capture_output=True, text=True).stdout


def is_fixed_and_reviewed(root, path="maths.py", issue=ISSUE, **options):
    (root.parent / "issue.md").write_text(issue)
    before = (root / path).read_bytes()
    result = fixer_bot.fix(root.parent / "issue.md", repo=root, generator=Replace(path), **options)
    assert (result.outcome, result.evidence) == ("fixed", "reproduced"), result
    assert (root / path).read_bytes() == before.replace(b"/ 3", b"/ 2")

    (root / path).write_bytes(before.replace(b"/ 3", b"/ two"))
    git(root, "add", "--", path)
    for staged in (True, False):
        found = fixer_bot.review(root, staged=staged, only="lint", **options).blocking
        assert [(each.rule, each.path) for each in found] == [("lint/F821", path)]
    return True


def test_no_commit_yet(project):
    assert is_fixed_and_reviewed(project.write({"maths.py": CODE}).root)


def test_a_shallow_clone_on_a_detached_head(project, tmp_path):
    project.commit({"maths.py": ""}).commit({"maths.py": CODE})
    git(tmp_path, "clone", "--depth=1", project.root.as_uri(), "clone")
    git(tmp_path / "clone", "checkout", "--detach")
    assert is_fixed_and_reviewed(tmp_path / "clone")


def test_a_linked_worktree_leaves_the_main_one_alone(project, tmp_path):
    project.commit({"maths.py": CODE}).git("worktree", "add", "-b", "other", str(tmp_path / "linked tree é"))
    assert is_fixed_and_reviewed(tmp_path / "linked tree é")
    assert project.git("status", "--porcelain") == ""


def test_a_sparse_checkout_runs_on_the_files_that_it_leaves_out(project):
    project.commit({"maths.py": f"import units\n{CODE}", "units/__init__.py": ""})
    project.git("sparse-checkout", "set", "docs")
    assert is_fixed_and_reviewed(project.root)
    assert not (project.root / "units").exists()


def test_a_sparse_clone_that_lacks_the_contents_of_other_files(project, tmp_path):
    project.commit({"maths.py": f"import units\n{CODE}", "units/__init__.py": "ONE = 1\n"})
    project.git("config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--filter=blob:none", "--sparse", project.root.as_uri(), "clone")
    packs = sorted((tmp_path / "clone/.git/objects/pack").iterdir())
    assert is_fixed_and_reviewed(tmp_path / "clone")
    assert sorted((tmp_path / "clone/.git/objects/pack").iterdir()) == packs


def with_submodule(project, tmp_path, files):
    project.commit(files)
    git(tmp_path, "init", "outer")
    git(tmp_path / "outer", "submodule", "add", project.root, "units")
    shutil.copy(project.root / ".fixer-bot.toml", tmp_path / "outer")
    return tmp_path / "outer"


def test_code_that_imports_from_a_submodule(project, tmp_path):
    outer = with_submodule(project, tmp_path, {"__init__.py": "ONE = 1\n"})
    (outer / "maths.py").write_text(f"from units import ONE\n\n\n{CODE[:-1]} * ONE\n")
    git(outer, "add", "-A")
    git(outer, "commit", "-m", "Add units")
    git(outer, "config", "submodule.recurse", "true")
    with open_repository(outer) as repo:
        assert repo.tree("HEAD").grep(["ONE"]) == ["maths.py"]
    assert is_fixed_and_reviewed(outer)


def test_inside_a_submodule(project, tmp_path):
    assert is_fixed_and_reviewed(with_submodule(project, tmp_path, {"maths.py": CODE}) / "units")


def test_autocrlf(project):
    project.git("config", "core.autocrlf", "true")
    assert is_fixed_and_reviewed(project.commit({"maths.py": CODE.replace("\n", "\r\n")}).root)


def test_a_filter_that_stores_pointers_in_place_of_data(project):
    project.git("config", "filter.store.clean", "sed s/content/pointer/")
    project.git("config", "filter.store.smudge", "sed s/pointer/content/")
    project.git("config", "filter.store.required", "true")
    code = f"assert open('table.dat').read() == 'content'\n{CODE}"
    project.commit({".gitattributes": "*.dat filter=store\n", "table.dat": "content", "maths.py": code})
    assert is_fixed_and_reviewed(project.root)


def test_a_latin_1_source(project):
    project.commit({"maths.py": f"# coding: latin-1\nNAME = 'moitié'\n{CODE}".encode("latin-1")})
    assert is_fixed_and_reviewed(project.root)


def test_awkward_names_symlinks_and_a_large_binary(project):
    (project.root / "alias.py").symlink_to("größe.py")
    (project.root / "dangling.py").symlink_to("nowhere")
    files = {"größe.py": CODE, "-x y.py": "import größe\n", "model.bin": random.Random(0).randbytes(2**22)}
    assert is_fixed_and_reviewed(project.commit(files).root, "größe.py", ISSUE.replace("maths", "größe"))


def test_a_file_whose_path_has_a_leading_dash_and_spaces(project):
    project.commit(
        {
            "-o dir/-x y.py": CODE,
            "maths.py": "import runpy\nhalf = runpy.run_path('-o dir/-x y.py')['half']\n",
        }
    )
    assert is_fixed_and_reviewed(project.root, "-o dir/-x y.py", f"The bug is in `-o dir/-x y.py`: {ISSUE}")


def test_a_users_configuration_that_changes_what_git_prints(project):
    project.commit({"maths.py": CODE, ".gitattributes": "*.py diff=loud\n"})
    settings = (
        "color.ui=always diff.noprefix=true diff.mnemonicPrefix=true diff.external=false diff.context=0 "
        "diff.relative=true diff.renames=copies diff.algorithm=patience diff.loud.textconv=false "
        "grep.lineNumber=true grep.column=true grep.patternType=perl log.showSignature=true core.abbrev=4 "
        "core.pager=false status.showUntrackedFiles=no apply.whitespace=error commit.gpgSign=true"
    )
    for setting in settings.split():
        project.git("config", "--global", *setting.split("="))
    assert is_fixed_and_reviewed(project.root)


@pytest.mark.parametrize(
    ("version", "code"),
    [
        ("3.8", ""),
        ("3.9", "NAMES: list[str] = []\n"),
        ("3.10", "match 1:\n    case _:\n        pass\n"),
        ("3.12", "type Pair[T] = tuple[T, T]\n"),
        ("3.13", "type Pair[T = int] = tuple[T, T]\n"),
    ],
)
def test_a_project_on_another_python(project, version, code):
    installed = [
        *Path.home().glob(f".pyenv/versions/{version}.*/bin/python"),
        shutil.which(f"python{version}"),
    ]
    if not installed[0]:
        pytest.skip(f"Python {version} is not installed")
    project.commit(
        {"maths.py": code + CODE, "pyproject.toml": f'[project]\nrequires-python = ">={version}"\n'}
    )
    assert is_fixed_and_reviewed(project.root, python=installed[0])
