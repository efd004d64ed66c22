import json
import os
import re
import shutil
import subprocess
from importlib import metadata
from pathlib import Path
from types import SimpleNamespace

import jsonschema
import pytest
import yaml

from fixer_bot.errors import BadInput
from fixer_bot.forge import marks, source
from fixer_bot.forge.connection import connect
from fixer_bot.forge.issues import waiting_issues
from fixer_bot.forge.site import find_site
from fixer_bot.forge.workflows import write_workflows
from tests.forge import jobs, servers

SOURCE = "git+https://git.example/o/fixer-bot@" + "a" * 40
ACTION = Path(__file__).parents[2] / "action.yml"


def written(root, forge):
    return {file.name: yaml.safe_load(file.read_text()) for file in write_workflows(root, forge, SOURCE)}


def shell(script, folder, prints="", code=0, **env):
    """Run a step with a stand-in for fixer-bot that records its arguments."""
    command = folder / "fixer-bot/bin/fixer-bot"
    command.parent.mkdir(parents=True, exist_ok=True)
    command.write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" > "{folder}/args"\nprintf "{prints}"\nexit {code}\n')
    command.chmod(0o755)
    (folder / "output").write_text("")
    env |= {"PATH": f"{command.parent}:{os.defpath}", "RUNNER_TEMP": str(folder), "GITHUB_OUTPUT": "output"}
    return subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=folder, env=env).returncode


@pytest.mark.parametrize("forge", ["github", "gitea"])
def test_no_job_both_runs_foreign_code_and_can_write(tmp_path, forge):
    jobs = {}
    for workflow in written(tmp_path, forge).values():
        assert (workflow["permissions"], workflow["env"]["FIXER_BOT_SOURCE"]) == ({}, SOURCE)
        jobs |= workflow["jobs"]
    for name, job in jobs.items():
        scripts = "\n".join(step.get("run", "") for step in job["steps"])
        foreign = "/project" in scripts
        assert foreign == (name in ("fix", "review"))
        assert not (foreign and ("write" in job["permissions"].values() or "secrets." in json.dumps(job)))
        assert ("--sandbox require" in scripts) == (name == "fix")
        assert "${{" not in scripts


@pytest.mark.parametrize(
    ("number", "listed", "output"),
    [
        ("12", "", "issues=[12]\n"),
        ("", r"3\n4\n", "issues=[3,4]\n"),
        ("", "", "issues=[]\n"),
        ("1,2", "", ""),
    ],
)
def test_the_matrix_holds_the_labelled_issue_or_the_sweep(tmp_path, number, listed, output):
    step = written(tmp_path, "github")["fixer-bot.yml"]["jobs"]["choose"]["steps"][-1]
    assert shell(step["run"], tmp_path, listed, NUMBER=number) == (0 if output else 1)
    assert (tmp_path / "output").read_text() == output


@pytest.mark.parametrize(("asked", "wanted"), [("", ["3", "4"]), ("!12", ["!12"])])
def test_gitlab_makes_a_pipeline_for_each_issue(tmp_path, asked, wanted):
    files = written(tmp_path, "gitlab")
    assert files[".gitlab-ci.yml"] == {"include": [{"local": ".gitlab/fixer-bot.yml"}]}
    script = "\n".join(files["fixer-bot.yml"]["fixer-bot-choose"]["script"])
    assert shell(script, tmp_path, r"3\n4\n", FIXER_BOT=asked) == 0
    triggers = yaml.safe_load((tmp_path / "fixer-bot-matrix.yml").read_text()).values()
    assert [job["variables"]["FIXER_BOT_NUMBER"] for job in triggers] == wanted


def test_gitlabs_schema_accepts_the_pipeline_and_those_that_it_generates(tmp_path):
    schemas = metadata.distribution("check-jsonschema").locate_file("check_jsonschema/builtin_schemas/vendor")
    validator = jsonschema.Draft7Validator(json.loads((schemas / "gitlab-ci.json").read_bytes()))
    files = written(tmp_path, "gitlab")
    pipelines = list(files.values())
    for listed in (r"3\n4\n", ""):
        shell(
            "\n".join(files["fixer-bot.yml"]["fixer-bot-choose"]["script"]),
            tmp_path,
            listed,
            FIXER_BOT="sweep",
        )
        pipelines.append(yaml.safe_load((tmp_path / "fixer-bot-matrix.yml").read_text()))
    assert [error.message for each in pipelines for error in validator.iter_errors(each)] == []


