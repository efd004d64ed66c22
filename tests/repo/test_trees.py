import subprocess

import pytest

from fixer_bot.errors import BadInput, CannotFinish
from fixer_bot.repo.change import Change, Hunk
from fixer_bot.repo.repository import open_repository
from fixer_bot.repo.tree import SUBMODULE, Entry, Tree

AWKWARD = ["-dash.py", "with space.py", "é/日本.py", 'quo"te.py', "back\\slash.py", "new\nline.py"]


def test_the_three_trees_differ_and_reading_them_changes_nothing(project):
    project.commit({"a.py": "head\n", ".gitignore": "*.log\n"}).write({"a.py": "staged\n"}).git("add", "a.py")
    project.write({"a.py": "working\n", "new.py": "", "x.log": "", "env/pyvenv.cfg": "", "env/lib/x.py": ""})
    before = project.state()
    with open_repository(project.root) as repo:
        trees = [repo.tree("HEAD"), repo.staged(), repo.working(), repo.working_bytes()]
        assert [tree.text("a.py") for tree in trees] == ["head\n", "staged\n", "working\n", "working\n"]
        assert list(trees[2]) == list(trees[3]) == [".gitignore", "a.py", "new.py"]
    assert project.state() == before


@pytest.mark.parametrize("setting", ["core.splitIndex=true", "index.version=4", "core.fileMode=false"])
def test_any_kind_of_index_is_read(project, setting):
    project.git("config", *setting.split("="))
    project.commit({"a.py": "1\n"}).write({"b.py": "2\n"}).git("add", "b.py")
    before = project.state()
    with open_repository(project.root) as repo:
        assert list(repo.staged()) == list(repo.working()) == ["a.py", "b.py"]
    assert project.state() == before


def test_a_repository_with_no_commit_has_an_empty_head(project):
    with open_repository(project.write({"a.py": ""}).root) as repo:
        assert (list(repo.tree("HEAD")), list(repo.working())) == ([], ["a.py"])


def test_working_bytes_are_raw_where_git_would_convert(project):
    project.git("config", "core.autocrlf", "true")
    with open_repository(project.commit({"a.py": b"x\r\n"}).root) as repo:
        assert (repo.working().read("a.py"), repo.working_bytes().read("a.py")) == (b"x\n", b"x\r\n")


def test_files_outside_a_sparse_checkout_are_still_in_the_project(project):
    project.commit({"in/a.py": "", "out/b.py": ""}).git("sparse-checkout", "set", "--sparse-index", "in")
    before = project.state()
    with open_repository(project.root) as repo:
        assert (
            list(repo.working_bytes())
            == list(repo.working())
            == list(repo.staged())
            == ["in/a.py", "out/b.py"]
        )
    assert project.state() == before


def test_a_sha256_repository_works(tmp_path):
    subprocess.run(["git", "init", "-q", "--object-format=sha256", tmp_path], check=True)
    (tmp_path / "a.py").write_text("x\n")
    with open_repository(tmp_path) as repo:
        assert Change.between(repo.tree("HEAD"), repo.working()).files[0].hunks == (Hunk(1, (), 1, ("x",)),)


def test_awkward_names_and_a_users_diff_settings_change_nothing(project):
    project.commit({name: f"{name!a}\nold\n" for name in AWKWARD} | {".gitattributes": "*.py -diff\n"})
    for setting in (
        "color.ui=always",
        "diff.noprefix=true",
        "diff.external=false",
        "diff.interHunkContext=9",
    ):
        project.git("config", "--global", *setting.split("="))
    project.write({name: f"{name!a}\nnew\x0cpage\n" for name in AWKWARD})
    with open_repository(project.root) as repo:
        change = Change.between(repo.tree("HEAD"), repo.working_bytes())
        assert {file.path: file.hunks for file in change.files} == dict.fromkeys(
            AWKWARD, (Hunk(2, ("old",), 2, ("new\x0cpage",)),)
        )
        assert change.base.patched(change.patch.encode()) == change.candidate


def test_a_chosen_hunk_is_undone_and_the_rest_stay(project):
    base = project.write({"a.py": b"1\r\n2\r\n3\r\n4\r\n"}).context().base
    change = Change.between(base, base.edited({"a.py": b"0\r\n1\r\n2\r\n4\r\n", "junk.py": b"x\n"}))
    tree = change.reverting(lambda file, hunk: file.path == "junk.py" or bool(hunk.removed))
    assert dict(tree.read_many(tree)) == {"a.py": b"0\r\n1\r\n2\r\n3\r\n4\r\n"}


def test_a_folder_that_is_no_repository_is_bad_input(tmp_path):
    with pytest.raises(BadInput, match="not in a git repository"), open_repository(tmp_path):
        pass


def test_a_git_that_is_too_old_is_refused(project, tmp_path, monkeypatch):
    (tmp_path / "git").write_text("#!/bin/sh\necho git version 2.30.2\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    with pytest.raises(CannotFinish, match=r"git 2\.30 is too old"), open_repository(project.root):
        pass


def test_a_cache_folder_that_cannot_be_made_is_named_with_the_way_out(project, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    with (
        pytest.raises(CannotFinish, match=r"(?s)file/fixer-bot.*XDG_CACHE_HOME"),
        open_repository(project.root),
    ):
        pass


def test_a_tree_that_is_worked_out_from_a_change_lists_what_git_lists(project):
    files = {"a.b": "1\n", "a/x.py": "2\n", "gone": "3\n", "moved.py": "4\n" * 9, "é": "5\n", "file": "6\n"}
    files[".gitmodules"] = '[submodule "lib"]\npath = lib\nurl = ./lib\nignore = all\n'
    base = project.commit(files).context().base
    edits = {"gone": None, "moved.py": None, "a-b.py": b"4\n" * 9, "file": None, "file/in": b"", "a.b": b"7"}
    candidate = base.objects.tree({**base.edited(edits), "lib": Entry(SUBMODULE, "1" * len(base.id))})
    for known, other in ((base, candidate), (candidate, base)):
        listed = list(Tree(base.objects, other.id).items())
        for is_the_base in (True, False):
            unlisted = Tree(base.objects, other.id)
            Change.between(*((unlisted, known) if is_the_base else (known, unlisted)))
            assert list(unlisted.items()) == listed


def test_a_file_that_is_only_announced_to_the_index_is_not_staged(project):
    project.commit({"a/__init__.py": "", "b.py": "1\n"}).write({"a/new.py": "2\n", "c.py": ""})
    project.git("add", "--intent-to-add", "a/new.py")
    project.git("add", "c.py")
    with open_repository(project.root) as repo:
        staged = repo.staged()
        assert list(staged.items()) == list(Tree(repo.objects, staged.id).items())
        assert list(staged) == ["a/__init__.py", "b.py", "c.py"]
