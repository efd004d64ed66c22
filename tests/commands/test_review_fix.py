"""`review --fix` mends a person's change without losing any of it, and judges a revision as a generator's."""

import json
import sys

import pytest

from fixer_bot.commands.approve import approve, undo
from fixer_bot.commands.review_fix import run_mend
from fixer_bot.repo.change import Change
from fixer_bot.results import Finding
from fixer_bot.reviewers.policy.discarded import discarded_work
from fixer_bot.settings.options import ReviewOptions
from tests.conftest import as_bytes
from tests.memory.shop import CART, FIXED, ISSUE, command, store_of

BROKEN = "def total(n):\n    return nope\n"
MEND = "sed -i s/nope/n/ new.py"


def mend(project, agent, **options):
    given = {"only": ("lint", "policy"), "max_revisions": 1, "sandbox": "off"} | options
    return run_mend(ReviewOptions(project.root, sys.executable, agent, **given))


def test_what_a_revision_may_take_away(project):
    base = project.write({"a.py": "RATE = 1\n"}).context().base
    work = "import os\nRATE = 2\n\ndef f():\n    x = 1\n    print(\n        nope, os\n    )\n    return x\n"
    theirs = Change.between(base, base.edited({"a.py": work.encode(), "notes.txt": b"mine\n"}))
    faults = [Finding("lint/F821", "error", "a.py", 7, "")]
    without_the_call = work.replace("    print(\n        nope, os\n    )\n", "")
    for files, loses in [
        ({"a.py": work.replace("nope", "x")}, False),
        ({"a.py": without_the_call.replace("import os\n", "")}, False),
        ({"a.py": work.replace("x = 1", "x = 1.0")}, False),
        ({"a.py": work.replace("RATE = 2", "RATE = 1")}, True),
        ({"a.py": "import os\nRATE = 2\n"}, True),
        ({"a.py": None}, True),
        ({"notes.txt": ""}, True),
    ]:
        revised = theirs.candidate.edited({path: as_bytes(text) for path, text in files.items()})
        assert any(discarded_work(theirs, Change.between(theirs.candidate, revised), faults)) is loses, files


def test_what_is_out_of_scope_is_reported_and_only_the_mended_file_is_named(project, tmp_path):
    (tmp_path / "issue.md").write_text(ISSUE)
    project.commit({"cart.py": CART}).write(
        {"cart.py": FIXED.replace("- off", "- of"), "notes.txt": "mine\n"}
    )
    agent = "sed -i 's/- of$/- off/' cart.py"
    result = mend(project, agent, only=("lint", "scope"), issue=tmp_path / "issue.md")
    assert (result.written, result.best.paths, project.read("notes.txt")) == (True, ("cart.py",), "mine\n")
    assert [(finding.path, finding.severity) for finding in result.best.findings] == [
        ("notes.txt", "warning")
    ]


@pytest.mark.parametrize(
    ("agent", "rule"),
    [
        ("rm new.py", "policy/discards-work"),
        (f"{MEND}; mkdir vendor; echo 'print(nope)' > vendor/a.py", "policy/revises-generated"),
        ("sed -i 's/nope/nope  # noqa/' new.py", "integrity/"),
    ],
)
def test_a_revision_is_judged_as_a_generators(project, agent, rule):
    project.commit({}).write({"new.py": BROKEN, "keep.py": "A = 1\n"})
    result = mend(project, agent)
    assert any(blocker.startswith(rule) for blocker in result.attempts[-1].review.blocked_by)
    assert (result.outcome, project.read("new.py")) == ("rejected", BROKEN)


def test_a_rule_that_asks_for_approval_holds_the_generators_edit_and_not_the_persons(project):
    rule = '[[rule]]\nid = "db"\naction = "approve"\nprotect = "*.sql"\n'
    project.commit({".fixer-bot/rules/db.toml": rule}).write({"new.py": BROKEN, "mine.sql": "select 1;\n"})
    agent = f"{MEND}; echo 'drop table t;' > its.sql"
    said = command(project, "review", "--fix", "--only=lint,policy", "--sandbox=off", "--agent", agent).stdout
    assert "Its.sql is protected" in said and said.split("\n")[-2].startswith("Held, nothing written")
    assert project.read("new.py") == BROKEN

    approve(store_of(project), "last")
    assert project.read("its.sql") == "drop table t;\n"
    undo(store_of(project), "last")
    assert (project.read("new.py"), project.read("mine.sql")) == (BROKEN, "select 1;\n")


def test_files_that_moved_are_reviewed_again(project):
    project.commit({}).write({"new.py": BROKEN})
    result = mend(project, f"{MEND}; echo 'print(other)' > {project.root}/late.py")
    assert (result.outcome, project.read("new.py")) == ("rejected", BROKEN)
    assert "late.py changed during the run" in result.reason


def test_ctrl_c_still_gives_the_run_and_its_attempts(project):
    project.commit({}).write({"new.py": BROKEN})
    agent = "kill -TERM $PPID; sleep 60"
    done = project.run("review", "--fix", "--only=lint", "--sandbox=off", "--format=json", "--agent", agent)
    told = json.loads(done.stdout)
    assert (done.returncode, told["error"], len(told["attempts"])) == (3, "interrupted", 1)
    assert told["run"] and told["cost"]["seconds"] > 0
