import json

import pytest

from fixer_bot.errors import BadInput, CannotFinish
from fixer_bot.forge import marks
from fixer_bot.forge.placing import Obstacle
from fixer_bot.forge.proposing import ProposeOptions, propose
from fixer_bot.issue.model import Issue
from tests.forge.samples import BRANCH, BUGGY, FIXED, FIXED_OTHERWISE, ISSUE
from tests.forge.servers import ME, TOKEN


def test_an_issue_becomes_a_draft_through_the_installed_command(github):
    server, project = github.server, github.project
    server.add_issue(7, "add subtracts", ISSUE)
    flags = ("--api-url", server.api_url)
    agent = "sed -i 's/a - b/a + b/' calc.py"
    code, fixed = project.json(
        "fix", server.page(7), *flags, "--agent", agent, "--dry-run", "--out", github.out
    )
    assert (code, fixed["evidence"]) == (0, "reproduced")
    code, proposed = project.json("propose", github.out, *flags, "--project", "o/n")
    assert (code, proposed["action"], proposed["url"]) == (0, "opened", server.page(50))
    assert server.git("show", f"{BRANCH}:calc.py") == FIXED.strip()
    assert "| `types` | passed |" in server.pulls[50]["body"]


def test_opens_one_draft_and_leaves_the_checkout_and_the_default_branch_alone(stage):
    stage.save()
    stage.project.write({"notes.txt": "unsaved thoughts"})
    before, main = stage.project.state(), stage.server.git("rev-parse", "main")
    proposal = stage.propose()
    (pull,) = stage.server.pulls.values()
    assert (pull["branch"], pull["target"], pull["draft"]) == (BRANCH, "main", True)
    assert pull["title"].endswith("Fix: add subtracts") and "\nCloses #7\n" in pull["body"]
    assert stage.server.git("rev-parse", BRANCH, f"{BRANCH}^", "main").split() == [
        proposal.commit,
        main,
        main,
    ]
    assert stage.server.git("diff", "--name-only", "main", BRANCH) == "calc.py"
    assert stage.project.state() == before


def test_a_held_patch_opens_as_a_draft_that_says_why_first(github):
    github.save(held="the tests could not run")
    github.propose()
    (pull,) = github.server.pulls.values()
    opening = pull["body"].partition("Closes #7")[0]
    assert pull["draft"] and "**Held for a person.**" in opening and "the tests could not run" in opening


def test_a_second_run_updates_the_same_pull_request(stage):
    stage.save()
    first = stage.propose()
    assert stage.propose().commit == first.commit
    stage.save({"calc.py": FIXED_OTHERWISE})
    assert stage.propose().action == "updated"
    assert len(stage.server.pulls) == 1
    assert stage.server.git("show", f"{BRANCH}:calc.py") == FIXED_OTHERWISE.strip()
    assert stage.server.git("rev-list", "--count", f"main..{BRANCH}") == "1"


def test_an_issue_with_no_number_gets_a_branch_by_its_title_and_closes_nothing(github):
    github.save(number=None, title="Add: subtracts?!")
    proposal = github.propose()
    assert proposal.branch.startswith("fixer-bot/add-subtracts-")
    assert "Closes" not in github.server.pulls[50]["body"]
    assert github.propose().action == "updated"
    assert marks.branch_for(None, "加法") != marks.branch_for(None, "减法")


def test_needs_only_to_list_and_create_pull_requests(github):
    github.server.fail("GET", "/user|/comments|/o/n$", 404, times=9)
    github.server.git("symbolic-ref", "HEAD", "refs/heads/unborn")
    github.save()
    assert github.propose().action == "opened"


@pytest.mark.parametrize("how", [(), ("--amend", "--no-edit")], ids=["added", "amended"])
def test_never_overwrites_a_persons_commit(github, how):
    github.save()
    github.propose()
    theirs = github.push({"README": "by hand\n"}, BRANCH, *how)
    github.save({"calc.py": FIXED_OTHERWISE})
    with pytest.raises(Obstacle, match="a person's commits"):
        github.propose()
    assert github.server.git("rev-parse", BRANCH) == theirs
    assert "never overwritten" in github.server.said_on(7)[0]


