"""The hook starts on every commit, so what it imports is a decision."""

import json
import subprocess
import sys

LIBRARIES = {"click", "filelock", "git", "gitdb", "smmap", "unidiff"}
PACKAGES = {"cli", "commands", "python", "repo", "report", "resident", "reviewers", "secrets", "settings"}
MODULES = {"budget", "context", "errors", "events", "folders", "processes", "results", "retries", "text"}
ONLY_IN_PART = {"running", "running.interpreter"}
SLOW_STANDARD_MODULES = {"asyncio", "http", "multiprocessing", "sqlite3", "ssl", "unittest"}

HOOK = """
import atexit, json, sys
before = set(sys.modules)
atexit.register(lambda: print(json.dumps(sorted(set(sys.modules) - before))))
sys.argv = ["fixer-bot", "review", "--staged"]
from fixer_bot.cli import main
main()
"""


def test_a_one_line_commit_loads_only_what_it_needs(project, monkeypatch):
    monkeypatch.setenv("FIXER_BOT_RESIDENT", "0")
    code = "def total(price: int) -> int:\n    return price\n"
    project.commit({"shop/__init__.py": "", "shop/cart.py": code})
    project.write({"shop/cart.py": code.replace("return price", "return price + 1")}).git("add", "-A")
    done = subprocess.run([sys.executable, "-c", HOOK], cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    loaded = json.loads(done.stdout.splitlines()[-1])

    tops = {name.partition(".")[0] for name in loaded if not name.startswith("_")}
    assert tops - sys.stdlib_module_names - {"fixer_bot"} <= LIBRARIES
    assert not tops & SLOW_STANDARD_MODULES
    own = {name.removeprefix("fixer_bot.") for name in loaded if name.startswith("fixer_bot.")}
    assert {name for name in own if name.partition(".")[0] not in PACKAGES} <= MODULES | ONLY_IN_PART
    assert {"reviewers.types", "reviewers.lint", "reviewers.integrity"} <= own
    assert not own & {"reviewers.scope.findings", "reviewers.signatures.judging", "reviewers.tests.verdict"}