@pytest.mark.parametrize(("merged_with", "base"), [("", "fork"), ("tip", "tip")])
def test_gitlab_reviews_against_what_the_pipeline_merged_with(tmp_path, merged_with, base):
    script = "\n".join(written(tmp_path, "gitlab")["fixer-bot.yml"]["fixer-bot-review"]["script"][1:])
    shell(
        script,
        tmp_path,
        CI_MERGE_REQUEST_TARGET_BRANCH_SHA=merged_with,
        CI_MERGE_REQUEST_DIFF_BASE_SHA="fork",
    )
    assert f"--base\n{base}\n" in (tmp_path / "args").read_text()


def test_github_reviews_against_the_base_branch_as_it_is_now(tmp_path):
    job = written(tmp_path, "github")["fixer-bot-review.yml"]["jobs"]["review"]
    assert job["env"]["BASE"] == "origin/${{ github.event.pull_request.base.ref }}"
    assert job["steps"][0]["with"]["fetch-depth"] == 0
    [review] = re.findall(r"fixer-bot review [^\n]*", "".join(step.get("run", "") for step in job["steps"]))
    assert " --run " in review


@pytest.mark.parametrize(
    ("pipeline", "wanted"),
    [
        ("stages:\n  - build # no test\n  - unit-test\ntest:\n  script: x\n", ["`stages:`", "`workflow:"]),
        ("stages:\n- build\n\n- test\n", ["`workflow:"]),
        ("stages: [test]\nworkflow: {rules: [if: $CI_MERGE_REQUEST_IID]}\n", []),
    ],
)
def test_what_an_existing_gitlab_pipeline_lacks_is_said(tmp_path, pipeline, wanted):
    (tmp_path / ".gitlab-ci.yml").write_text(pipeline)
    notices = []
    write_workflows(tmp_path, "gitlab", SOURCE, notices.append)
    assert [each for each in ("`stages:`", "`workflow:") if each in str(notices)] == wanted


@pytest.mark.parametrize(
    ("command", "code", "wanted"), [("fix", 1, 0), ("fix", 3, 3), ("review", 1, 1), ("propose", 0, 0)]
)
def test_the_action_passes_inputs_as_words_and_fails_when_it_should(tmp_path, command, code, wanted):
    script = yaml.safe_load(ACTION.read_text())["runs"]["steps"][-1]["run"]
    inputs = {"COMMAND": command, "ISSUE": "7", "ARGS": "--hint\n$(two words)\n"}
    assert shell(script, tmp_path, code=code, **inputs) == wanted
    assert "\n--hint\n$(two words)\n" in (tmp_path / "args").read_text()
    assert f"exit-code={code}" in (tmp_path / "output").read_text()


@pytest.mark.parametrize(
    "linter", [("actionlint",), ("zizmor", "--offline", ACTION)], ids=lambda words: words[0]
)
def test_the_linters_pass_them(tmp_path, linter):
    if not shutil.which(linter[0]):
        pytest.skip(f"{linter[0]} is not installed")
    files = [file for forge in ("github", "gitea") for file in write_workflows(tmp_path, forge, SOURCE)]
    done = subprocess.run([*linter, *files], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("failing", "said"),
    [("Install the project's dependencies", "saved no report"), ("Install fixer-bot", "could not start")],
)
def test_whichever_installation_fails_the_issue_gets_its_comment(github, tmp_path, failing, said):
    server = github.server
    runner = jobs.Runner(
        tmp_path / "runner",
        lambda into: server.git("clone", "-q", ".", str(into)),
        jobs.labelled(7, servers.TOKEN),
        {},
        os.environ | jobs.forge_variables(server.url, server.api_url, "o/n"),
        stand_ins={"Install fixer-bot": ":", failing: "exit 1"},
    )
    runner.run(write_workflows(github.project.root, "github", SOURCE)[0])
    [comment] = server.said_on(7)
    assert said in comment and "/o/n/actions/runs/1" in comment
    assert waiting(github) == [7]


