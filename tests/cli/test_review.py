import json

import pytest

import fixer_bot
from fixer_bot import Finding, Verdict
from tests.shop import BUGGY, FIXED, agent, open_shop

BROKEN = "def f():\n    return missing\n"
LINT = ("--only", "lint")


def places(review):
    return [(finding.rule, finding.place) for finding in review.blocking]


def test_each_form_reviews_its_own_change(project, tmp_path):
    project.commit({"old.py": BROKEN}).git("switch", "-qc", "topic")
    project.commit({"committed.py": BROKEN}).write({"staged.py": BROKEN}).git("add", "staged.py")
    before = project.write({"staged.py": "", "untracked.py": BROKEN}).state()
    (tmp_path / "p.diff").write_text("--- /dev/null\n+++ b/patched.py\n@@ -0,0 +1 @@\n+missing\n")

    def blocked(**form):
        return [finding.path for finding in fixer_bot.review(project.root, only="lint", **form).blocking]

    assert blocked() == ["untracked.py"]
    assert blocked(staged=True) == ["staged.py"]
    assert blocked(base="main") == ["committed.py"]
    assert blocked(since="main") == ["committed.py", "untracked.py"]
    assert blocked(patch=tmp_path / "p.diff") == ["patched.py"]
    assert project.state() == before


def test_a_finding_says_how_to_waive_it_and_each_way_works(project):
    project.commit({}).write({"a.py": BROKEN}).git("add", "a.py")
    code, review = project.json("review", "--staged", *LINT)
    assert (code, review["passed"], review["reviewers"][0]["status"]) == (1, False, "failed")
    assert "FIXER_BOT_ALLOW=lint/F821 git commit" in review["findings"][0]["hint"]

    code, review = project.json("review", "--staged", *LINT, env={"FIXER_BOT_ALLOW": "types/x, lint/F821"})
    assert (code, review["findings"][0]["severity"]) == (0, "warning")
    assert fixer_bot.review(project.root, only="lint", allow="lint/F821").passed
    project.commit({}, "Add a\n\nFixer-Bot-Allow: lint/F821")
    assert fixer_bot.review(project.root, only="lint", base="HEAD~").passed


def test_base_says_when_it_leaves_uncommitted_edits_out(project):
    heard = []
    fixer_bot.review(project.commit({}).root, only="lint", base="HEAD", on_event=heard.append)
    assert "left out" not in str(heard)
    fixer_bot.review(project.write({"a.py": BROKEN}).root, only="lint", base="HEAD", on_event=heard.append)
    assert "Uncommitted edits to 1 file are left out; `--since HEAD`" in str(heard)


def test_an_agent_is_told_of_no_waiver_and_can_give_itself_none(project, monkeypatch):
    monkeypatch.setenv("FIXER_BOT_ALLOW", "lint")
    project.commit({}).commit({"a.py": BROKEN}, "Add a\n\nFixer-Bot-Allow: lint")
    [finding] = fixer_bot.review(project.root, only="lint", since="HEAD~", author="agent").blocking
    assert "allow" not in finding.hint.lower()


def test_an_agents_change_that_needs_approval_is_neither_passed_nor_to_be_mended(project):
    class Asking:
        name = "asking"

        def review(self, change, context):
            return Verdict((Finding("asking/x", "warning", None, None, "Look", "Undo", needs_approval=True),))

    project.commit({}).write({"a.py": ""})
    assert fixer_bot.review(project.root, only="lint", reviewers=[Asking()]).passed
    review = fixer_bot.review(project.root, only="lint", reviewers=[Asking()], author="agent")
    assert review.exit_code == 3 and "nothing to mend" in review.holds[0].hint


def test_a_mistyped_waiver_is_pointed_out(project):
    heard = []
    project.commit({}).write({"a.py": BROKEN})
    assert not fixer_bot.review(project.root, only="lint", allow="lint/F812", on_event=heard.append).passed
    assert heard[-1].message == "The waiver 'lint/F812' matches no finding; did you mean 'lint/F821'?"


