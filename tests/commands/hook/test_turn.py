import json

import pytest

from fixer_bot.commands.hook import messages
from fixer_bot.commands.hook.agents import AGENTS, Answer, read_event, worded
from fixer_bot.commands.hook.conversation import Turn
from fixer_bot.commands.hook.turn import answer
from fixer_bot.memory import entries, runs
from fixer_bot.memory.entries import Entry
from fixer_bot.results import Finding, Review, Verdict
from fixer_bot.settings.project import REVIEWERS
from tests.memory.shop import store_of, token
from tests.shop import BUGGY, FILES, FIXED

BROKEN = "def f():\n    return missing\n"
PRICES = "shop/prices.py"


def only(*reviewers):
    levels = "".join(f'{name} = "off"\n' for name in REVIEWERS if name not in reviewers)
    return {".fixer-bot.toml": f"[levels]\n{levels}"}


def send(project, moment, by="claude", **fields):
    agent = AGENTS[by]
    sent = {"session_id": "s", "cwd": str(project.root), "hook_event_name": agent.events[moment]} | fields
    return answer(read_event(json.dumps(sent).encode(), agent), agent, None)


def begin(project, prompt="Go on"):
    return send(project, "prompt", prompt=prompt)


@pytest.mark.parametrize(
    ("name", "stop", "blocked"),
    [
        ("claude", {"session_id": "s", "hook_event_name": "Stop"}, {"decision": "block", "reason": "r"}),
        (
            "gemini",
            {"session_id": "s", "hook_event_name": "AfterAgent"},
            {"decision": "block", "reason": "r"},
        ),
        ("copilot", {"sessionId": "s", "stopReason": "end_turn"}, {"decision": "block", "reason": "r"}),
        ("cursor", {"conversation_id": "s", "hook_event_name": "stop"}, {"followup_message": "r"}),
        ("claude", {"conversation_id": "s", "hook_event_name": "stop"}, {"followup_message": "r"}),
    ],
)
def test_each_agent_is_understood_and_answered_in_its_own_words(name, stop, blocked):
    event = read_event(json.dumps(stop).encode("utf-8-sig"), AGENTS[name])
    assert (event.moment, event.session) == ("stop", "s")
    assert worded(Answer(send_back="r"), event) == blocked
    assert worded(Answer(), event) == {}


def test_the_installed_command_sends_a_broken_test_back_and_changes_no_file(project):
    def call(name, **fields):
        event = {"session_id": "s", "cwd": str(project.root / "shop"), "hook_event_name": name} | fields
        done = project.run("hook", "codex", stdin=json.dumps(event))
        assert done.returncode == 0
        return json.loads(done.stdout)

    project.commit(FILES | only("tests"))
    assert call("UserPromptSubmit", prompt="Fix `total`") == {}
    before = project.write({PRICES: FIXED.replace("- discount", "- discount - 1")}).state()
    assert "test_one" in call("Stop")["reason"]
    assert project.state() == before
    assert "could not check" in json.loads(project.run("hook", "codex", stdin="?").stdout)["systemMessage"]


def test_findings_go_back_three_times_then_to_the_person_as_one_run(project, monkeypatch):
    monkeypatch.setenv("FIXER_BOT_ALLOW", "lint")
    begin(project.commit(only("lint")).write({"mine.py": BROKEN}))
    project.write({"a.py": BROKEN}).git("add", "a.py")
    project.git("commit", "-qm", "Add a\n\nFixer-Bot-Allow: lint")
    for _ in range(3):
        reason = send(project, "stop").send_back
        assert "a.py" in reason and "mine.py" not in reason and "allow" not in reason.lower()
        begin(project, reason)  # as Cursor hands it on
        assert send(project, "stop", by="cursor") == Answer()  # a second entry for the same event
    last = send(project, "stop")
    assert not last.send_back and "Still fails:\n- lint/F821 at a.py:2" in last.for_person
    [run] = store_of(project).read(runs.recent)
    assert (run.outcome, [attempt.number for attempt in run.attempts]) == ("rejected", [1, 2, 3, 4])

    begin(project)
    assert send(project, "stop") == Answer()
    assert len(store_of(project).read(runs.recent)) == 1


