"""The stored results, as the tables of the manual."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.real_issues.data import RealIssue
from benchmarks.relay.jobs import result_file


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.0%})" if whole else "none"


def _results(work: Path, kind: str, issues: list[RealIssue]) -> list[tuple[RealIssue, dict]]:
    files = [(issue, result_file(work, kind, issue)) for issue in issues]
    return [(issue, json.loads(file.read_text())) for issue, file in files if file.exists()]


def test_figures(work: Path, issues: list[RealIssue]) -> Iterator[tuple[str, str]]:
    results = _results(work, "tests", issues)
    kept = [result for _, result in results if not result["declined"]]
    yield "Issues measured", _share(len(results), len(issues))
    yield "Tests kept: they fail on the base", _share(len(kept), len(results))
    yield "And pass with the maintainers' fix", _share(sum(it["fix"] == {} for it in kept), len(results))
    fair = [(issue, result) for issue, result in results if issue.fair is not False]
    for label, chosen in (("", results), (", without the issues labelled unfair", fair)):
        for is_right, kind in ((False, "Wrong"), (True, "Right")):
            stopped = list(_stopped(chosen, is_right))
            yield f"{kind} patches stopped{label}", _share(sum(stopped), len(stopped))


def _stopped(results: list[tuple[RealIssue, dict]], is_right: bool) -> Iterator[bool]:
    """An issue with no test stops nothing. A patch that doesn't apply is left out."""
    for issue, result in results:
        failures = result.get("patches") or [{}] * len(issue.patches)
        for offered, failed in zip(issue.patches, failures, strict=True):
            if offered.is_right == is_right and failed is not None:
                yield bool(failed)


def run_figures(work: Path, issues: list[RealIssue]) -> Iterator[tuple[str, str]]:
    results = [result for _, result in _results(work, "fix", issues)]
    yield "Whole runs measured", _share(len(results), len(issues))
    outcomes = Counter(result["outcome"] for result in results)
    labels = {"fixed": "Written", "held": "Held", "rejected": "Rejected", "no_fix": "Declined"}
    for outcome, label in labels.items():
        passing = sum(result["outcome"] == outcome and bool(result["passes"]) for result in results)
        yield label, f"{outcomes[outcome]}; pass the hidden tests: {_share(passing, outcomes[outcome])}"
