import os
import subprocess
from pathlib import Path

import pytest

import fixer_bot
from tests.shop import BUGGY, FIXED, ISSUE, agent, open_shop

TOKEN = "ghp_" + 3 * "k3Jd92mZq7Lx"


def rules(attempt):
    return {finding["rule"] for finding in attempt["findings"] if finding["severity"] == "error"}


def test_a_rejected_draft_is_revised_and_only_the_revision_is_written(project):
    issue = open_shop(project)
    project.write({"notes.txt": "staged\n"}).git("add", "notes.txt")
    before = project.write({"notes.txt": "working\n"}).state()
    draft = FIXED.replace("    return sum", f'    key = "{TOKEN}"\n    assert key\n    return sum')

    code, result = project.json(issue, "--agent", agent(project, draft, "import os\n" + FIXED))

    assert (code, result["outcome"], result["evidence"], result["written"]) == (
        0,
        "fixed",
        "reproduced",
        True,
    )
    assert [any(rule.startswith("secrets/") for rule in rules(each)) for each in result["attempts"]] == [
        True,
        False,
    ]
    assert result["cost"]["usd"] is None  # an agent's spending is unknown
    assert project.read("shop/prices.py") == FIXED  # the unused import cost no revision
    assert {path for path, file in project.state().items() if before.get(path) != file} == {"shop/prices.py"}
    prompt = (project.root.parent / "agent/prompt-2").read_text()
    assert "secrets/" in prompt and "shop/prices.py:3" in prompt
    kept = [*Path(os.environ["XDG_CACHE_HOME"]).rglob("*"), *(project.root / ".git").rglob("*")]
    assert not [file for file in kept if file.is_file() and TOKEN.encode() in file.read_bytes()]
    assert TOKEN not in prompt + str(result)


def test_with_no_pass_the_best_attempt_is_shown_and_nothing_is_written(project):
    issue, wrong = open_shop(project), BUGGY.replace("+ discount", "+ 2 * discount")
    before = project.state()
    done = project.run(issue, "--agent", agent(project, wrong, wrong))
    assert done.returncode == 1
    assert "+    return sum(prices) + 2 * discount" in done.stdout and "tests/" in done.stdout
    assert done.stdout.endswith("Rejected: no attempt passed. Nothing was written.\n")
    assert "\x1b" not in done.stdout + done.stderr
    assert project.state() == before


def test_a_files_form_survives_an_agent_that_commits_and_litters(project):
    def saved(source):
        return source.rstrip().replace("\n", "\r\n").encode("utf-8-sig")

    open_shop(project, {"shop/prices.py": saved(BUGGY)})
    command = agent(project, FIXED) + "; git commit -qam Fix; python -m compileall -q shop"
    code, result = project.json("-", "--agent", command, stdin=ISSUE)
    assert (code, (project.root / "shop/prices.py").read_bytes()) == (0, saved(FIXED))
    assert result["patch"].count("diff --git") == 1


def test_an_edit_that_the_user_makes_during_the_run_is_not_overwritten(project):
    issue = open_shop(project)
    command = agent(project, FIXED) + f"; echo '# mine' >> {project.root}/shop/prices.py"
    code, result = project.json(issue, "--agent", command)
    assert (code, result["written"], project.read("shop/prices.py")) == (3, False, BUGGY + "# mine\n")
    assert "edited during the run" in result["error"]


def test_an_issue_that_is_already_fixed_is_said_to_be(project):
    code, result = project.json(open_shop(project, {"shop/prices.py": FIXED}), "--agent", "false")
    assert (code, result["outcome"], result["stop_reason"]) == (1, "no_fix", "not_reproduced")


