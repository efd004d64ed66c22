"""From a labelled issue to a draft, through the steps that `init --ci` writes, on a copy of a real project.

    python -m benchmarks.ci REPOSITORY ISSUE --source WHEEL --python 3.12=PREFIX/bin [--forge gitea]

GitHub is the tests' server on loopback. Gitea is real: set GITEA to its binary. Afterwards the review
workflow runs on the draft's branch.
"""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from fixer_bot.forge.workflows import write_workflows
from tests.forge import jobs, real_gitea, servers

BRANCH = "fixer-bot/issue-1"


@dataclass
class Hosted:
    remote: str
    login: str  # an HTTP header, for git
    read_token: str
    write_token: str
    variables: dict[str, str]
    drafts: object  # a function that lists their descriptions
    comments: object


def git(*args: object) -> None:
    subprocess.run(["git", *map(str, args)], check=True)


@contextmanager
def github(repository: Path, title: str, body: str, folder: Path) -> Iterator[Hosted]:
    bare = folder / "origin.git"
    git("init", "-q", "--bare", "-b", "main", bare)
    git("-C", repository, "push", "-q", bare, "HEAD:refs/heads/main")
    server = servers.GitHub(bare)
    server.add_issue(1, title, body)
    yield Hosted(
        str(bare),
        "Accept: */*",
        servers.TOKEN,
        servers.TOKEN,
        jobs.forge_variables(server.url, server.api_url, "o/n"),
        lambda: [pull["body"] for pull in server.pulls.values() if pull["draft"]],
        lambda: server.said_on(1),
    )
    server.close()


@contextmanager
def gitea(repository: Path, title: str, body: str, folder: Path) -> Iterator[Hosted]:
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
        yield Hosted(
            remote,
            login,
            server.tokens["reader"],
            server.tokens["robot"],
            jobs.forge_variables(server.url, f"{server.url}/api/v1", "owner/project")
            | {"GITEA_ACTIONS": "true"},
            lambda: [pull["body"] for pull in server.call("owner", "GET", f"{path}/pulls") if pull["draft"]],
            lambda: [said["body"] for said in server.call("owner", "GET", f"{path}/issues/1/comments")],
        )


def run_workflows(arguments: argparse.Namespace, hosted: Hosted, folder: Path) -> bool:
    fixing, reviewing = write_workflows(arguments.repository, arguments.forge, arguments.source)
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
    )
    if arguments.installed:
        link = f'ln -s "{arguments.installed}" "$RUNNER_TEMP/fixer-bot"; mkdir "$RUNNER_TEMP/bin"'
        on_path = (
            'ln -s ../fixer-bot/bin/fixer-bot "$RUNNER_TEMP/bin"; echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"'
        )
        runner.stand_ins["Install fixer-bot"] = f"{link}; {on_path}"
    results = runner.run(fixing)
    drafts = hosted.drafts()
    if drafts:
        checked_out = BRANCH
        runner.github = {"event": {"pull_request": {"base": {"ref": "main"}}}}
        results |= runner.run(reviewing)
    for job, step, code, output in runner.log:
        print(f"--- {job}: {step}: exit {code}\n{output[-2500:]}".rstrip())
    print(*drafts, *hosted.comments(), results, sep="\n\n")
    return bool(drafts) and "failure" not in results.values()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("issue", type=Path)
    parser.add_argument("--forge", choices=["github", "gitea"], default="github")
    parser.add_argument("--source", required=True, help="fixer-bot, as a requirement for pip")
    parser.add_argument("--python", action="append", required=True, metavar="VERSION=BIN")
    parser.add_argument("--installed", help="an environment with fixer-bot, to spare each job installing it")
    arguments = parser.parse_args()
    title, _, body = arguments.issue.read_text().partition("\n")
    host = github if arguments.forge == "github" else gitea
    with (
        tempfile.TemporaryDirectory() as folder,
        host(arguments.repository, title.lstrip("# "), body, Path(folder)) as hosted,
    ):
        return 0 if run_workflows(arguments, hosted, Path(folder)) else 1


if __name__ == "__main__":
    raise SystemExit(main())
