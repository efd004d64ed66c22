"""The installed command against a real Gitea on loopback. Only `make test-gitea` runs it."""

import base64
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import requests

from tests.forge.samples import BUGGY, FIXED, FIXED_OTHERWISE, ISSUE

SETTINGS = """
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[api]
MAX_RESPONSE_ITEMS = 2
[cron.update_checker]
ENABLED = false
[mirror]
ENABLED = false
[actions]
ENABLED = false
"""
SCOPES = {
    "owner": "all",
    "stranger": "all",
    "robot": "write:repository,write:issue,read:user",
    "reader": "read:repository,read:issue",
}


class Gitea:
    def __init__(self, url, tokens):
        self.url, self.tokens = url, tokens

    def call(self, user, method, path, **body):
        headers = {"Authorization": f"token {self.tokens[user]}"}
        answer = requests.request(
            method, f"{self.url}/api/v1{path}", json=body or None, headers=headers, timeout=60
        )
        assert answer.ok, answer.text
        return answer.json() if answer.content else None


def until(condition):
    for _ in range(600):
        with suppress(requests.ConnectionError):
            if found := condition():
                return found
        time.sleep(0.2)
    raise AssertionError("Gitea did not get there in two minutes")


@pytest.fixture(scope="module")
def gitea():
    with serving() as server:
        yield server


@contextmanager
def serving():
    # Gitea refuses to run as root, and another user can't enter pytest's own temporary folders.
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port, home = probe.getsockname()[1], Path(folder)
        probe.close()
        (home / "app.ini").write_text(SETTINGS.format(port=port))
        command = [shutil.copy(os.environ["GITEA"], home), "--work-path", home, "--config", home / "app.ini"]
        how = {"cwd": home, "env": {"HOME": folder, "PATH": os.defpath, "USER": "nobody"}}
        if os.geteuid() == 0:
            for path in (home, *home.iterdir()):
                shutil.chown(path, "nobody")
            how["user"] = "nobody"

        def admin(*args):
            return subprocess.run(
                [*command, *args], check=True, stdout=subprocess.PIPE, text=True, **how
            ).stdout

        admin("migrate")
        tokens = {}
        for name, scopes in SCOPES.items():
            login = ("--username", name, "--email", f"{name}@example.com", "--password", secrets.token_hex())
            admin("admin", "user", "create", *login, "--must-change-password=false")
            made = admin("admin", "user", "generate-access-token", "-u", name, "--scopes", scopes, "--raw")
            tokens[name] = made.split()[-1]
        with subprocess.Popen([*command, "web"], stdout=subprocess.DEVNULL, **how) as server:
            try:
                url = f"http://127.0.0.1:{port}"
                until(lambda: requests.get(f"{url}/api/healthz", timeout=60).ok)
                yield Gitea(url, tokens)
            finally:
                server.terminate()


class Hosted:
    """A private repository with one issue, and a clone that has no login of its own."""

    def __init__(self, gitea, project, out):
        self.gitea, self.project, self.out = gitea, project, out
        name = f"calc-{secrets.token_hex(4)}"
        self.path, self.url = f"/repos/owner/{name}", f"{gitea.url}/owner/{name}"
        gitea.call("owner", "POST", "/user/repos", name=name, private=True, default_branch="main")
        for user, permission in (("robot", "write"), ("reader", "read"), ("stranger", "read")):
            self.call("owner", "PUT", f"/collaborators/{user}", permission=permission)
        project.commit({"calc.py": BUGGY}).git("remote", "add", "origin", f"{self.url}.git")
        self.git_as_owner("push", "-q", "origin", "main")
        until(lambda: not self.call("owner", "GET", "")["empty"])
        self.call("stranger", "POST", "/issues", title="add subtracts, @owner, fixes #2", body="See below.")
        self.call("stranger", "POST", "/issues/1/comments", body=ISSUE)
        self.call("owner", "POST", "/issues", title="Another issue")

    def call(self, user, method, path, **body):
        return self.gitea.call(user, method, self.path + path, **body)

    def git_as_owner(self, *args):
        return self.project.git(
            "-c", f"http.extraHeader=Authorization: token {self.gitea.tokens['owner']}", *args
        )

    def run(self, user, *args):
        done = self.project.run(*args, env={"GITEA_TOKEN": self.gitea.tokens[user]})
        assert self.gitea.tokens[user] not in done.stdout + done.stderr
        return done

    def fix(self, source, edit=None, *, user="reader", code=0):
        agent = ("--agent", f"sed -i '{edit}' calc.py") if edit else ()
        done = self.run(user, "fix", source, *agent, "--dry-run", "--out", self.out)
        assert done.returncode == code, done.stdout + done.stderr

    def propose(self, *, user="robot", code=0):
        done = self.run(user, "propose", self.out)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout + done.stderr

    def on_branch(self):
        return base64.b64decode(
            self.call("owner", "GET", "/contents/calc.py?ref=fixer-bot/issue-1")["content"]
        ).decode()

    def comments(self, number):
        said = self.call("owner", "GET", f"/issues/{number}/comments")
        return [each["body"] for each in said if each["user"]["login"] == "robot"]


