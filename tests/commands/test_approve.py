import shutil
import stat
import subprocess

import pytest

from fixer_bot import events
from fixer_bot.commands.approve import NotWritten, approve, reject, undo
from fixer_bot.errors import BadInput, CannotFinish
from fixer_bot.folders import cache_folder
from fixer_bot.memory import entries, kept, runs
from fixer_bot.memory.store import Store
from fixer_bot.repo.repository import Location
from fixer_bot.results import Finding, Verdict
from tests.memory.shop import (
    CART,
    FIXED,
    ISSUE,
    OTHER_FIX,
    SETTINGS,
    UNDEFINED,
    Edits,
    bytes_under,
    command,
    command_json,
    fix,
    shop,
    store_of,
    token,
)


def later(source):
    return source.replace("base = 4", "base = 5")


def test_a_held_patch_is_written_only_by_approval_and_with_no_second_review(project):
    before = shop(project).state()
    held = fix(project, FIXED, draft=True)
    assert (held.outcome, project.state()) == ("held", before)

    approval = approve(store_of(project), held.run)
    assert (approval.run.status, approval.recheck, project.read("cart.py")) == ("approved", None, FIXED)
    assert [path for path, was in before.items() if project.state()[path] != was] == ["cart.py"]
    assert project.state().keys() == before.keys()
    with pytest.raises(BadInput, match="already written"):
        approve(store_of(project), held.run)


def test_approval_after_other_edits_reviews_again_and_can_be_undone(project):
    held = fix(shop(project), FIXED, draft=True)
    project.write({"cart.py": "# Carts\n" + later(CART)})
    store = store_of(project)

    approval = approve(store, held.run)
    assert approval.recheck.best.review.passed
    assert project.read("cart.py") == "# Carts\n" + later(FIXED)
    assert [run.id for run in store.read(runs.recent)] == [held.run]
    assert [entry.id for entry in store.read(entries.newest, "run")] == [held.run]

    undo(store, approval.recheck.run)
    assert project.read("cart.py") == "# Carts\n" + later(CART)


def test_a_held_patch_that_no_longer_passes_is_not_written(project):
    shop(project, {"cart.py": CART + "\n\nrebate = 1\n"})
    held = fix(project, UNDEFINED + "\n\nrebate = 1\n", draft=True)
    before = project.write({"cart.py": CART}).state()

    done = command(project, "approve", held.run)
    assert (done.return_value, project.state()) == (1, before)
    assert "blocked by lint/F821" in done.stdout
    assert store_of(project).read(runs.find, held.run).status == "held"


def test_the_new_review_runs_the_command_that_the_run_was_given(project):
    shop(project, {".fixer-bot.toml": SETTINGS.replace('tests = "off", ', ""), "rate.txt": "1"})
    check = "grep -q 'price - off' cart.py && grep -q 1 rate.txt"
    held = fix(project, FIXED, draft=True, repro=check)
    assert held.evidence == "reproduced"
    project.write({"rate.txt": "2"})

    approval = approve(store_of(project), held.run)
    assert [finding.reviewer for finding in approval.recheck.best.review.blocking] == ["tests"]
    assert project.read("cart.py") == CART


@pytest.mark.parametrize(("edit", "message"), [(OTHER_FIX, "cart.py conflict"), (FIXED, "already hold")])
def test_approval_is_refused_where_the_same_lines_were_edited(project, edit, message):
    held = fix(shop(project), FIXED, draft=True)
    before = project.write({"cart.py": edit}).state()
    with pytest.raises(NotWritten, match=message):
        approve(store_of(project), held.run)
    assert project.state() == before


def test_a_rejected_attempt_is_taken_only_by_naming_each_of_its_rules(project):
    rejected = fix(shop(project), UNDEFINED)
    store = store_of(project)
    for allow in ((), ("lint/F401",)):
        with pytest.raises(NotWritten, match="--allow lint/F821"):
            approve(store, rejected.run, allow)
    assert project.read("cart.py") == CART

    document = command_json(project, "approve", rejected.run, "--allow", "LINT/f821")
    assert (document["run"], document["outcome"], document["written"]) == (rejected.run, "fixed", True)
    assert document["actions"][0]["reason"] == "waived LINT/f821"
    assert project.read("cart.py") == UNDEFINED


