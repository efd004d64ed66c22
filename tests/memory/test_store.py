import os
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from fixer_bot import events
from fixer_bot.commands.approve import undo
from fixer_bot.errors import BadInput, CannotFinish
from fixer_bot.memory import entries, runs, store
from fixer_bot.memory.entries import Entry
from fixer_bot.memory.migrations import MIGRATIONS
from fixer_bot.memory.runs import Run
from tests.memory.shop import CART, FIXED, UNDEFINED, Edits, command, fix, shop, store_of

VERSION_1 = Path(__file__).with_name("version-1.sql")


def sql(file, script):
    file.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(file)) as db:
        db.executescript(script)


def notices(heard):
    return [
        event.message for event in heard if isinstance(event, events.Notice) and "Warning" in event.message
    ]


def test_a_run_is_read_back_as_it_happened(project):
    result = fix(shop(project), UNDEFINED, FIXED)
    run = store_of(project).read(runs.find, result.run)
    assert (run.title, run.branch, run.generator) == ("The discount is added to the price", "main", "script")
    assert (run.outcome, run.stop_reason, run.cost, run.files) == (
        "fixed",
        "passed",
        result.cost,
        ("cart.py",),
    )
    assert run.head == project.git("rev-parse", "HEAD").strip()
    assert [(each.review, each.patch, each.score) for each in run.attempts] == [
        (each.review, each.patch, each.score) for each in result.attempts
    ]


@pytest.mark.parametrize(("edit", "dry_run"), [(FIXED, True), (UNDEFINED, False)])
def test_storing_a_run_that_writes_nothing_leaves_files_index_refs_and_objects_alone(project, edit, dry_run):
    before = shop(project).state()
    fix(project, edit, dry_run=dry_run)
    assert len(store_of(project).read(runs.recent)) == 1
    assert project.state() == before


def test_reading_makes_no_store(project):
    assert command(project, "runs").stdout == "No runs.\n"
    assert not (project.root / ".git/fixer-bot").exists()


def test_a_run_is_named_by_any_start_or_end_that_only_it_has(project):
    memory = store_of(project)
    for second, name in enumerate(["20260101-000000-aaa111", "20260102-000000-bbb111"]):
        memory.write(runs.save, Run(name, f"2026-01-01T00:00:0{second}.000Z", "", ""))
    found = [memory.read(runs.find, name).id[-6:] for name in ("AAA111", "20260102", "last")]
    assert found == ["aaa111", "bbb111", "bbb111"]
    for name, message in (("111", "fits 2 runs"), ("%", "no run"), ("", "no run"), ("\udcff", "no run")):
        with pytest.raises(BadInput, match=message):
            memory.read(runs.find, name)


def test_a_version_1_store_still_opens(project):
    """The dump is frozen: a change of layout is a new migration, never an edit to it."""
    memory = store_of(shop(project, {"cart.py": FIXED}))
    sql(memory.file, VERSION_1.read_text())

    run = memory.read(runs.find, "last")
    assert [attempt.blocked_by for attempt in run.attempts] == [["lint/F821"], []]
    assert {(verdict.proof, verdict.unchecked) for verdict in run.best.review.verdicts} == {((), ())}
    assert "Written to the working files" in command(project, "show", run.id).stdout
    assert [each.why for each in memory.read(entries.search, "rounding")] == ["The tax office does"]
    undo(memory, run.id)
    assert project.read("cart.py") == CART


def test_a_dry_run_that_version_1_called_fixed_is_migrated(project):
    memory = store_of(project)
    sql(memory.file, VERSION_1.read_text() + "DELETE FROM actions;")
    summary = memory.read(entries.get, memory.read(runs.find, "last").id)
    assert (summary.category, summary.why.partition(";")[0]) == ("dry_run", "dry_run after 2 attempts")


def test_the_first_migration_is_never_edited(tmp_path):
    def layout(script):
        with closing(sqlite3.connect(":memory:")) as db:
            db.executescript(script)
            return sorted(db.execute("SELECT name, sql FROM sqlite_master"))

    assert layout(";".join(MIGRATIONS[0])) == layout(VERSION_1.read_text())


def test_a_migration_runs_once_and_a_failed_one_changes_nothing(project, monkeypatch):
    memory = store_of(project)
    memory.write(entries.add, Entry("note", "person", "kept"))
    before, add = memory.file.read_bytes(), "ALTER TABLE runs ADD COLUMN mood TEXT"

    monkeypatch.setattr(store, "MIGRATIONS", (*MIGRATIONS, (add, "not sql")))
    with pytest.raises(CannotFinish):
        memory.read(runs.recent)
    assert memory.file.read_bytes() == before

    monkeypatch.setattr(store, "MIGRATIONS", (*MIGRATIONS, (add,)))
    for _ in range(2):
        assert [note.text for note in memory.read(entries.newest, "note")] == ["kept"]
    assert memory.read(lambda db: db.execute("SELECT mood FROM runs").fetchall()) == []


