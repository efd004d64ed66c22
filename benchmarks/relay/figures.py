"""The stored results, as the tables of the manual."""

import json
from collections import Counter
from collections.abc import Iterator

from benchmarks.real_issues.data import RealIssue
from benchmarks.relay.plan import Job


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.0%})" if whole else "none"


def _results(jobs: list[Job]) -> list[tuple[RealIssue, dict]]:
    return [(job.issue, json.loads(job.result.read_text())) for job in jobs if job.result.exists()]


def test_figures(jobs: list[Job]) -> Iterator[tuple[str, str]]:
    results = _results(jobs)
    kept = [result for _, result in results if not result["declined"]]
    yield "Issues measured", _share(len(results), len(jobs))
    yield "Tests kept: they fail on the base", _share(len(kept), len(results))
    sound = [(issue, result) for issue, result in results if _is_sound(result)]
    yield "And the stated ones pass with the maintainers' fix", _share(len(sound), len(results))
    yield "And all pass with it", _share(sum(it["fix"] == {} for it in kept), len(results))
    fair = [(issue, result) for issue, result in results if issue.fair is not False]
    parts = {
        "": results,
        ", without the issues labelled unfair": fair,
        ", by tests that the maintainers' fix passes": sound,
    }
    for label, chosen in parts.items():
        for is_right, kind in ((False, "Wrong"), (True, "Right")):
            ends = Counter(_ends(chosen, is_right))
            yield f"{kind} patches stopped{label}", _share(ends["stopped"], ends.total())
            yield f"{kind} patches only warned{label}", _share(ends["warned"], ends.total())


def _end(failed: dict[str, str], result: dict) -> str:
    if not failed:
        return "passed"
    return "warned" if set(failed).issubset(result["further"]) else "stopped"


def _is_sound(result: dict) -> bool:
    return result.get("fix") is not None and _end(result["fix"], result) != "stopped"


def _ends(results: list[tuple[RealIssue, dict]], is_right: bool) -> Iterator[str]:
    """An issue with no test stops nothing. A patch that doesn't apply is left out."""
    for issue, result in results:
        failures = result.get("patches") or [{}] * len(issue.patches)
        for offered, failed in zip(issue.patches, failures, strict=True):
            if offered.is_right == is_right and failed is not None:
                yield _end(failed, result)


def run_figures(jobs: list[Job]) -> Iterator[tuple[str, str]]:
    results = [result for _, result in _results(jobs)]
    yield "Whole runs measured", _share(len(results), len(jobs))
    outcomes = Counter(result["outcome"] for result in results)
    labels = {
        "fixed": "Written",
        "held": "Held",
        "rejected": "Rejected",
        "no_fix": "Declined",
        "error": "Error",
    }
    for outcome, label in labels.items():
        passing = sum(result["outcome"] == outcome and bool(result["passes"]) for result in results)
        yield label, f"{outcomes[outcome]}; pass the hidden tests: {_share(passing, outcomes[outcome])}"
