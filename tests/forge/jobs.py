"""Runs a GitHub or Gitea workflow's own steps on this machine, as far as fixer-bot's workflows need.

Each `run` goes through bash as written. Actions are stood in for: a clone, a Python on the PATH, and folders
for the cache and the artifacts.
"""

import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import yaml


class Values(dict):
    """A context, in which what is missing is empty."""

    def __getattr__(self, name):
        found = self.get(name, Values())
        return Values(found) if isinstance(found, dict) else found

    def __str__(self):
        return ""


def evaluate(expression, contexts, failed):
    python = expression.strip().removeprefix("${{").removesuffix("}}")
    python = python.replace("&&", " and ").replace("||", " or ").replace("labels.*.name", "label_names")
    python = re.sub(r"!(?!=)", " not ", python)
    functions = {
        "always": lambda: True,
        "cancelled": lambda: False,
        "failure": lambda: failed,
        "contains": lambda listed, item: item in listed,
        "fromJSON": lambda text: _Padded(json.loads(text)),
        "hashFiles": lambda *patterns: "",
    }
    return eval(python.strip(), functions, {name: Values(values) for name, values in contexts.items()})


class _Padded(list):
    def __getitem__(self, index):
        return super().__getitem__(index) if index < len(self) else ""


def filled(value, contexts):
    return re.sub(r"\$\{\{(.*?)\}\}", lambda found: str(evaluate(found[1], contexts, False)), str(value))


def is_due(part, contexts, failed):
    condition = str(part.get("if", "True"))
    judges_status = re.search(r"(always|cancelled|failure)\(", condition)
    return (bool(judges_status) or not failed) and bool(evaluate(condition, contexts, failed))


@dataclass
class Runner:
    """`clone` makes a checkout in a folder. `stand_ins` replace the scripts of steps, by name."""

    folder: Path
    clone: object
    github: dict
    secrets: dict
    env: dict
    pythons: dict = field(default_factory=dict)  # version: its `bin`
    stand_ins: dict = field(default_factory=dict)
    on_step: object = lambda job, step, code, output: None

    def run(self, file):
        """Each job's result."""
        workflow, done = yaml.safe_load(file.read_text()), {}
        for name, job in workflow["jobs"].items():
            needs = job.get("needs", [])
            needs = [needs] if isinstance(needs, str) else needs
            contexts = {"github": self.github, "secrets": self.secrets, "inputs": {}, "needs": done}
            done[name] = {"result": "skipped", "outputs": {}}
            if not is_due(job, contexts, any(done[needed]["result"] != "success" for needed in needs)):
                continue
            [(key, values)] = job.get("strategy", {}).get("matrix", {"only": [0]}).items()
            if isinstance(values, str):
                values = evaluate(values, contexts, False)
            env = workflow["env"] | job.get("env", {})
            ended = [self._job(name, job, env, contexts | {"matrix": {key: value}}) for value in values]
            succeeded = all(passed for passed, _ in ended)
            done[name] = {"result": "success" if succeeded else "failure", "outputs": ended[-1][1]}
        return {name: ended["result"] for name, ended in done.items()}

    def _job(self, name, job, env, contexts):
        work, temporary = self.folder / "work", self.folder / "temp"
        for folder in (work, temporary):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
        env = {key: filled(value, contexts) for key, value in env.items()}
        contexts |= {"env": env, "runner": {"temp": str(temporary), "os": "Linux"}, "steps": {}}
        files = {key: str(temporary / key) for key in ("GITHUB_PATH", "GITHUB_OUTPUT")}
        env = self.env | env | files | {"RUNNER_TEMP": str(temporary)}
        Path(env["GITHUB_PATH"]).touch()
        failed = False
        for step in job["steps"]:
            outcome, outputs = "skipped", Path(env["GITHUB_OUTPUT"])
            outputs.write_text("")
            if is_due(step, contexts, failed):
                take = self._script if "run" in step else self._action
                code, output = take(step, contexts, env)
                self.on_step(name, step.get("name") or step["uses"].partition("@")[0], code, output)
                outcome = "failure" if code else "success"
                failed |= bool(code) and not step.get("continue-on-error")
            said = dict(line.split("=", 1) for line in outputs.read_text().splitlines())
            contexts["steps"][step.get("id")] = {"outcome": outcome, "outputs": said}
        return not failed, {key: filled(value, contexts) for key, value in job.get("outputs", {}).items()}

    def _script(self, step, contexts, env):
        if step["name"] == "Install the sandbox":  # it would change this machine's packages and settings
            return 0, ""
        added = reversed(Path(env["GITHUB_PATH"]).read_text().splitlines())
        env = env | {key: filled(value, contexts) for key, value in step.get("env", {}).items()}
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", self.stand_ins.get(step["name"], step["run"])],
            cwd=self.folder / "work",
            env=env | {"PATH": os.pathsep.join([*added, env["PATH"]])},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        return done.returncode, done.stdout

    def _action(self, step, contexts, env):
        given = {key: filled(value, contexts) for key, value in step.get("with", {}).items()}
        artifact = self.folder / "artifacts" / given.get("name", "")
        match step["uses"].partition("@")[0]:
            case "actions/checkout":
                self.clone(self.folder / "work")
            case "actions/setup-python" if self.pythons:
                with open(env["GITHUB_PATH"], "a") as path:
                    print(self.pythons[given["python-version"]], file=path)
            case "actions/cache":
                (self.folder / "cache").mkdir(exist_ok=True)
                Path(given["path"]).symlink_to(self.folder / "cache")
            case "actions/upload-artifact" if os.path.isdir(given["path"]):
                shutil.copytree(given["path"], artifact, dirs_exist_ok=True)
            case "actions/upload-artifact" if os.path.isfile(given["path"]):
                artifact.mkdir(parents=True, exist_ok=True)
                shutil.copy(given["path"], artifact)
            case "actions/download-artifact":
                if not artifact.is_dir():
                    return 1, "There is no such artifact."
                shutil.copytree(artifact, given["path"], dirs_exist_ok=True)
        return 0, ""


def labelled(number, token):
    """The `github` context of a run that a label started."""
    issue = {"number": number, "label_names": ["fixer-bot"]}
    return {"event_name": "issues", "event": {"label": {"name": "fixer-bot"}, "issue": issue}, "token": token}


def forge_variables(server_url, api_url, project):
    return {
        "GITHUB_ACTIONS": "true",
        "GITHUB_SERVER_URL": server_url,
        "GITHUB_API_URL": api_url,
        "GITHUB_REPOSITORY": project,
        "GITHUB_RUN_ID": "1",
        "GITHUB_RUN_NUMBER": "1",
    }