DAMAGE = {
    "garbage": lambda file: file.write_bytes(b"not a database" * 100),
    "cut short": lambda file: os.truncate(file, 5000),
    "pages zeroed": lambda file: file.write_bytes(
        file.read_bytes()[:16384].ljust(file.stat().st_size, b"\0")
    ),
    "table dropped": lambda file: sql(file, "DROP TABLE entries"),
    "bad value": lambda file: sql(file, "UPDATE entries SET tags = '['"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_store_is_set_aside_whole_with_a_warning(project, damage):
    warnings = []
    memory = store_of(project, warnings.append)
    memory.write(entries.add, Entry("note", "person", "first"))
    DAMAGE[damage](memory.file)
    damaged = memory.file.read_bytes()

    assert memory.read(entries.newest, "note") == []
    (aside,) = memory.file.parent.glob("*.damaged-*")
    assert aside.read_bytes() == damaged
    assert len(warnings) == 1 and str(aside) in warnings[0]


def test_a_mistaken_statement_is_not_taken_for_damage(project):
    memory = store_of(project)
    for _ in ("on a new store", "on one in use"):
        with pytest.raises(CannotFinish, match="no such table"):
            memory.write(lambda db: db.execute("SELECT * FROM mistake"))
        memory.write(entries.add, Entry("note", "person", "safe"))
    assert list(memory.file.parent.iterdir()) == [memory.file]


def test_damage_in_the_middle_of_a_run_stops_nothing_and_the_run_is_stored_whole(project):
    memory, heard = store_of(shop(project)), []

    def damaging(event):
        heard.append(event)
        if event == events.AttemptStarted(2):
            DAMAGE["garbage"](memory.file)

    result = fix(project, UNDEFINED, FIXED, on_event=damaging)
    assert result.written and len(memory.read(runs.find, result.run).attempts) == 2
    assert ["set aside" in notice for notice in notices(heard)] == [True]


def test_a_newer_store_is_left_untouched_and_nothing_is_written_that_could_not_be_undone(project):
    memory, heard = store_of(shop(project)), []
    sql(memory.file, "CREATE TABLE future (x); PRAGMA user_version = 99")
    before = memory.file.read_bytes()

    assert fix(project, FIXED, dry_run=True).outcome == "fixed"
    result = fix(project, FIXED, on_event=heard.append)
    assert (result.exit_code, project.read("cart.py")) == (3, CART)
    assert "could not be undone" in result.reason
    assert ["newer fixer-bot" in notice for notice in notices(heard)] == [True]
    with pytest.raises(CannotFinish, match="upgrade"):
        memory.write(entries.add, Entry("note", "person", "no"))
    assert memory.file.read_bytes() == before


def test_writers_side_by_side_lose_nothing_even_if_they_all_meet_a_damaged_store(project):
    memory = store_of(project)
    memory.file.parent.mkdir()
    DAMAGE["garbage"](memory.file)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: memory.write(entries.add, Entry("note", "person", f"note {n}")), range(40)))
    assert len(memory.read(entries.newest, "note")) == 40
    assert len(list(memory.file.parent.glob("*.damaged-*"))) == 1


def test_parallel_runs_are_all_stored(project):
    shop(project)
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda _: fix(project, generator=Edits((FIXED,)), dry_run=True), range(3)))
    assert {run.id for run in store_of(project).read(runs.recent)} == {result.run for result in results}


KILLED = """
import os, signal, sys, types
from pathlib import Path
from fixer_bot import events
from tests.memory.shop import *

def die(event):
    if event == events.AttemptStarted(2):
        store_of(project).write(lambda db: (
            db.execute("PRAGMA cache_size = 1"),
            db.execute("DELETE FROM runs"),
            db.execute("INSERT INTO blobs VALUES ('', zeroblob(1000000))"),
            os.kill(os.getpid(), signal.SIGKILL),
        ))

project = types.SimpleNamespace(root=Path(sys.argv[1]))
fix(project, UNDEFINED, FIXED, on_event=die)
"""


def test_a_kill_in_the_middle_of_a_transaction_loses_nothing_that_was_stored(project):
    child = subprocess.run([sys.executable, "-c", KILLED, shop(project).root], cwd=Path(__file__).parents[2])
    assert child.returncode == -signal.SIGKILL
    run = store_of(project).read(runs.find, "last")
    assert (run.status, [attempt.blocked_by for attempt in run.attempts]) == ("unfinished", [["lint/F821"]])
    assert "has not finished" in command(project, "show", "last").stdout