@pytest.mark.parametrize(
    ("command", "code", "stop_reason"),
    [
        ("true", 1, "no_progress"),
        ("exit 7", 3, "error"),
        ("no-such-agent", 2, "error"),
        ("sleep 60", 1, "budget"),
    ],
)
def test_an_agent_that_leaves_no_change(project, command, code, stop_reason):
    open_shop(project)
    limit = ["--time-limit", "2"] * (stop_reason == "budget")
    found, result = project.json("-", "--agent", command, *limit, stdin="Make total() nicer")
    assert (found, result["stop_reason"], result["written"]) == (code, stop_reason, False)


def test_an_interrupt_changes_nothing(project):
    issue = open_shop(project)
    before = project.state()
    code, result = project.json(issue, "--agent", agent(project, FIXED) + "; kill -TERM $PPID; sleep 60")
    assert (code, result["error"], project.state()) == (3, "interrupted", before)


@pytest.mark.parametrize(
    ("files", "args", "said"),
    [
        ({}, ["missing.md"], "missing.md"),
        ({"i.md": ""}, ["i.md"], "empty"),
        ({"i.md": ISSUE, ".git/MERGE_HEAD": "0" * 40}, ["i.md"], "merge is in progress"),
        ({"i.md": ISSUE, ".fixer-bot.toml": "exclud = []"}, ["i.md"], "did you mean 'exclude'"),
        ({"i.md": ISSUE}, ["i.md", "--max-revisions", "4"], "from 0 to 3"),
        ({"i.md": ISSUE}, ["i.md", "--dry-rum"], "--dry-run"),
        ({}, ["reveiw"], "did you mean 'review'"),
    ],
)
def test_bad_input_is_exit_2_with_its_cause(project, files, args, said):
    before = project.write(files).state()
    code, result = project.json(*args)
    assert (code, result["schema"], project.state()) == (2, 1, before)
    assert said in result["error"]


def test_a_caller_brings_a_generator_a_reviewer_and_an_observer(project):
    class Mine:
        name = "mine"

        def generate(self, context):
            (context.directory / "shop/prices.py").write_text(FIXED)

        def review(self, change, context):
            return fixer_bot.Verdict((fixer_bot.Finding("mine/seen", "note", change.paths[0], 3, "Seen."),))

    heard = []
    result = fixer_bot.fix(
        open_shop(project),
        repo=project.root,
        generator=Mine(),
        reviewers=[Mine()],
        on_event=heard.append,
        dry_run=True,
    )
    assert (result.outcome, result.written, project.read("shop/prices.py")) == ("fixed", False, BUGGY)
    assert [finding.rule for finding in result.best.findings] == ["mine/seen"]
    assert heard[-1] == fixer_bot.events.Finished(result)
    subprocess.run(["git", "apply"], input=result.patch, text=True, cwd=project.root, check=True)
    assert project.read("shop/prices.py") == FIXED


def test_a_patch_with_no_evidence_is_refused_where_evidence_is_required(project):
    open_shop(project)
    args = ("-", "--agent", agent(project, FIXED), "--require-evidence", "--max-revisions", "0")
    code, result = project.json(*args, stdin="total() should subtract the discount")
    assert (code, rules(result["attempts"][0])) == (1, {"tests/no-evidence"})


def test_the_write_waits_for_the_users_git(project):
    issue, lock, waits = open_shop(project), project.root / ".git/index.lock", []
    lock.touch()

    def release(event):
        if isinstance(event, fixer_bot.events.Retried):
            waits.append(project.read("shop/prices.py"))
            lock.unlink()

    result = fixer_bot.fix(issue, repo=project.root, agent=agent(project, FIXED), on_event=release)
    assert (result.written, waits) == (True, [BUGGY])


def test_a_password_that_the_issues_title_quotes_is_masked(project):
    project.commit({"db.py": 'DB_PASSWORD = "swordfish"\n'})
    done = project.run("-", "--agent", "true", stdin="# Password swordfish is hard-coded in db.py\n")
    assert "is hard-coded in db.py" in done.stderr
    assert "swordfish" not in done.stdout + done.stderr + project.run("runs").stdout