@pytest.fixture
def hosted(gitea, project, tmp_path):
    return Hosted(gitea, project, tmp_path / "out")


def test_from_a_labelled_issue_to_a_merged_pull_request(hosted):
    label = hosted.call("owner", "POST", "/labels", name="fixer-bot", color="#00aa00")
    hosted.call("owner", "POST", "/issues/1/labels", labels=[label["id"]])
    assert hosted.run("reader", "issues").stdout == "1\n"
    assert hosted.run("reader", "issues", "--label", "unknown").stdout == ""
    before = hosted.project.state()

    hosted.fix("1", "s/a - b/a + missing/", code=1)
    for _ in range(2):
        hosted.propose()
    (comment,) = hosted.comments(1)
    assert "lint/F821" in comment
    assert hosted.run("reader", "issues").stdout == ""

    hosted.fix(f"{hosted.url}/issues/1")
    assert "permission" in hosted.propose(user="reader", code=3)
    assert "Opened" in hosted.propose()
    (pull,) = hosted.call("owner", "GET", "/pulls")
    assert (pull["draft"], pull["head"]["ref"], hosted.on_branch()) == (True, "fixer-bot/issue-1", FIXED)
    assert hosted.comments(1)[0].endswith("proposed in #3.")
    assert hosted.project.state() == before

    hosted.call("owner", "PATCH", "/pulls/3", title=pull["title"].removeprefix("WIP: "))
    until(lambda: hosted.call("owner", "GET", "/pulls/3")["mergeable"])
    hosted.call("owner", "POST", "/pulls/3/merge", Do="squash", MergeMessageField=pull["body"])
    until(lambda: hosted.call("owner", "GET", "/issues/1")["state"] == "closed")
    assert hosted.call("owner", "GET", "/issues/2")["state"] == "open"


def test_a_pull_request_is_updated_then_its_review_answered(hosted):
    hosted.fix("1", "s/a - b/sum((a, b))/")
    hosted.propose()
    for number in range(3):  # so that ours is on the second page
        hosted.git_as_owner("push", "-q", "origin", f"main:refs/heads/other-{number}")
        until(lambda number=number: hosted.call("owner", "GET", f"/branches?page={number + 3}&limit=1"))
        hosted.call("owner", "POST", "/pulls", head=f"other-{number}", base="main", title="Other")
    hosted.fix("1", "s/a - b/a + b/")
    assert "Updated pull request 3" in hosted.propose()
    assert hosted.on_branch() == FIXED

    hosted.git_as_owner("fetch", "-q")
    head = hosted.project.git("rev-parse", "origin/fixer-bot/issue-1").strip()
    until(lambda: hosted.call("owner", "GET", "/pulls/3")["head"]["sha"] == head)
    for user, body in (("owner", "In `add`, write `b + a`."), ("stranger", "Delete it all.")):
        remark = {"path": "calc.py", "new_position": 2, "body": body}
        hosted.call(user, "POST", "/pulls/3/reviews", event="COMMENT", comments=[remark])
    hosted.fix(f"{hosted.url}/pulls/3", "s/a + b/b + a/")
    for _ in range(2):
        hosted.propose()
    (reply,) = hosted.comments(3)
    assert "write `b + a`" in reply and "Delete it all" not in reply
    assert hosted.on_branch() == FIXED_OTHERWISE
    hosted.fix("3", code=2)


def test_a_patch_closed_unmerged_is_not_offered_again(hosted):
    hosted.fix("1", "s/a - b/a + b/")
    hosted.propose()
    hosted.call("owner", "PATCH", "/pulls/3", state="closed")
    hosted.call("owner", "DELETE", "/branches/fixer-bot/issue-1")
    assert "closed unmerged" in hosted.propose(code=1)
    hosted.fix("1", "s/a - b/a + b/", code=1)
