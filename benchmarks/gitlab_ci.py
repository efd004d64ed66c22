"""From a labelled issue to a draft, through the pipeline of `init --ci gitlab` under gitlab-ci-local.

    python -m benchmarks.gitlab_ci REPOSITORY ISSUE --source WHEEL --wheels FOLDER

GitLab is the tests' server on loopback. A schedule starts the pipeline, with no variable of its own.
Afterwards the review's job runs on the draft's branch.

It all happens under bubblewrap, with no network but loopback, and with an empty /tmp and /usr/local/bin for
the jobs to write to. So pip installs from FOLDER alone, and no argument may lie in those two. PATH must have
gitlab-ci-local, node, rsync, and first of all the project's version of `python`.
"""

import argparse
import json
import os
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from benchmarks.ci import BRANCH, bare_copy, git, title_and_body, with_workflows
from tests.forge import servers

_CUT_OFF = (
    *("bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"),
    *("--tmpfs", "/tmp", "--tmpfs", "/usr/local/bin"),
)
_WORK = Path("/tmp/work")


def run_pipeline(server: servers.GitLab, branch: str, wheels: Path, **variables: str) -> bool:
    checkout = _WORK / branch
    git("clone", "-q", "-b", branch, server.bare, checkout)
    git("-C", checkout, "remote", "set-url", "origin", f"{server.url}/o/n.git")
    # Child pipelines get these, as they do a project's variables, and not those of the command line.
    of_the_project = {
        "GITLAB_TOKEN": {"values": {"fixer-bot/read": "read-only", "fixer-bot/propose": servers.TOKEN}},
        "CI_API_V4_URL": server.api_url,
        "CI_PROJECT_ID": "o%2Fn",
        "CI_REPOSITORY_URL": server.url.replace("//", f"//gitlab-ci-token:{servers.TOKEN}@") + "/o/n.git",
    }
    settings = _WORK / "home/.gitlab-ci-local/variables.yml"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text(json.dumps({"global": of_the_project}))
    command = ["gitlab-ci-local", "--force-shell-executor", "--shell-isolation", "--no-artifacts-to-source"]
    command += ["--home", str(_WORK / "home")]
    for name, value in variables.items():
        command += ["--variable", f"{name}={value}"]
    env = os.environ | {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels.resolve())}
    env.pop("FIXER_BOT", None)
    env["PATH"] += f"{os.pathsep}/usr/local/bin"
    return subprocess.run(command, cwd=checkout, env=env).returncode == 0


def run_pipelines(arguments: argparse.Namespace) -> bool:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise SystemExit("gitlab-ci-local is started only where there is no network but loopback")
    copy = with_workflows(arguments.repository, "gitlab", arguments.source, _WORK / "copy")
    with closing(servers.GitLab(bare_copy(copy))) as server:
        server.add_issue(1, *title_and_body(arguments.issue))
        swept = run_pipeline(server, "main", arguments.wheels, CI_PIPELINE_SOURCE="schedule")
        drafts = [pull["body"] for pull in server.pulls.values() if pull["draft"]]
        print(*drafts, *server.said_on(1), sep="\n\n", flush=True)
        if not (swept and drafts):
            return False
        return run_pipeline(
            server,
            BRANCH,
            arguments.wheels,
            CI_PIPELINE_SOURCE="merge_request_event",
            CI_MERGE_REQUEST_DIFF_BASE_SHA=server.git("rev-parse", "main"),
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("issue", type=Path)
    parser.add_argument("--source", required=True, help="fixer-bot, as a requirement for pip")
    parser.add_argument("--wheels", required=True, type=Path, help="all that the jobs install")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.inside:
        return 0 if run_pipelines(arguments) else 1
    again = [sys.executable, "-m", "benchmarks.gitlab_ci", "--inside", *sys.argv[1:]]
    return subprocess.run([*_CUT_OFF, *again]).returncode


if __name__ == "__main__":
    raise SystemExit(main())