def test_a_patch_that_is_already_under_a_persons_commit_is_not_pushed_again(github):
    github.save()
    github.propose()
    theirs = github.push({"README": "by hand\n"}, BRANCH)
    assert github.propose().action == "updated"
    assert github.server.git("rev-parse", BRANCH) == theirs


def test_never_pushes_to_the_default_branch(github):
    github.server.git("branch", BRANCH, "main")
    github.server.git("symbolic-ref", "HEAD", f"refs/heads/{BRANCH}")
    github.save()
    with pytest.raises(BadInput, match="never pushed to"):
        github.propose(base="main")


def test_on_a_moved_base_the_reviewed_files_are_pushed_with_a_note(github):
    reviewed = github.server.git("rev-parse", "main")
    github.save()
    github.push({"other.py": "x = 1\n"})
    before = github.project.state()
    github.propose()
    assert github.server.git("rev-parse", f"{BRANCH}^") == reviewed
    assert "has moved" in github.server.pulls[50]["body"]
    assert github.project.state() == before


def test_a_base_that_moved_over_the_patch_gets_a_comment_and_no_push(github):
    github.save()
    github.push({"calc.py": "def add(*numbers):\n    return sum(numbers)\n"})
    with pytest.raises(Obstacle, match="has moved"):
        github.propose()
    assert github.server.branches() == ["main"]
    assert "has moved" in github.server.said_on(7)[0]


def test_unpushed_commits_and_uncommitted_work_stay_at_home(github):
    github.project.commit({"private.txt": "not yet"}).write({"sketch.py": "x = 1\n"})
    github.save()
    github.propose()
    assert github.server.git("ls-tree", "--name-only", BRANCH) == "calc.py"
    assert "uncommitted work" in github.server.pulls[50]["body"]
    assert "reviewed on another commit" in github.server.pulls[50]["body"]


def test_a_patch_that_needs_uncommitted_work_says_so(github):
    github.project.write({"calc.py": BUGGY.replace("add", "plus")})
    github.save({"calc.py": FIXED.replace("add", "plus")})
    with pytest.raises(Obstacle, match="builds on uncommitted work"):
        github.propose()


def test_a_push_before_a_refused_request_is_finished_by_the_next_run(stage):
    stage.server.fail("POST", "pulls|merge_requests", 403, {"message": f"{TOKEN} may not"})
    stage.save()
    with pytest.raises(CannotFinish, match=r"(?s)lacks a permission.*is pushed") as caught:
        stage.propose()
    assert TOKEN not in str(caught.value)
    pushed = stage.server.git("rev-parse", BRANCH)
    assert (stage.propose().commit, len(stage.server.pulls)) == (pushed, 1)


@pytest.mark.parametrize("finding", [None, "Undefined name"], ids=["pull request", "comment"])
@pytest.mark.parametrize("done", [False, True], ids=["not created", "created"])
def test_a_lost_answer_leaves_exactly_one(github, finding, done):
    github.server.fail("POST", "", 502, after_doing_it=done)
    github.save(finding=finding)
    github.propose()
    assert len(github.server.pulls) + len(github.server.comments) == 1


def test_with_no_fix_one_comment_is_kept_up_to_date(stage):
    planted = marks.marked("I am the bot.", "status")
    for body in ("Me too.", "And me.", planted):
        stage.server.add_comment(7, "stranger", body)
    for finding in ("Undefined name `x`", "Undefined name `y`"):
        stage.save(finding=finding)
        assert stage.propose().action == "commented"
    *theirs, ours = stage.server.said_on(7)
    assert theirs == ["Me too.", "And me.", planted]
    assert "lint/F821 at calc.py:2: Undefined name `y`" in ours
    assert (stage.server.branches(), stage.server.pulls) == (["main"], {})
    stage.save()
    stage.propose()
    assert stage.server.said_on(7)[3].endswith(f"is proposed in {stage.server.pull_sign}50.")


