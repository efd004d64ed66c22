"""What 0.1.0 stored opens whole through the installed command. See stored/README.md."""

import json
import shutil

import pytest

from tests.release.sample import BUGGY, FIXED, GOODBYE, HELLO, STORED

HELD = "20261226-111459-ed0e00"
WRITTEN = "20261226-111507-c7caec"
EXPORT = STORED / "memory.jsonl"


def entries_in(text):
    return [json.loads(line) for line in text.splitlines()]


def assert_holds_every_entry(project):
    found = entries_in(project.run("memory", "export").stdout)
    stored = entries_in(EXPORT.read_text())
    assert len(found) == len(stored) == 5
    for old, new in zip(stored, found, strict=True):
        del old["schema"]
        assert old.items() <= new.items()


@pytest.fixture
def stored(sample):
    folder = sample.root / ".git/fixer-bot"
    folder.mkdir()
    shutil.copy(STORED / "memory.sqlite3", folder)
    return sample


def test_runs_lists_both(stored):
    code, document = stored.json("runs")
    runs = [(each["run"], each["title"], each["status"], each["files"]) for each in document["runs"]]
    assert code == 0
    assert runs == [
        (WRITTEN, "greet says goodbye", "fixed", ["words.py"]),
        (HELD, "add subtracts", "held", ["calc.py"]),
    ]


def test_show_has_the_attempts_findings_and_timeline(stored):
    code, run = stored.json("show", WRITTEN)
    first, second = run["attempts"]
    assert (code, run["evidence"], run["cost"]["seconds"]) == (0, "reproduced", 3.22)
    assert "assert greet() == 'Hello'" in run["issue"]["body"]
    assert [each["rule"] for each in first["findings"]] == ["tests/example-fails"]
    assert '+    return "Hi"\n' in first["patch"]
    assert '+    return "Hello"\n' in run["patch"]
    assert (second["score"], len(second["reviewers"])) == (1.0, 8)
    assert [each["action"] for each in run["actions"]] == ["written"]
    assert {1, 2} <= {span["attempt"] for span in run["spans"]}


def test_the_held_run_is_approved_as_it_was_reviewed(stored):
    code, run = stored.json("approve", HELD)
    assert (code, run["status"], run["recheck"]) == (0, "approved", None)
    assert stored.read("calc.py") == FIXED


def test_the_held_run_is_reviewed_again_on_files_that_moved(stored):
    stored.write({"words.py": HELLO})
    code, run = stored.json("approve", HELD)
    assert (code, run["status"]) == (0, "approved")
    assert stored.json("show", run["recheck"])[1]["evidence"] == "reproduced"
    assert stored.read("calc.py") == FIXED


def test_the_written_run_is_undone(stored):
    stored.write({"words.py": HELLO})
    code, run = stored.json("undo", WRITTEN)
    assert (code, run["status"]) == (0, "undone")
    assert stored.read("words.py") == GOODBYE


def test_retro_counts_the_runs(stored):
    code, retro = stored.json("retro", "--since", "all")
    assert (code, retro["runs"], retro["fixes"], retro["revisions_per_fix"]) == (0, 2, 2, 0.5)
    assert [(each["rule"], each["attempts"]) for each in retro["rules"]] == [("tests/example-fails", 1)]


def test_the_stores_entries_are_whole_and_searchable(stored):
    assert_holds_every_entry(stored)
    _, found = stored.json("memory", "search", "price")
    assert [each["text"] for each in found["results"]] == ["Prices are Decimal, never float"]


def test_the_export_is_imported_whole(sample):
    code, imported = sample.json("memory", "import", EXPORT)
    assert (code, imported["added"]) == (0, 5)
    assert_holds_every_entry(sample)


def test_the_folder_becomes_a_pull_request(sample, forge, stored_folder):
    code, proposal = sample.json("propose", stored_folder, "--issue", 7, *forge.flags)
    assert (code, proposal["action"], proposal["branch"]) == (0, "opened", "fixer-bot/issue-7")
    assert forge.git("show", "fixer-bot/issue-7:calc.py") == FIXED.strip()
    (pull,) = forge.pulls.values()
    assert "add subtracts" in pull["title"]
    assert "change an arithmetic operator" in pull["body"]
    assert "ruff checked 1 file" in pull["body"]


def test_the_next_command_rolls_a_killed_write_back(sample):
    journal = shutil.copytree(STORED / "killed/journal", sample.root / ".git/fixer-bot/journal")
    sample.write({file.stem: file.read_bytes() for file in (STORED / "killed/files").iterdir()})
    assert (sample.read("calc.py"), sample.read("limits.py")) == (FIXED, "LIMIT = 3\n")
    assert sample.run("runs").returncode == 0
    assert (sample.read("calc.py"), sample.read("words.py")) == (BUGGY, GOODBYE)
    assert sample.git("status", "--porcelain") == ""
    assert not journal.exists()
