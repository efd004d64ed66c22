import pytest

from fixer_bot.errors import BadInput, CannotFinish
from fixer_bot.forge import marks
from tests.forge.servers import ME, TOKEN


def test_reads_every_page_of_comments_but_our_own(stage):
    for body in ("One.", "Two. <!-- never closed", "Three.", "Four.", "Five."):
        stage.server.add_comment(7, "stranger", body)
    stage.server.add_comment(7, ME, marks.marked("No fix.", "status"))
    for reference in (7, "#7", stage.server.page(7) + "#note_1"):
        fetched = stage.fetch(reference)
        issue = fetched.issue
        assert (issue.title, issue.number, issue.url) == ("add subtracts", 7, stage.server.page(7))
        assert issue.text.startswith("add subtracts\n\nadd(2, 3) gives -1.\n\nOne.\n\nTwo.")
        assert issue.text.endswith("Three.\n\nFour.\n\nFive.") and fetched.base_commit is None


def test_an_issue_with_no_body_is_its_title(stage):
    stage.server.add_issue(8, "add subtracts", None)
    assert stage.fetch(8).issue.text == "add subtracts"


def test_a_missing_issue_is_bad_input(stage):
    with pytest.raises(BadInput, match="9 was not found"):
        stage.fetch(9)


def test_a_server_that_only_the_url_names_gets_no_token(stage):
    stage.fetch(stage.server.page(7), api_url=None, forge=None, project=None)
    assert stage.server.requests
    assert not any(TOKEN in str(request.headers) for request in stage.server.requests)


def test_what_gitlab_keeps_from_the_public_is_not_read(gitlab):
    gitlab.server.add_comment(7, "maintainer", "Between us.")["internal"] = True
    gitlab.server.add_comment(7, "maintainer", "added a label")["system"] = True
    assert gitlab.fetch(7).issue.body == "add(2, 3) gives -1."
    gitlab.server.issues[7]["confidential"] = True
    with pytest.raises(BadInput, match="confidential"):
        gitlab.fetch(7)


def test_what_another_bot_says_on_gitlab_is_no_part_of_the_issue(gitlab):
    gitlab.server.users += ("project_1_bot_4ffc",)
    gitlab.server.add_comment(7, "project_1_bot_4ffc", "This issue is stale.")
    assert gitlab.fetch(7).issue.body == "add(2, 3) gives -1."


def test_a_review_is_the_unresolved_comments_of_people_with_write_access(stage):
    server = stage.server
    server.git("branch", "topic", "main")
    server.add_pull("topic")
    server.add_comment(50, "maintainer", "Wanted.", thread="first")
    server.add_comment(50, "stranger", "Slipped in.", thread="first")
    server.add_comment(50, "maintainer", "Settled.", thread="second", resolved=True)
    server.add_comment(50, "stranger", "Uninvited.", thread="third")
    general = server.add_comment(50, "maintainer", "Also wanted.")
    keys = [f"{kind}-{general['id']}" for kind in ("comment", "note")]
    server.add_comment(50, "stranger", marks.marked("Never mind that.", "answered", keys))
    fetched = stage.fetch(server.page(50))
    assert fetched.issue.body.split("\n\n")[1:] == ["On `calc.py:2`:", "Wanted.", "Also wanted."]
    assert fetched.base_commit == server.git("rev-parse", "topic")


def test_comments_are_not_taken_for_unresolved_when_the_forge_cannot_say(github):
    github.server.git("branch", "topic", "main")
    github.server.add_pull("topic")
    github.server.add_comment(50, "maintainer", "Settled", thread="a", resolved=True)
    github.server.fail("POST", "graphql", 200, {"errors": [{"message": "Not accessible"}]})
    with pytest.raises(CannotFinish, match="Not accessible"):
        github.fetch(50)


def test_a_reviews_summary_counts_until_it_is_dismissed_or_its_author_approves(github):
    github.server.git("branch", "topic", "main")
    github.server.add_pull("topic")
    states = ("CHANGES_REQUESTED", "APPROVED", "DISMISSED", "COMMENTED", "PENDING")
    github.server.reviews += [
        {"id": id, "state": state, "body": state, "user": {"login": "maintainer"}}
        for id, state in enumerate(states)
    ]
    assert github.fetch(50).issue.body.split("\n\n")[1:] == ["COMMENTED"]


def test_a_sweep_lists_the_labelled_issues_that_have_no_answer_yet(stage):
    server = stage.server
    for number in range(8, 13):
        server.add_issue(number, "Another", "")
    server.issues[8]["labels"] = []
    server.add_pull("fixer-bot/issue-9")
    server.add_pull("fixer-bot/issue-10")["state"] = "closed"
    server.add_comment(11, ME, marks.marked("No fix.", "status"))
    listed = stage.project.run("issues", "--api-url", server.api_url, "--project", "o/n")
    assert listed.stdout.split() == ["7", "12"]
