"""The folder that `fix --out` saves and `propose` reads: a report, and on a pass the patch."""

from __future__ import annotations

import errno
import hashlib
import json
import os
import re
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fixer_bot import text
from fixer_bot.errors import BadInput, CannotFinish
from fixer_bot.forge.model import ReviewRequest
from fixer_bot.repo.clean import clean_change, uncommitted_code
from fixer_bot.repo.git import to_bytes
from fixer_bot.report.pull_request import describe_failure, describe_fix
from fixer_bot.report.saved import Report, SavedAttempt, SavedIssue, read_report
from fixer_bot.secrets.masking import mask

if TYPE_CHECKING:
    from fixer_bot.context import Context
    from fixer_bot.issue.model import Issue
    from fixer_bot.results import FixResult

FORMAT = 1
PATCH, REPORT, PAGE = "patch.diff", "report.json", "report.md"
SIZE_LIMIT = 20 * 2**20
_DIGESTS = {PATCH: "patch_sha256", PAGE: "page_sha256"}
_EXCERPT_LINES = 30


@dataclass(frozen=True)
class Bundle:
    """`patch` is empty unless the run passed."""

    report: Report
    patch: bytes


def save(folder: Path, result: FixResult, context: Context) -> None:
    """Call this while the run lasts: the patch is made from its trees."""
    issue, repo = context.issue, context.repo
    report = Report(
        issue=_saved_issue(issue),
        outcome=result.outcome,
        stop_reason=result.stop_reason,
        reason=result.reason,
        run=result.run,
        evidence=result.evidence,
        proof=result.proof,
        attempts=tuple(map(SavedAttempt.of, result.attempts)),
        alternatives=result.alternatives,
        cost=result.cost,
        base=issue.head if isinstance(issue, ReviewRequest) else repo.commit("HEAD"),
    )
    patch = b""
    if report.passed and result.best:
        change = result.best.change
        if not isinstance(issue, ReviewRequest):
            change = clean_change(repo, change)
            report = replace(report, uncommitted=uncommitted_code(repo, change))
        patch = to_bytes(change.patch)
        report = replace(report, patch_sha256=hashlib.sha256(patch).hexdigest())
    try:
        _store(Path(folder), report, patch, result.best.paths if result.best else ())
    except OSError as error:
        raise CannotFinish(f"could not save the report in {folder}: {error.strerror}") from None


def save_unfinished(folder: Path, issue: Issue | None, reason: str = "") -> None:
    """Stand in for a run's report until there is one, so that no ending leaves an earlier run's patch."""
    report = Report(_saved_issue(issue), "error", "error", mask(reason) or "it was stopped before its end")
    try:
        _store(Path(folder), report, b"", ())
    except OSError as error:
        raise BadInput(f"--out must be a folder to write to, but {folder}: {error.strerror}") from None


def _saved_issue(issue: Issue | None) -> SavedIssue:
    if issue is None:
        return SavedIssue()
    excerpt = "\n".join(mask(issue.text).split("\n")[:_EXCERPT_LINES])[:2000]
    threads = issue.threads if isinstance(issue, ReviewRequest) else ()
    return SavedIssue(mask(issue.title), excerpt, issue.number, mask(issue.url), threads)


def make_folder(folder: Path) -> None:
    """A new one ignores itself, or inside a repository it would be part of the next run's base."""
    if not folder.is_dir():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ".gitignore").write_text("*\n")


def _store(folder: Path, report: Report, patch: bytes, paths: Sequence[str]) -> None:
    """The report goes first and holds the others' digests, so even after a kill all are known as ours."""
    make_folder(folder)
    _require_ours(folder)
    described = describe_fix(report, paths) if report.passed else describe_failure(report)
    page = f"{described}\n".encode()
    document = {"format": FORMAT} | asdict(report) | {_DIGESTS[PAGE]: hashlib.sha256(page).hexdigest()}
    for name in _DIGESTS:
        (folder / name).unlink(missing_ok=True)
    _replace(folder / REPORT, json.dumps(document, indent=2).encode() + b"\n")
    _replace(folder / PAGE, page)
    if report.passed:
        _replace(folder / PATCH, patch)


def _require_ours(folder: Path) -> None:
    """A file that fixer-bot didn't make, or that was edited since, is somebody's work."""
    try:
        earlier = json.loads(text.decode_document(_read(folder / REPORT)))
        is_ours = isinstance(earlier, dict) and earlier.keys() >= {"format", "outcome", "stop_reason"}
    except (BadInput, ValueError, RecursionError):
        is_ours = False
    for name in (REPORT, *_DIGESTS):
        file = folder / name
        if os.path.lexists(file) and not (is_ours and _is_as_saved(file, earlier)):
            cause = f"{name} there is not as fixer-bot saved it; move it, or name another folder"
            raise FileExistsError(errno.EEXIST, cause)


def _is_as_saved(file: Path, report: dict[str, Any]) -> bool:
    key = _DIGESTS.get(file.name)
    if key is None or key not in report:  # 0.1.0 kept no digest of the page
        return True
    return file.is_file() and hashlib.sha256(file.read_bytes()).hexdigest() == report[key]


def _replace(file: Path, data: bytes) -> None:
    """Readable by the owner alone: the lines around a fix are the project's, and may hold a secret."""
    handle, name = tempfile.mkstemp(dir=file.parent, prefix=f".{file.name}-")
    try:
        with open(handle, "wb") as stream:
            stream.write(data)
        os.replace(name, file)
    finally:
        Path(name).unlink(missing_ok=True)


def load(folder: Path) -> Bundle:
    """Check what can be checked without the repository."""
    if not (folder / REPORT).exists():
        inner = sorted(file.parent for file in folder.glob(f"*/{REPORT}"))
        advice = (
            f"propose one issue's folder, such as {inner[0]}" if inner else f"run `fix --out {folder}` first"
        )
        raise BadInput(f"{folder} holds no {REPORT}; {advice}")
    try:
        document = json.loads(text.decode_document(_read(folder / REPORT)))
        if isinstance(document, dict) and document.get("format") != FORMAT:
            raise BadInput(
                f"{folder / REPORT} is not in format {FORMAT}; run `fix` and `propose` from the same version"
            )
        report = read_report(document)
        if not re.fullmatch(r"([0-9a-f]{40}|[0-9a-f]{64})?", report.base or ""):
            raise ValueError("`base` is not a commit's id")
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{folder / REPORT} is damaged: {error}; run `fix --out` again") from None
    if not report.passed:
        return Bundle(report, b"")
    patch = _read(folder / PATCH)
    if hashlib.sha256(patch).hexdigest() != report.patch_sha256:
        raise BadInput(
            f"{folder / PATCH} does not match its digest, so it changed after review; run `fix` again"
        )
    return Bundle(report, patch)


def _read(file: Path) -> bytes:
    # A symlink could have the job with the token quote any file that it can read.
    if file.is_symlink() or not file.is_file():
        raise BadInput(f"{file} is missing or not a plain file; run `fix --out` again")
    if file.stat().st_size > SIZE_LIMIT:
        raise BadInput(f"{file} is over the limit of {SIZE_LIMIT // 2**20} MB")
    return file.read_bytes()