def test_the_critics_finding_must_be_waived_although_it_is_not_asked_again(project):
    class Critic:
        name = "critic"

        def review(self, change, context):
            return Verdict((Finding("critic/fault", "error", "cart.py", 2, "It can go below zero."),))

    rejected = fix(shop(project), FIXED, reviewers=[Critic()])
    project.write({"notes.txt": "moved on"})
    with pytest.raises(NotWritten, match="--allow critic/fault"):
        approve(store_of(project), rejected.run)


def test_a_patch_that_the_critic_could_not_judge_needs_a_waiver_too(project):
    class Critic:
        name = "critic"

        def review(self, change, context):
            raise CannotFinish("no readable verdict")

    unjudged = fix(shop(project), FIXED, reviewers=[Critic()])
    with pytest.raises(NotWritten, match="--allow critic"):
        approve(store_of(project), unjudged.run)
    assert approve(store_of(project), unjudged.run, ["critic"]).run.status == "approved"


def test_a_rejected_patch_is_not_approved_or_offered_again_until_that_is_forgotten(project):
    held = fix(shop(project), FIXED, draft=True)
    store = store_of(project)
    assert reject(store, held.run, "A price must not go below zero").status == "refused"
    with pytest.raises(NotWritten, match="below zero"):
        approve(store, held.run)

    project.commit({"cart.py": "# Shifted\n" + CART})
    again = Edits(("# Shifted\n" + FIXED, "# Shifted\n" + OTHER_FIX))
    result = fix(project, generator=again, dry_run=True)
    assert [attempt.review.passed for attempt in result.attempts] == [False, True]
    assert "A price must not go below zero" in again.told[0].text

    (refusal,) = store.read(entries.newest, "refusal")
    store.write(entries.forget, refusal.id)
    assert approve(store, held.run).run.status == "approved"


def test_undo_keeps_later_edits_and_the_files_form(project):
    def saved(source):
        return ("# coding: latin-1\n# caf\xe9\n" + source).replace("\n", "\r\n").encode("latin-1")

    shop(project, {"cart.py": saved(CART)})
    (project.root / "cart.py").chmod(0o750)
    result = fix(project, saved(FIXED))
    project.write({"cart.py": saved(later(FIXED))})

    run = undo(store_of(project), result.run, "too blunt")
    assert (project.root / "cart.py").read_bytes() == saved(later(CART))
    assert stat.S_IMODE((project.root / "cart.py").stat().st_mode) == 0o750
    assert run.status == "undone"
    assert [each.text for each in store_of(project).read(entries.newest, "refusal", "decision")] == [
        "too blunt"
    ]
    with pytest.raises(BadInput, match="already undone"):
        undo(store_of(project), result.run)


def test_undo_restores_added_deleted_renamed_and_binary_files_or_none_of_them(project):
    prose = "".join(f"line {number}\n" for number in range(20))
    files = {"old name.txt": prose, "gone.txt": "bye\n", "logo.bin": b"\0\1"}
    before = shop(project, files).state()
    edit = {
        "cart.py": FIXED,
        "old name.txt": None,
        "docs/é.txt": prose,
        "gone.txt": None,
        "logo.bin": b"\0\2",
    }
    result = fix(project, edit, allow=("policy",))
    assert result.written

    edited = project.write({"docs/é.txt": prose + "mine\n"}).state()
    with pytest.raises(NotWritten, match=r"docs/é.txt conflict"):
        undo(store_of(project), result.run)
    assert project.state() == edited
    assert store_of(project).read(entries.newest, "refusal") == []

    project.write({"docs/é.txt": prose})
    undo(store_of(project), result.run)
    assert project.state() == before


