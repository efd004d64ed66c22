import itertools
import os
import signal

import pytest

from fixer_bot.budget import Budget
from fixer_bot.errors import CannotFinish
from fixer_bot.repo import writer
from fixer_bot.repo.change import Change
from fixer_bot.repo.repository import open_repository
from fixer_bot.repo.tree import SYMLINK, Entry

BEFORE = {"run.sh": "echo 1\n", "old/name.py": "kept = True\n", "gone.py": "x = 1\n", "leaf": "a file\n"}
EDITS = {
    "run.sh": b"echo 2\n",
    "old/name.py": None,
    "new/name.py": b"kept = True\n",
    "gone.py": None,
    "leaf": None,
    "leaf/now_a_folder.py": b"y = 2\n",
}


def write(repo, change):
    with repo.writing(change):
        pass


@pytest.fixture
def planned(project):
    project.commit(BEFORE)
    (project.root / "run.sh").chmod(0o750)
    context = project.context()
    return context.repo, Change.between(context.base, context.base.edited(EDITS))


def test_edits_renames_and_deletions_are_written_with_modes_kept(project, planned):
    repo, change = planned
    write(repo, change)
    assert repo.working_bytes() == change.candidate
    assert (project.root / "run.sh").stat().st_mode & 0o777 == 0o750
    assert not (project.root / "old").exists()


@pytest.mark.parametrize("path", ["run.sh", "gone.py", "new/name.py"])
def test_a_file_that_the_user_edited_meanwhile_is_not_overwritten(project, planned, path):
    before = project.write({path: "mine\n"}).state()
    with pytest.raises(CannotFinish, match=f"{path} was edited during the run"):
        write(planned[0], planned[1])
    assert project.state() == before


def fail_on_call(monkeypatch, number, fault):
    real, calls = os.replace, iter(range(99))
    monkeypatch.setattr(os, "replace", lambda *args: fault() if next(calls) == number else real(*args))


@pytest.mark.parametrize("number", range(8))
def test_a_full_disk_at_any_step_leaves_everything_as_it_was(project, planned, monkeypatch, number):
    def full():
        raise OSError(28, "No space left on device")

    before = project.state()
    fail_on_call(monkeypatch, number, full)
    with pytest.raises(CannotFinish, match="No space left"):
        write(planned[0], planned[1])
    assert project.state() == before


def test_rolling_back_needs_no_room_on_the_disk(project, monkeypatch):
    context = project.commit({"a.py": "1\n", "b.py": "1\n"}).context()
    before, synced = project.state(), itertools.count()

    def full_after_the_first_file(descriptor):
        if next(synced) >= 4:  # the journal takes three
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_after_the_first_file)
    with pytest.raises(CannotFinish, match="nothing was written"):
        write(context.repo, Change.between(context.base, context.base.edited({"a.py": b"2", "b.py": b"2"})))
    assert project.state() == before


def test_a_rollback_that_fails_says_so_and_is_left_to_the_next_command(project, planned, monkeypatch):
    def denied(*args):
        raise OSError(13, "Permission denied")

    before = project.state()
    failure = pytest.raises(CannotFinish, match="could not be put back")
    with monkeypatch.context() as patch, failure, planned[0].writing(planned[1]):
        patch.setattr(os, "replace", denied)
        raise CannotFinish("the store is full")
    assert project.state() != before
    project.context()
    assert project.state() == before


def test_ctrl_c_is_too_late_from_the_write_until_the_repository_is_closed(project, request):
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, usual))
    with open_repository(project.commit(BEFORE).root) as repo:
        base = repo.working_bytes()
        write(repo, Change.between(base, base.edited(EDITS)))
        signal.raise_signal(signal.SIGINT)
    with pytest.raises(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)


def killed_while_writing(planned, monkeypatch, number):
    if (child := os.fork()) == 0:
        try:
            fail_on_call(monkeypatch, number, lambda: os._exit(9))
            write(planned[0], planned[1])
        finally:
            os._exit(0)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9


@pytest.mark.parametrize("number", range(8))
def test_a_write_killed_at_any_step_is_rolled_back_by_the_next_command(project, planned, monkeypatch, number):
    before = project.state()
    assert killed_while_writing(planned, monkeypatch, number)
    project.context()
    assert project.state() == before


def test_rolling_back_spares_what_the_user_has_written_since(project, planned, monkeypatch):
    assert killed_while_writing(planned, monkeypatch, 7)
    project.write({"gone.py": "mine\n"}).context()
    assert (project.read("gone.py"), project.read("leaf")) == ("mine\n", "a file\n")


@pytest.mark.parametrize("target", ["/etc", "../outside", ".git/config", "here/.."])
def test_a_symlink_that_leads_out_is_refused(project, target):
    (project.root / "here").symlink_to(".")
    context = project.context()
    objects = context.repo.objects
    candidate = objects.tree({**context.base, "link": Entry(SYMLINK, objects.add(target.encode()))})
    with pytest.raises(CannotFinish, match="leads out"):
        write(context.repo, Change.between(context.base, candidate))


def test_nothing_is_written_through_a_symlinked_folder(project, tmp_path):
    (tmp_path / "outside").mkdir()
    context = project.context()
    (project.root / "data").symlink_to(tmp_path / "outside")
    with pytest.raises(CannotFinish, match="beyond a symlink"):
        write(context.repo, Change.between(context.base, context.base.edited({"data/x": b""})))
    assert not list((tmp_path / "outside").iterdir())


def test_the_wait_for_another_writer_ends_with_the_time_limit(project, monkeypatch):
    monkeypatch.setattr(writer, "_GRACE", 0)
    context = project.commit({"a.py": "old\n"}).context()
    location = context.repo.location
    change = Change.between(context.base, context.base.edited({"a.py": b"new\n"}))
    with (
        writer.writing(location, change.to(context.base)),
        pytest.raises(CannotFinish, match="nothing was written"),
        writer.writing(location, change, budget=Budget(time_limit=0)),
    ):
        pass
    assert project.read("a.py") == "old\n"