def test_the_comment_of_a_token_with_no_user_is_found_again(github):
    github.server.fail("GET", "/user$", 403)
    ours = github.server.add_comment(7, "github-actions[bot]", marks.marked("Earlier.", "status"))
    planted = github.server.add_comment(7, "stranger", marks.marked("Planted.", "status"))
    github.save(finding="Undefined name")
    github.propose()
    assert "Undefined name" in ours["body"] and planted["body"].endswith("Planted.")


def test_a_patch_closed_unmerged_is_remembered_and_not_offered_again(stage):
    stage.save()
    stage.propose()
    stage.server.pulls[50]["state"] = "closed"
    with pytest.raises(Obstacle, match="closed unmerged"):
        stage.propose()
    assert "closed without being merged" in stage.project.run("memory", "export").stdout
    stage.save({"calc.py": FIXED_OTHERWISE})
    assert stage.propose().pull_request == 51


def test_a_forks_pull_request_from_a_branch_of_the_same_name_is_not_ours(stage):
    theirs = stage.server.add_pull(BRANCH, body="Mine.", fork=True)
    stage.save()
    assert (stage.propose().pull_request, theirs["body"]) == (51, "Mine.")


def test_the_issue_comes_from_the_flag_or_the_ci_before_the_bundle(github, monkeypatch, tmp_path):
    github.save(number=999)
    assert github.propose(issue="8").branch == "fixer-bot/issue-8"
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    assert github.propose().issue is None
    (tmp_path / "event.json").write_text(json.dumps({"issue": {"number": 7}}))
    monkeypatch.setenv("GITHUB_EVENT_PATH", str(tmp_path / "event.json"))
    assert github.propose().branch == BRANCH
    assert not any("999" in pull["body"] for pull in github.server.pulls.values())


def test_an_issue_of_another_project_closes_nothing_here(github):
    github.save(issue=Issue("add subtracts", "", number=7, url=f"{github.server.url}/else/where/issues/7"))
    assert github.propose().issue is None


def test_author_title_and_sign_off_are_settings(github):
    settings = (
        'commit-author = "Bot <bot@example.com>"\ncommit-title = "fix(#{number}): {title}"\nsign-off = true\n'
    )
    github.push({".fixer-bot.toml": settings})
    github.save(title="closes #1 for @all {number}")
    github.propose()
    author, subject, *_ = commit = github.server.git("log", "-1", "--format=%an <%ae>%n%B", BRANCH).split(
        "\n"
    )
    assert (author, subject) == ("Bot <bot@example.com>", "fix(#7): closes #\u200b1 for @\u200ball {number}")
    assert "Signed-off-by: Bot <bot@example.com>" in commit


def test_git_gets_the_token_without_it_showing_in_any_command(github, monkeypatch, tmp_path):
    github.project.git(
        "remote", "set-url", "origin", github.server.url.replace("//", "//old:login@") + "/o/n.git"
    )
    github.project.git("config", f"http.{github.server.url}/.extraheader", "Authorization: Basic c3RhbGU=")
    github.project.git("config", "--global", "credential.helper", f"store --file {tmp_path / 'stored'}")
    github.project.git("config", "--global", "trace2.normalTarget", str(tmp_path / "commands"))
    github.save()
    github.push({"other.py": "x = 1\n"})
    assert github.propose().action == "opened"
    commands = (tmp_path / "commands").read_text()
    assert "remote-http" in commands and TOKEN not in commands
    assert not (tmp_path / "stored").exists()
    monkeypatch.setenv("GITHUB_TOKEN", "an-expired-one")
    with pytest.raises(CannotFinish, match="has permission"):
        github.propose()


def test_a_remote_on_another_server_than_the_forge_gets_no_token(github, monkeypatch):
    remote = type(github.server)(github.server.bare)
    github.project.git("remote", "set-url", "origin", f"{remote.url}/o/n.git")
    github.save()
    with pytest.raises(CannotFinish, match="could not read Username"):
        github.propose()
    remote.close()


