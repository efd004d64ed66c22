"""From a labelled issue to a draft, through the steps that `init --ci` writes, on a copy of a real project.

    python -m benchmarks.ci REPOSITORY ISSUE --source WHEEL --python 3.12=PREFIX/bin [--forge gitea]

GitHub is the tests' server on loopback. Gitea is real: set GITEA to its binary. Afterwards the review
workflow runs on the draft's branch.
"""

import argparse
import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from fixer_bot.forge.workflows import write_workflows
from tests.forge import jobs, real_gitea, servers

BRANCH = "fixer-bot/issue-1"
_SHOWN_OF_A_STEP = 2500  # characters


@dataclass(frozen=True)
class Hosted:
    """A project on a forge, with one labelled issue."""

    remote: str
    login: str  # an HTTP header, for git
    read_token: str
    write_token: str
    variables: dict[str, str]
    drafts: Callable[[], list[str]]  # their descriptions
    comments: Callable[[], list[str]]


def git(*args: object) -> None:
    subprocess.run(["git", *map(str, args)], check=True)


def with_workflows(repository: Path, forge: str, source: str, copy: Path) -> Path:
    """A copy of the project with the files of `init --ci` committed."""
    git("clone", "-q", repository, copy)
    write_workflows(copy, forge, source)
    git("-C", copy, "add", "-A")
    git("-C", copy, "-c", "user.name=Owner", "-c", "user.email=owner@example.com", "commit", "-qm", "Add CI")
    return copy


def title_and_body(issue: Path) -> tuple[str, str]:
    title, _, body = issue.read_text().partition("\n")
    return title.lstrip("# "), body


def bare_copy(repository: Path) -> Path:
    bare = repository.with_name("origin.git")
    git("init", "-q", "--bare", "-b", "main", bare)
    git("-C", repository, "push", "-q", bare, "HEAD:refs/heads/main")
    return bare


@contextmanager
def github(repository: Path, title: str, body: str) -> Iterator[Hosted]:
    with closing(servers.GitHub(bare_copy(repository))) as server:
        server.add_issue(1, title, body)
        yield Hosted(
            f"{server.url}/o/n.git",
            f"Authorization: Basic {servers.LOGIN}",
            "read-only",
            servers.TOKEN,
            jobs.forge_variables(server.url, server.api_url, "o/n"),
            lambda: [pull["body"] for pull in server.pulls.values() if pull["draft"]],
            lambda: server.said_on(1),
        )


@contextmanager
def gitea(repository: Path, title: str, body: str) -> Iterator[Hosted]:
    with real_gitea.serving() as server:
        path, remote = "/repos/owner/project", f"{server.url}/owner/project.git"
        login = f"Authorization: token {server.tokens['owner']}"
        server.call("owner", "POST", "/user/repos", name="project", private=True, default_branch="main")
        for user, permission in (("robot", "write"), ("reader", "read")):
            server.call("owner", "PUT", f"{path}/collaborators/{user}", permission=permission)
        git("-C", repository, "-c", f"http.extraHeader={login}", "push", "-q", remote, "HEAD:refs/heads/main")
        real_gitea.until(lambda: not server.call("owner", "GET", path)["empty"])
        label = server.call("owner", "POST", f"{path}/labels", name="fixer-bot", color="#00aa00")
        server.call("owner", "POST", f"{path}/issues", title=title, body=body, labels=[label["id"]])
        variables = jobs.forge_variables(server.url, f"{server.url}/api/v1", "owner/project")
        yield Hosted(
            remote,
            login,
            server.tokens["reader"],
            server.tokens["robot"],
            variables | {"GITEA_ACTIONS": "true"},
            lambda: [pull["body"] for pull in server.call("owner", "GET", f"{path}/pulls") if pull["draft"]],
            lambda: [said["body"] for said in server.call("owner", "GET", f"{path}/issues/1/comments")],
        )


class Log:
    """Prints each step as it ends, with its CPU time."""

    def __init__(self) -> None:
        self._spent = self._cpu_seconds()

    @staticmethod
    def _cpu_seconds() -> float:
        times = os.times()
        return times.children_user + times.children_system

    def __call__(self, job: str, step: str, code: int, output: str) -> None:
        before, self._spent = self._spent, self._cpu_seconds()
        heading = f"--- {job}: {step}: exit {code}, {self._spent - before:.0f} s"
        print(f"{heading}\n{output[-_SHOWN_OF_A_STEP:]}".rstrip(), flush=True)


def linking(environment: Path) -> str:
    """A step that stands in for installing fixer-bot."""
    return f"""
        ln -s {shlex.quote(str(environment.resolve()))} "$RUNNER_TEMP/fixer-bot"
        mkdir "$RUNNER_TEMP/bin"
        ln -s ../fixer-bot/bin/fixer-bot "$RUNNER_TEMP/bin"
        echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
    """


def run_workflows(arguments: argparse.Namespace, hosted: Hosted, workflows: Path, folder: Path) -> bool:
    checked_out = "main"

    def clone(into: Path) -> None:
        git("-c", f"http.extraHeader={hosted.login}", "clone", "-q", "-b", checked_out, hosted.remote, into)

    runner = jobs.Runner(
        folder,
        clone,
        jobs.labelled(1, hosted.read_token),
        {"FIXER_BOT_TOKEN": hosted.write_token},
        os.environ | hosted.variables | {"PATH": os.defpath},
        dict(named.split("=") for named in arguments.python),
        on_step=Log(),
    )
    if arguments.installed:
        runner.stand_ins["Install fixer-bot"] = linking(arguments.installed)
    results = runner.run(workflows / "fixer-bot.yml")
    drafts = hosted.drafts()
    if drafts:
        checked_out = BRANCH
        runner.github = {"event": {"pull_request": {"base": {"ref": "main"}}}}
        results |= runner.run(workflows / "fixer-bot-review.yml")
    print(*drafts, *hosted.comments(), results, sep="\n\n")
    return bool(drafts) and "failure" not in results.values()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("issue", type=Path)
    parser.add_argument("--forge", choices=["github", "gitea"], default="github")
    parser.add_argument("--source", required=True, help="fixer-bot, as a requirement for pip")
    parser.add_argument("--python", action="append", required=True, metavar="VERSION=BIN")
    parser.add_argument(
        "--installed", type=Path, help="an environment with fixer-bot, to spare each job installing it"
    )
    arguments = parser.parse_args()
    host = github if arguments.forge == "github" else gitea
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        copy = with_workflows(arguments.repository, arguments.forge, arguments.source, folder / "copy")
        with host(copy, *title_and_body(arguments.issue)) as hosted:
            succeeded = run_workflows(arguments, hosted, copy / f".{arguments.forge}/workflows", folder)
    return 0 if succeeded else 1


if __name__ == "__main__":
    raise SystemExit(main())
