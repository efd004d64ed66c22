"""The two measures on one issue. Each stores what it has found, and goes on from there when run again."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from benchmarks.real_issues import data
from benchmarks.real_issues.data import RealIssue
from benchmarks.relay.mailbox import Mailbox, save
from benchmarks.releases import release
from fixer_bot.budget import Budget
from fixer_bot.commands.assembly import open_context
from fixer_bot.context import Context, Declined
from fixer_bot.errors import BadInput
from fixer_bot.generators.model.tester import Tester
from fixer_bot.issue.reading import parse_issue
from fixer_bot.models import connect
from fixer_bot.repo.change import Change
from fixer_bot.repo.repository import open_repository
from fixer_bot.reviewers.independent import IndependentTests
from fixer_bot.settings.options import Options


def name_of(kind: str, issue: RealIssue) -> str:
    """By position: an issue's id would help a model to recall its fix."""
    return f"{kind}-{issue.position:02}"


def result_file(work: Path, kind: str, issue: RealIssue) -> Path:
    return work / "results" / f"{name_of(kind, issue)}.json"


def measure_tests(issue: RealIssue, work: Path, url: str) -> None:
    """Have the tests written once, then run only them, with the maintainers' fix and with each patch."""
    name = name_of("tests", issue)
    stored = work / "written" / f"{name}.json"
    with _context(issue, work) as context:
        if not stored.exists():
            model = connect(f"openai:{name}", url, {}, context.budget)
            save(stored, _as_json(Tester(model, is_required=True).write(context)))
        Mailbox.named(work, name).mark("over")
        written = json.loads(stored.read_text())
        result = {"id": issue.id, "declined": written.get("declined")}
        if not result["declined"]:
            files = {path: text.encode("latin-1") for path, text in written["files"].items()}
            tests = IndependentTests(files, tuple(written["failing"]), tuple(written["passing"]))
            result["fix"] = _not_passed(tests, issue.fix, context)
            result["patches"] = [_not_passed(tests, offered.patch, context) for offered in issue.patches]
    save(result_file(work, "tests", issue), result)


def _as_json(tests: IndependentTests | Declined) -> dict:
    if isinstance(tests, Declined):
        return {"declined": tests.reason}
    files = {path: content.decode("latin-1") for path, content in tests.files.items()}
    return {"files": files, "failing": tests.failing, "passing": tests.passing}


def _not_passed(tests: IndependentTests, patch: str, context: Context) -> dict[str, str] | None:
    """Each test that the patch fails, with its message. None where the patch doesn't apply."""
    try:
        change = Change.between(context.base, context.base.patched(patch.encode()))
    except BadInput:
        return None
    run = tests.run_on(change, context.runner)
    return {test: run.messages.get(test, run.last_words) for test in tests.not_passed_in(run)}


def measure_fix(issue: RealIssue, work: Path, url: str) -> None:
    """A whole run of the command. Its independent test is the stored conversation, played again."""
    name = name_of("fix", issue)
    out = work / "runs" / name
    out.mkdir(parents=True, exist_ok=True)
    if not (out / "result.json").exists():
        (out / "issue.md").write_text(issue.issue)
        command = [sys.executable, "-m", "fixer_bot", "fix", out / "issue.md", "--dry-run", "--format=json"]
        command += [
            "--repo",
            _checkout(issue, work),
            "--python",
            data.environment(issue),
            "--sandbox=require",
        ]
        command += ["--model", f"openai:{name}", "--tester", f"openai:{name_of('tests', issue)}"]
        done = subprocess.run([*command, "--base-url", url], capture_output=True, text=True)
        if done.returncode not in (0, 1):
            sys.exit(f"{name} ended with exit {done.returncode}: {done.stderr[-2000:]}{done.stdout[-2000:]}")
        save(out / "result.json", json.loads(done.stdout))
    Mailbox.named(work, name).mark("over")
    report = json.loads((out / "result.json").read_text())
    result = {key: report[key] for key in ("outcome", "stop_reason", "proof")}
    result |= {"id": issue.id, "attempts": len(report["attempts"]), "passes": None}
    if report["patch"]:
        with FileLock(work / "judging.lock"):
            result["passes"] = data.passes_hidden_tests(issue, report["patch"], work / "judging")
    save(result_file(work, "fix", issue), result)


@contextmanager
def _context(issue: RealIssue, work: Path) -> Iterator[Context]:
    options = Options(python=str(data.environment(issue)), sandbox="require")
    with open_repository(_checkout(issue, work)) as repo:
        base, parsed = repo.working_bytes(), parse_issue(issue.issue)
        with open_context(repo, base, options, Budget(), issue=parsed, run=True, observers=[]) as context:
            yield context


def _checkout(issue: RealIssue, work: Path) -> Path:
    """Nothing writes to it, so all the issues of a release share one, and its caches."""
    folder = work / "checkouts" / release(issue.release).name
    with FileLock(work / "checkouts.lock"):
        return folder if folder.exists() else data.checkout(issue, folder.parent)


def main() -> None:
    folder, work, url, kind, position = sys.argv[1:]
    # The sandbox hides this folder from a model's shell, and with it the fixes.
    os.environ["XDG_DATA_HOME"] = folder
    measure = {"tests": measure_tests, "fix": measure_fix}[kind]
    measure(data.read_issues(Path(folder))[int(position)], Path(work), url)


if __name__ == "__main__":
    main()