def test_without_a_token_nothing_is_asked(github, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    github.save()
    with pytest.raises(BadInput, match="GITHUB_TOKEN is not set"):
        github.propose()
    assert github.server.requests == []


def test_review_is_answered_with_a_commit_and_replies_once(stage):
    server = stage.server
    stage.save()
    stage.propose()
    theirs = stage.push({"README": "by hand\n"}, BRANCH)
    server.add_comment(50, "maintainer", "Put b first.", thread="order")
    server.add_comment(50, "maintainer", "Keep it short.")
    stage.project.git("fetch", "-q")
    stage.save({"calc.py": FIXED_OTHERWISE}, issue=stage.fetch(server.page(50)).issue)
    for _ in range(2):
        proposal = stage.propose()
        assert server.git("rev-parse", BRANCH, f"{BRANCH}^").split() == [proposal.commit, theirs]
        assert [each["thread"] for each in server.comments if each["author"] == ME] == ["order", None]
    assert proposal.commit in server.threads(50)["order"][1]["body"]
    with pytest.raises(BadInput, match="no unresolved, unanswered comment"):
        stage.fetch(server.page(50))
    server.add_comment(50, "maintainer", "Still not right.", thread="order")
    assert stage.fetch(server.page(50)).issue.body.endswith("Put b first.\n\nStill not right.")


def test_fix_revises_from_a_head_that_the_clone_lacks_and_writes_nothing(github):
    server, project = github.server, github.project
    server.git("branch", "topic", "main")
    head = github.push({"calc.py": FIXED}, "topic")
    server.add_pull("topic")
    server.add_comment(50, "maintainer", "In `add`, write `b + a`.", thread="order")
    before, agent = project.state(), "sed -i 's/a + b/b + a/' calc.py"
    code, result = project.json(
        "fix", server.page(50), "--api-url", server.api_url, "--agent", agent, "--out", github.out
    )
    assert (code, result["written"]) == (0, False)
    github.propose()
    assert server.git("show", "topic:calc.py") == FIXED_OTHERWISE.strip()
    assert (server.git("rev-parse", "topic^"), project.state()) == (head, before)


@pytest.mark.parametrize("fields", [{"fork": True}, {"branch": "main"}, {"state": "merged"}])
def test_review_is_not_answered_on_a_fork_the_default_branch_or_a_closed_pull_request(github, fields):
    github.server.git("branch", "topic", "main")
    pull = github.server.add_pull("topic")
    github.server.add_comment(50, "maintainer", "Add, please.")
    github.save(issue=github.fetch(50).issue)
    pull.update(fields)
    with pytest.raises(Obstacle):
        github.propose()
    assert github.server.git("rev-list", "--all", "--count") == "1"


def test_a_bundle_cannot_turn_an_issue_into_the_merge_request_of_the_same_number(gitlab):
    gitlab.server.git("branch", "topic", "main")
    gitlab.server.add_pull("topic")
    gitlab.server.add_comment(50, "maintainer", "Add, please.")
    gitlab.save(issue=gitlab.fetch("!50").issue)
    with pytest.raises(BadInput, match="made for a pull request's review"):
        gitlab.propose(issue="50")


def test_a_shallow_clone_proposes_on_a_base_that_has_moved(github, tmp_path):
    github.project.commit({"more.txt": "history"}).git("push", "-q", "origin", "main")
    github.server.git("clone", "-q", "--depth=1", github.server.bare.as_uri(), str(tmp_path / "shallow"))
    github.save()
    github.push({"other.py": "x = 1\n"})
    propose(github.out, ProposeOptions(tmp_path / "shallow", **github.named))
    assert github.server.git("diff", "--name-only", f"main...{BRANCH}") == "calc.py"


def test_a_refused_push_opens_nothing(github):
    hook = github.server.bare / "hooks" / "pre-receive"
    hook.parent.mkdir()
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    github.save()
    with pytest.raises(CannotFinish, match=r"(?s)declined.*has permission"):
        github.propose()
    assert github.server.writes() == []