def test_undo_refuses_a_conflict_a_patch_that_is_gone_and_another_worktree(project, tmp_path):
    result = fix(shop(project), FIXED)
    for edit, message in ((OTHER_FIX, "conflict"), (CART, "don't hold the patch")):
        before = project.write({"cart.py": edit}).state()
        with pytest.raises(NotWritten, match=message):
            undo(store_of(project), result.run)
        assert project.state() == before

    project.commit({"cart.py": FIXED}).git("worktree", "add", "-q", str(tmp_path / "other"))
    with pytest.raises(BadInput, match="another worktree"):
        undo(Store(Location.find(tmp_path / "other")), result.run)

    moved = shutil.move(project.root, tmp_path / "moved")
    undo(Store(Location.find(moved)), "last")
    assert (moved / "cart.py").read_text() == CART


@pytest.mark.parametrize("settings", [SETTINGS, SETTINGS + 'exclude = ["cart.py"]\n'])
def test_an_attempts_secret_is_never_stored_so_it_cannot_be_approved(project, settings):
    shop(project, {".fixer-bot.toml": settings})
    result = fix(
        project, FIXED + f'\n\nTOKEN = "{token()}"\n', draft=True, issue=f"{ISSUE}\nI used {token()}"
    )
    store = store_of(project)
    assert store.read(kept.load, result.run) is None
    assert token().encode() not in bytes_under(project.root) + bytes_under(cache_folder())
    with pytest.raises(NotWritten, match="secret"):
        approve(store, result.run, ["secrets"])


def test_the_users_own_secret_is_kept_for_the_owner_alone_and_never_shown(project, tmp_path):
    line = f'TOKEN = "{token()}"\n'
    result = fix(shop(project, {"cart.py": line + CART}), line + FIXED)
    assert stat.S_IMODE(store_of(project).file.stat().st_mode) == 0o600

    command(project, "show", "last", "--html", tmp_path / "run.html")
    views = (["show", "last"], ["show", "last", "--format", "json"], ["show", "last", "--patch"])
    shown = [command(project, *view).output for view in views]
    assert "masked, so it may not apply" in shown[-1]
    undo(store_of(project), result.run)
    shown += [command(project, "memory", "export").output, (tmp_path / "run.html").read_text()]
    assert not any(token() in each for each in shown)
    assert project.read("cart.py") == line + CART


def test_an_interrupted_run_is_recorded_with_all_that_it_had_done(project):
    def interrupt(event):
        if isinstance(event, events.AttemptStarted) and event.number == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as stop:
        fix(shop(project), UNDEFINED, FIXED, on_event=interrupt)
    run = store_of(project).read(runs.find, "last")
    assert (run.outcome, run.reason, len(run.attempts)) == ("error", "interrupted", 1)
    assert (stop.value.result.run, len(stop.value.result.attempts)) == (run.id, 1)
    assert run.cost == stop.value.result.cost


def test_a_run_stopped_just_after_it_wrote_can_be_undone(project):
    def interrupt(event):
        if isinstance(event, events.Finished):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fix(shop(project), FIXED, on_event=interrupt)
    assert project.read("cart.py") == FIXED
    assert (undo(store_of(project), "last").status, project.read("cart.py")) == ("undone", CART)


def test_the_installed_commands_hold_print_approve_and_undo(project, tmp_path):
    crlf = CART.replace("\n", "\r\n")
    before = shop(project, {"cart.py": crlf}).state()
    (tmp_path / "issue.md").write_text(ISSUE)
    agent = "sed -i.bak 's/price + off/price - off/' cart.py && rm cart.py.bak"
    code, held = project.json(tmp_path / "issue.md", "--agent", agent, "--draft")
    assert (code, held["outcome"]) == (0, "held")

    pipe = subprocess.run(
        f"fixer-bot show {held['run'][-6:]} --patch | git apply --check", shell=True, cwd=project.root
    )
    assert pipe.returncode == 0
    assert project.json("undo", held["run"])[0] == 2
    assert project.run("approve", held["run"]).returncode == 0
    assert (project.root / "cart.py").read_bytes() == FIXED.replace("\n", "\r\n").encode()
    assert project.run("undo", held["run"]).returncode == 0
    assert project.state() == before
    assert project.json("approve", held["run"])[0] == 1
