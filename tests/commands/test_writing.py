"""What is written was reviewed on these very files, and is recorded as it happened."""

import sys
import threading
from dataclasses import dataclass

import pytest

from fixer_bot import events
from fixer_bot.commands import batch
from fixer_bot.commands.approve import approve
from fixer_bot.errors import BadInput
from fixer_bot.forge import bundle
from fixer_bot.issue.reading import parse_issue
from fixer_bot.memory import runs
from fixer_bot.results import Finding, Proof, Verdict
from fixer_bot.settings.options import FixOptions
from tests.memory.shop import CART, FIXED, ISSUE, command, command_json, fix, shop, store_of


@dataclass
class Meddler:
    """Edits a working file during each review, and rejects a tree in which that file says `clash`."""

    project: object
    path: str
    edits: list
    name: str = "meddler"
    reviews: int = 0

    def review(self, change, context):
        self.reviews += 1
        if self.edits:
            self.project.write({self.path: self.edits.pop(0)})
        clashes = self.path in change.candidate and "clash" in change.candidate.text(self.path)
        return Verdict((Finding("meddler/clash", "error", None, None, "Both"),) if clashes else ())


@pytest.mark.parametrize(
    ("path", "edits", "outcome", "reviews"),
    [
        ("other.py", ["fine"], "fixed", 2),
        ("other.py", ["clash"], "rejected", 2),
        ("other.py", list("abcde"), "error", 4),
        ("server.log", list("abcde"), "fixed", 2),
    ],
)
def test_files_that_moved_are_reviewed_again(project, path, edits, outcome, reviews):
    meddler = Meddler(shop(project), path, edits)
    result = fix(project, FIXED, reviewers=[meddler])
    assert (result.outcome, meddler.reviews) == (outcome, reviews)
    assert project.read("cart.py") == (FIXED if outcome == "fixed" else CART)
    assert store_of(project).read(runs.find, "last").best.review == result.best.review


class Untested:
    name = "mine"

    def review(self, change, context):
        hold = Finding("mine/cannot-run", "warning", None, None, "no test could run", needs_approval=True)
        return Verdict(
            (hold,), ran="error", proof=(Proof("own-test", "test_a"),), unchecked=("the slow tests",)
        )


def test_a_patch_that_could_not_be_tested_is_held_shown_saved_and_approved(project, tmp_path):
    result = fix(shop(project), FIXED, reviewers=[Untested()], out=tmp_path / "out")
    run, saved = store_of(project).read(runs.find, "last"), bundle.load(tmp_path / "out")
    assert (run.outcome, run.best.review) == ("held", result.best.review)
    shown = "test_a (own-test)\nNot checked:\n  mine: it could not finish\nHeld: no test could run."
    assert shown in command(project, "show", "last").stdout
    assert command_json(project, "show", "last")["proof"] == [{"kind": "own-test", "detail": "test_a"}]
    assert (saved.report.proof, saved.report.best.reviewers[-1].unchecked) == (
        result.proof,
        ("the slow tests",),
    )
    assert b"+    return price - off" in saved.patch
    assert (approve(store_of(project), "last").run.status, project.read("cart.py")) == ("approved", FIXED)


@pytest.mark.parametrize("name", ["report.md", "report.json", "patch.diff"])
@pytest.mark.parametrize("used_before", [False, True])
def test_out_overwrites_only_what_it_made(tmp_path, name, used_before):
    for _ in range(2 * used_before):
        bundle.save_unfinished(tmp_path, None)
    (tmp_path / name).write_text('{"mine": 1}')
    with pytest.raises(BadInput, match="not as fixer-bot saved it"):
        bundle.save_unfinished(tmp_path, None)
    assert (tmp_path / name).read_text() == '{"mine": 1}'


def test_a_dry_run_is_no_fix(project):
    fix(shop(project), FIXED, dry_run=True)
    assert [run["status"] for run in command_json(project, "runs")["runs"]] == ["dry_run"]
    fix(project, FIXED, dry_run=True, draft=True)
    assert command_json(project, "retro")["fixes"] == 0


def test_later_runs_hear_of_a_patch_without_its_rationale_and_only_while_it_is_there(project):
    fix(shop(project), FIXED)
    told = command(project.write({"cart.py": "# Prices\n" + FIXED}), "memory", "context").stdout
    assert "Decision:" in told and "edit 1" not in told
    project.git("checkout", "cart.py")
    told = command(project, "memory", "context").stdout
    assert "Decision:" not in told and "since been reverted" in told


def test_ctrl_c_ends_a_batch_without_waiting_for_a_run_that_hangs(project, monkeypatch):
    hanging, never = threading.Event(), threading.Event()

    def run_fix(issue, options, on_event, writes):
        on_event(events.Started("the-run", "", ""))
        on_event(events.ModelCalled("m", 70, 0.5, 1))
        hanging.set()
        never.wait()

    def load(source):
        if source == "bad":
            hanging.wait()
            raise BadInput("no such issue")
        return parse_issue(ISSUE), FixOptions(project.root, sys.executable)

    def interrupt(event):
        raise KeyboardInterrupt

    monkeypatch.setattr(batch, "run_fix", run_fix)
    monkeypatch.setattr(batch, "_GRACE", 0)
    (_, slow), _ = batch.fix_many(["slow", "bad"], load, 2, interrupt)
    assert (slow.run, slow.reason, slow.cost.tokens, slow.cost.usd) == ("the-run", "interrupted", 70, 0.5)
