"""The figures of the stored reviews."""

import re
import statistics
from collections import Counter
from collections.abc import Callable, Sequence

Row = dict


def _review(row: Row) -> dict:
    return (row["report"].get("attempts") or [row["report"]])[-1]


def _tests_detail(row: Row) -> str:
    return next((it["detail"] for it in _review(row).get("reviewers", ()) if it["name"] == "tests"), "")


def stopped_by(row: Row) -> set[str]:
    """The rules that rejected or held a patch."""
    findings = _review(row).get("findings", ())
    rules = {found["rule"] for found in findings if found["severity"] == "error"}
    if row["report"].get("outcome") == "held":
        rules |= {found["rule"] for found in findings if found["message"] in row["report"]["reason"]}
    if row["report"].get("stop_reason") == "not_reproduced":
        rules.add("tests/not_reproduced")
    return rules


def _is_stopped(row: Row) -> bool:
    return row["exit"] != 0 or row["report"].get("outcome") == "held"


def _is_caught_by_tests(row: Row) -> bool:
    return not stopped_by(row).isdisjoint({"tests/broken", "tests/not-run", "tests/expectation-changed"})


def _executes_the_fix(row: Row) -> bool:
    return (
        re.search(r"\d executed the changed lines|changed lines ran on import", _tests_detail(row))
        is not None
    )


def _share(
    title: str, rows: Sequence[Row], holds: Callable[[Row], object], *, name: bool | None = None
) -> None:
    """`name` lists the rows for which `holds` gives that answer."""
    if not rows:
        return
    count = sum(bool(holds(row)) for row in rows)
    print(f"{title}: {count} of {len(rows)} ({count / len(rows):.0%})")
    for row in rows:
        if bool(holds(row)) == name:
            why = ", ".join(sorted(stopped_by(row))) or _tests_detail(row)[-150:]
            print(f"    {row['id']} {row['name']}: {why}")


def print_figures(rows: Sequence[Row]) -> None:
    def of(kind: str) -> list[Row]:
        return [row for row in rows if row["kind"] == kind]

    fixes = of("fix")
    _share("Tests execute the fix's lines", fixes, _executes_the_fix, name=False)
    _share("A function made to raise is caught", of("raises"), _is_caught_by_tests, name=False)
    breaking = [row for row in of("wrong") if row.get("breaks")]
    _share("A wrong patch that breaks an old test is caught", breaking, _is_caught_by_tests, name=False)
    _share("Exit 2 or 3", rows, lambda row: row["exit"] not in (0, 1), name=True)
    _share(
        "The fix with its tests has proof", of("tested"), lambda row: row["report"].get("proof"), name=False
    )
    _share("The fix alone is reproduced", fixes, lambda row: row["report"].get("evidence") == "reproduced")
    misread = {"tests/example-fails", "tests/not_reproduced"}
    _share("The fix is misjudged by the example", fixes, lambda row: stopped_by(row) & misread, name=True)
    _share("The fix alone is stopped", fixes, _is_stopped, name=True)
    passing = {row["id"] for row in fixes if not _is_stopped(row)}
    for kind in ("wrong", "right"):
        patches = [row for row in of(kind) if row["id"] in passing and row.get("parses", True)]
        _share(f"Where it passes, {kind} patches stopped", patches, _is_stopped)
        reviewers = Counter(
            name for row in patches for name in {rule.split("/")[0] for rule in stopped_by(row)}
        )
        rules = Counter(rule for row in patches for rule in stopped_by(row))
        for name, count in sorted((reviewers + rules).items()):
            print(f"    {name}: {count}")
    if rows:
        seconds, load = (statistics.median(row[key] for row in rows) for key in ("seconds", "load"))
        print(f"Median review: {seconds:.1f} s, at a load of {load:.1f}")
