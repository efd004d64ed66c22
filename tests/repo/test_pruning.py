import os

from filelock import FileLock

from fixer_bot.folders import cache_folder
from fixer_bot.repo.pruning import prune


def slot(repository, used):
    """A slot of one megabyte."""
    folder = cache_folder() / repository / "slot-0"
    (folder / "trees").mkdir(parents=True)
    (folder / "trees" / "file").write_bytes(os.urandom(2**20))
    os.utime(folder, (used, used))
    return folder


def test_the_slots_unused_longest_go_until_the_rest_fit():
    slots = [slot("a", 2000), slot("b", 1000), slot("c", 3000)]
    prune(3.5)
    assert [each.exists() for each in slots] == [True, True, True]
    prune(2.5)
    assert [each.exists() for each in slots] == [True, False, True]
    prune(1.5)
    assert [each.exists() for each in slots] == [False, False, True]


def test_a_run_in_progress_keeps_its_slot_and_its_objects(project):
    context = project.commit({"a.py": "x = 1\n"}).context()
    folder = context.workspace.checkout("draft", context.base.edited({"a.py": b"x = 2\n"}))
    prune(0.000001)
    assert (folder / "a.py").read_text() == context.draft().text("a.py") == "x = 2\n"


def test_what_a_killed_run_left_goes_whatever_the_size():
    killed, running = slot("killed", 1000), slot("running", 1000)
    for each in (killed, running):
        (each / "in-use").touch()
    objects = killed.parent / "private" / "run-x"
    objects.mkdir(parents=True)
    with FileLock(running.with_suffix(".lock")):
        prune(100)
    assert (killed.exists(), objects.exists(), running.exists()) == (False, False, True)


def test_a_slot_is_walked_again_only_after_use_and_some_time():
    folder = slot("a", 1000)
    prune(1.5)
    (folder / "trees" / "more").write_bytes(os.urandom(2**20))
    os.utime(folder.with_suffix(".size"), (2000, 2000))
    prune(1.5)
    assert folder.exists()
    os.utime(folder)
    prune(1.5)
    assert not folder.exists()
