"""The exit codes, and the keys of each command's JSON."""

import json

import pytest

from tests.release.pins import keys_of, missing, pinned
from tests.release.sample import BUGGY, FIXED

KEYS = pinned("json")
WRONG_THEN_RIGHT = "sed -i -e s/Hi/Hello/ -e s/Goodbye/Hi/ words.py"


def lost_keys(name, document):
    return missing(KEYS[name], keys_of(document))


@pytest.fixture
def check(call):
    def check(name, *args, code=0):
        ended, document = call(*args)
        assert (ended, document["schema"]) == (code, 1), document
        assert lost_keys(name, document) == []
        return document

    return check


def test_a_run_and_what_can_be_done_with_it(check, tmp_path):
    log = tmp_path / "log.jsonl"
    held = check("fix", "greet.md", "--agent", WRONG_THEN_RIGHT, "--draft", "--log-file", log)
    assert (held["outcome"], held["stop_reason"]) == ("held", "passed")
    assert (held["evidence"], held["written"]) == ("reproduced", False)
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    assert lost_keys("log", [{line["event"]: line} for line in lines]) == []
    check("approve", "approve", "last")
    check("undo", "undo", "last")
    check("reject", "reject", "last", "--reason", "Too formal")
    check("runs", "runs")
    check("show", "show", "last")
    check("retro", "retro")
    check("error", "approve", "last", code=1)


def test_several_issues_with_no_fix(check):
    document = check("fix several", "fix", "add.md", "greet.md", "--agent", "true", code=1)
    assert [each["outcome"] for each in document["results"]] == ["no_fix", "no_fix"]


def test_review(check, sample):
    sample.write({"calc.py": BUGGY.replace("a - b", "a + c")})
    assert check("review", "review", "--only", "lint", code=1)["passed"] is False
    sample.write({"calc.py": FIXED})
    assert check("review passed", "review", "--only", "lint")["passed"] is True


@pytest.mark.parametrize("command", ["fix", "review", "locate", "show"])
def test_bad_input_is_exit_2_in_the_commands_usual_shape(check, command):
    assert "--no-such-flag" in check(f"{command} error", command, "--no-such-flag", code=2)["error"]


def test_a_forge_that_refuses_is_exit_3(check, forge):
    forge.fail("GET", ".", 403, times=9)
    assert "403" in check("error", "issues", *forge.flags, code=3)["error"]


def test_the_forge(check, forge, stored_folder):
    check("issues", "issues", *forge.flags)
    assert check("propose", "propose", stored_folder, *forge.flags)["action"] == "opened"


def test_memory(check, tmp_path):
    file = tmp_path / "memory.jsonl"
    about = ("--file", "calc.py", "--tag", "money")
    note = check("memory add", "memory", "add", "Round late", "--category", "convention", *about)
    check("memory decide", "memory", "decide", "Round up", "--why", "Tax", "--rejected", "Down", *about)
    check("memory search", "memory", "search", "round")
    check("memory file", "memory", "file", "calc.py")
    check("memory context", "memory", "context", "add.md")
    check("memory export", "memory", "export", file)
    check("memory forget", "memory", "forget", note["id"])
    assert check("memory import", "memory", "import", file)["added"] == 1


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("locate", ["add.md"]),
        ("rules list", []),
        ("rules explain", ["integrity/swallowed-error"]),
        ("rules test", ["secrets/private-key"]),
        ("init", []),
        ("doctor", []),
    ],
)
def test_the_other_commands(call, name, args):
    code, document = call(*name.split(), *args)
    assert (code, lost_keys(name, document)) == (0, [])
