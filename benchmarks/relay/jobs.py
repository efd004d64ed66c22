"""The two measures on one issue. Each stores what it has found, and goes on from there when run again."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from benchmarks.real_issues import data
from benchmarks.relay.answer import message_in
from benchmarks.relay.mailbox import Mailbox, save
from benchmarks.relay.plan import Job, planned
from benchmarks.relay.server import relay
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
from fixer_bot.repo.tree import Tree
from fixer_bot.reviewers.independent import IndependentTests
from fixer_bot.running.testing.outcomes import function_of
from fixer_bot.settings.options import Options


def measure_tests(job: Job, url: str) -> dict:
    """Have the tests written once, then run only them, with the maintainers' fix and with each patch."""
    issue, stored = job.issue, job.work / "written" / f"{job.name}.json"
    with _context(job) as context:
        if not stored.exists():
            model = connect(f"openai:{job.name}", url, {}, context.budget)
            tests = Tester(model, is_required=True).write(context)
            _offer_to_whole_run(tests, context.base, job.stored_tests)
            save(stored, _as_json(tests))
        job.mailbox.mark("over")
        written = json.loads(stored.read_text())
        result = {"declined": written.get("declined")}
        if not result["declined"]:
            files = {path: text.encode("latin-1") for path, text in written["files"].items()}
            tests = IndependentTests(files, tuple(written["failing"]), tuple(written["passing"]))
            result["further"] = written["further"]
            result["fix"] = _not_passed(tests, issue.fix, context)
            result["patches"] = [_not_passed(tests, offered.patch, context) for offered in issue.patches]
    return result


def _offer_to_whole_run(tests: IndependentTests | Declined, base: Tree, mailbox: Mailbox) -> None:
    """A conversation that hands in the same files. The second reply confirms them, if that is asked."""
    if isinstance(tests, Declined):
        replies = [f":::call decline\n:::arg reason {tests.reason}"]
    else:
        stated = {function_of(test) for test in (*tests.failing, *tests.passing) if test not in tests.further}
        submit = f":::call submit\n:::arg summary The stored tests.\n:::arg stated {' '.join(stated)}\n"
        patch = Change.between(base, base.edited(tests.files)).patch
        replies = [f":::call apply_patch\n:::arg patch\n{patch}\n{submit}", submit]
    for step, reply in enumerate(replies, 1):
        mailbox.write(step, "reply", message_in(reply, step))
    mailbox.mark("over")


def _as_json(tests: IndependentTests | Declined) -> dict:
    if isinstance(tests, Declined):
        return {"declined": tests.reason}
    files = {path: content.decode("latin-1") for path, content in tests.files.items()}
    return {"files": files, "failing": tests.failing, "passing": tests.passing, "further": tests.further}


def _not_passed(tests: IndependentTests, patch: str, context: Context) -> dict[str, str] | None:
    """Each test that the patch fails, with its message. None where the patch doesn't apply."""
    try:
        change = Change.between(context.base, context.base.patched(patch.encode()))
    except BadInput:
        return None
    run = tests.run_on(change, context.runner)
    return {test: run.messages.get(test, run.last_words) for test in tests.not_passed_in(run)}


def measure_fix(job: Job, url: str) -> dict:
    """A whole run of the command, with the independent test that was written for the same issue."""
    issue, out = job.issue, job.work / "runs" / job.name
    out.mkdir(parents=True, exist_ok=True)
    if not (out / "result.json").exists():
        (out / "issue.md").write_text(issue.issue)
        command = [sys.executable, "-m", "fixer_bot", "fix", out / "issue.md", "--dry-run", "--format=json"]
        command += ["--repo", _checkout(job), "--python", data.environment(issue), "--sandbox=require"]
        command += ["--model", f"openai:{job.name}", "--tester", f"openai:{job.stored_tests.name}"]
        done = subprocess.run([*command, "--base-url", url], stdout=subprocess.PIPE, text=True)
        save(out / "result.json", json.loads(done.stdout))
    job.mailbox.mark("over")
    report = json.loads((out / "result.json").read_text())
    result = {key: report[key] for key in ("outcome", "stop_reason", "proof")}
    result |= {"attempts": len(report["attempts"]), "passes": None}
    if report["patch"]:
        with tempfile.TemporaryDirectory(dir=job.work) as folder:
            result["passes"] = data.passes_hidden_tests(issue, report["patch"], Path(folder))
    return result


@contextmanager
def _context(job: Job) -> Iterator[Context]:
    options = Options(python=str(data.environment(job.issue)), sandbox="require")
    with open_repository(_checkout(job)) as repo:
        base, parsed = repo.working_bytes(), parse_issue(job.issue.issue)
        with open_context(repo, base, options, Budget(), issue=parsed, run=True, observers=[]) as context:
            yield context


def _checkout(job: Job) -> Path:
    """One for each issue, so that no whole run remembers another's patch."""
    parent = job.work / "checkouts" / str(job.number)
    folder = parent / release(job.issue.release).name
    with FileLock(job.work / f"checkout-{job.number}.lock"):
        return folder if folder.exists() else data.checkout(job.issue, parent)


def main() -> None:
    folder, work, name = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
    # The sandbox hides this folder from a model's shell, and with it every data set that has the fixes.
    os.environ["XDG_DATA_HOME"] = str(folder.parent)
    (job,) = (job for job in planned(folder, work) if job.name == name)
    with relay(work) as url:
        result = measure_tests(job, url) if job.kind == "test" else measure_fix(job, url)
    save(job.result, {"id": job.issue.id, **result})


if __name__ == "__main__":
    main()