def test_an_interrupted_turn_is_reviewed_with_the_next(project):
    begin(project.commit(only("lint")))
    begin(project.write({"a.py": BROKEN}))
    assert "a.py" in send(project, "stop").send_back
    assert send(project.write({"a.py": None}), "stop") == Answer()
    assert store_of(project).read(runs.find, "last").reason == "the agent took its change back"


def test_with_no_start_noted_findings_go_back_once_and_both_are_told_why(project):
    reason = send(project.commit(only("lint")).write({"a.py": BROKEN}), "stop").send_back
    assert "lint/F821" in reason and "only what you edited yourself" in reason
    said = send(project, "stop")
    assert not said.send_back and "lint/F821" in said.for_person and "your own too" in said.for_person
    assert send(project, "stop") == Answer()
    assert "b.py" in send(project.write({"b.py": BROKEN}), "stop").send_back


@pytest.mark.parametrize("move", ["switch -q other", "merge -q --no-edit other", "rebase -q other"])
def test_commits_that_the_agent_only_brought_in_are_not_its_work(project, move):
    project.commit(only("lint")).git("switch", "-qc", "other")
    project.commit({"theirs.py": BROKEN}).git("switch", "-q", "main")
    begin(project.commit({"earlier.py": BROKEN}).write({"mine.py": BROKEN}))
    project.git(*move.split())
    assert send(project, "stop") == Answer()
    project.write({"a.py": BROKEN}).git("add", "a.py")
    project.git("commit", "-qm", "Add a")
    assert "found 1 fault" in send(project, "stop").send_back


@pytest.mark.parametrize(("prompt", "blocks"), [("`total` adds the discount; fix it", True), ("Tidy", False)])
def test_scope_blocks_only_by_a_prompt_that_says_enough(project, prompt, blocks):
    begin(project.commit(FILES | only("scope")), "`total` is in shop/prices.py")
    send(project, "stop")
    begin(project, prompt)
    said = send(project.write({PRICES: FIXED.replace("title()", "upper()")}), "stop")
    assert "scope/unrelated" in (said.send_back if blocks else said.for_person)


def test_memory_is_given_once_and_a_secret_in_a_prompt_is_not_kept(project):
    store = store_of(project.commit({PRICES: BUGGY}))
    store.write(entries.add, Entry("note", "person", "Discounts are in cents"))
    assert "in cents" in begin(project, f"Fix the discounts, with {token()}").background
    assert begin(project, "More on discounts").background == ""
    [noted] = store.location.cache.glob("conversations/*/conversation.json")
    assert "Fix the discounts" in noted.read_text() and token() not in noted.read_text()


def test_inside_a_scratch_copy_it_does_nothing(project, monkeypatch):
    monkeypatch.setenv("FIXER_BOT_ATTEMPT", "1")
    assert send(project.commit({}).write({"a.py": BROKEN}), "stop") == Answer()


def test_what_needs_approval_or_was_left_out_goes_to_the_person_alone():
    held = Finding("policy/migrations", "warning", "m.py", 1, "Edits a migration", needs_approval=True)
    faults = [Finding("lint/F821", "error", "a.py", line, "x" * 300) for line in range(1, 100)]
    tests = Verdict(name="tests", unchecked=("40 slow tests",))
    review = Review((Verdict((held, *faults), name="lint"), tests))
    reason = messages.for_agent(review, Turn("claude", "", "", None, None, [], 0, ["Go on"]))
    assert "migration" not in reason and len(reason) < 7500 and "more" in reason
    told = messages.for_person(review, [], "run")
    assert "Needs your eye:\n- policy/migrations" in told and "Not checked:\n- tests: 40 slow" in told