def waiting(stage):
    return [ticket.number for ticket in waiting_issues(connect(find_site("", **stage.named)), "fixer-bot")]


def test_where_gitlab_cannot_start_each_waiting_issue_is_told_once(gitlab, tmp_path):
    server = gitlab.server
    server.add_issue(8, "Answered", "")
    server.add_comment(8, servers.ME, marks.marked("No fix.", "status"))
    telling, sweep = written(tmp_path, "gitlab")["fixer-bot.yml"]["fixer-bot-explain"]["script"]
    env = os.environ | {"CI_API_V4_URL": server.api_url, "CI_PROJECT_ID": "o%2Fn", "CI_PIPELINE_URL": "LOG"}
    env.pop("FIXER_BOT", None)
    for _ in range(2):
        subprocess.run(["bash", "-eo", "pipefail", "-c", "\n".join([*telling, sweep])], env=env, check=True)
    [comment] = server.said_on(7)
    assert "could not start" in comment and comment.endswith("LOG")
    assert (len(server.said_on(8)), waiting(gitlab)) == (1, [7])


def test_running_init_again_follows_the_project_and_keeps_the_source(tmp_path, monkeypatch):
    monkeypatch.setattr("fixer_bot.forge.workflows.own_source", lambda: "fixer-bot @ file:///here")
    file, _ = write_workflows(tmp_path, "github", SOURCE)
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    (tmp_path / ".python-version").write_text("3.13.2\n")
    write_workflows(tmp_path, "github")
    assert set(re.findall(r'python-version: "(.*)"', file.read_text())) == {"3.13"}
    assert SOURCE in file.read_text()


def test_an_edited_file_is_never_overwritten(tmp_path):
    first, second = write_workflows(tmp_path, "github", SOURCE)
    assert write_workflows(tmp_path, "github", SOURCE) == [first, second]
    first.unlink()
    second.write_text("mine")
    with pytest.raises(BadInput, match="nothing was written"):
        write_workflows(tmp_path, "github", SOURCE)
    assert (first.exists(), second.read_text()) == (False, "mine")
    (tmp_path / ".gitlab-ci.yml").write_text("mine")
    notices = []
    write_workflows(tmp_path, "gitlab", SOURCE, notices.append)
    assert (tmp_path / ".gitlab-ci.yml").read_text() == "mine" and "include:" in notices[-1].message


@pytest.mark.parametrize(
    "given",
    [
        "fixer-bot",
        "Fixer_Bot[all]",
        "",
        "-r x",
        "${{ secrets.X }}",
        "a\nb",
        "git+https://me:pw@git.example/x",
    ],
)
def test_a_bare_name_or_a_login_is_no_source(tmp_path, given):
    with pytest.raises(BadInput, match="--source"):
        write_workflows(tmp_path, "github", given)
    assert not list(tmp_path.iterdir())


def test_the_default_source_is_this_installs_origin_pinned(project, monkeypatch):
    def source_of(record):
        install = SimpleNamespace(read_text=lambda name: record and json.dumps(record))
        monkeypatch.setattr(source.metadata, "distribution", lambda name: install)
        return source.own_source().removeprefix("fixer-bot @ ")

    from_git = {"url": "https://me:pw@git.example/x", "vcs_info": {"vcs": "git", "commit_id": "abc"}}
    assert source_of(from_git) == "git+https://git.example/x@abc"
    wheel = {"url": "https://git.example/x.whl", "archive_info": {"hashes": {"sha256": "abc"}}}
    assert source_of(wheel) == "https://git.example/x.whl#sha256=abc"
    project.commit({}).git("remote", "add", "origin", "git@git.example:o/n.git")
    from_clone = source_of({"url": project.root.as_uri(), "dir_info": {}})
    assert re.fullmatch(r"git\+https://git\.example/o/n\.git@[0-9a-f]{40}", from_clone)
    with pytest.raises(BadInput, match="--source"):
        source_of(None)