def test_a_merge_answers_only_for_what_neither_parent_has(project):
    project.commit({}).git("switch", "-qc", "theirs")
    project.commit({"theirs.py": BROKEN}).git("switch", "-q", "main")
    project.commit({"ours.py": BROKEN}).git("merge", "--no-commit", "theirs")
    assert fixer_bot.review(project.root, staged=True, only="lint").passed
    project.write({"theirs.py": BROKEN + "print(also_missing)\n"}).git("add", "-A")
    assert places(fixer_bot.review(project.root, staged=True, only="lint")) == [("lint/F821", "theirs.py:3")]


def test_the_branchs_number_finds_the_issue(project):
    issue = open_shop(project, {".fixer-bot.toml": 'issues = "issues"', "issues/1.md": "Other"})
    project.commit({"issues/12-discount.md": issue.read_text()}).write({"shop/prices.py": FIXED})
    assert fixer_bot.review(project.root, only="scope").verdicts[0].status == "skipped"
    project.git("switch", "-qc", "fix/12-total")
    assert fixer_bot.review(project.root, only="scope").verdicts[0].status == "passed"


def test_nothing_from_the_issue_runs_without_run(project):
    issue = open_shop(project)
    project.write({"shop/prices.py": BUGGY.replace("+ discount", "+ 2 * discount")})
    statuses = [
        fixer_bot.review(project.root, issue=issue, only="tests", run=run).verdicts[0].status
        for run in (0, 1)
    ]
    assert statuses == ["skipped", "failed"]


def test_formats_for_ci(project):
    project.commit({}).write({"a,b c.py": BROKEN})
    annotated = project.run("review", *LINT, "--format", "github", "--warn-only")
    assert annotated.returncode == 0
    assert annotated.stdout.startswith("::error file=a%2Cb c.py,line=2,title=lint/F821::")
    assert annotated.stdout.count("\n") == 1
    (result,) = json.loads(project.run("review", *LINT, "--format", "sarif").stdout)["runs"][0]["results"]
    assert (result["ruleId"], result["level"]) == ("lint/F821", "error")
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a%2Cb%20c.py"


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["--base", "nowhere"], "names no commit"),
        (["--staged", "--base", "main"], "only one of"),
        (["--only", "typs"], "did you mean 'types'"),
        (["--allow", "typs/arg-type"], "did you mean 'types'"),
        (["--patch", "none.diff"], "can't read the patch"),
    ],
)
def test_bad_usage_is_exit_2(project, args, said):
    code, review = project.commit({}).json("review", *args)
    assert (code, review["passed"]) == (2, False)
    assert said in review["error"]


def test_fix_revises_a_failing_change_and_the_reviser_may_not_suppress(project):
    project.commit({"a.py": "x = 1\n"}).write({"a.py": "x = 1\nprint(y)\n"})
    command = agent(project, "x = 1\nprint(y)  # noqa: F821\n", "x = 1\nprint(x)\n", path="a.py")
    command = command.replace("draft-$FIXER_BOT_ATTEMPT", "draft-$((FIXER_BOT_ATTEMPT - 1))")
    code, result = project.json("review", "--fix", *LINT, "--agent", command)
    assert (code, len(result["attempts"]), project.read("a.py")) == (0, 3, "x = 1\nprint(x)\n")
    assert project.run("undo", result["run"]).returncode == 0
    assert project.read("a.py") == "x = 1\nprint(y)\n"


def test_fix_does_not_write_over_unstaged_edits(project):
    project.commit({}).write({"a.py": "print(y)\n"}).git("add", "a.py")
    project.write({"a.py": "print(y)\n# mine\n"})
    code, result = project.json("review", "--staged", "--fix", *LINT, "--agent", "echo 'print(1)' > a.py")
    assert (code, result["written"], project.read("a.py")) == (3, False, "print(y)\n# mine\n")


@pytest.mark.parametrize("path", [".fixer-bot.toml", ".fixer-bot/rules/own.toml"])
def test_the_hook_says_how_to_commit_the_mend_of_a_broken_setting_or_rule(project, path):
    project.commit({path: "exclud = ["}).write({path: None}).git("add", "-A")
    with pytest.raises(fixer_bot.BadInput, match="--no-verify"):
        fixer_bot.review(project.root, staged=True)
