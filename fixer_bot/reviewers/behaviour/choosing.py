"""The few tests whose calls are worth recording, out of all that the `tests` reviewer ran."""

from collections.abc import Collection, Sequence

from fixer_bot.running.testing.outcomes import Hit, SuiteRun, file_of, is_single_test

_MOST_FILES = 2  # each may bring an app to migrate, or modules to import
_MOST_TESTS = 25


def tests_to_record(
    run: SuiteRun, first: Sequence[str], watched: Collection[str], seconds: float
) -> list[str]:
    """`first`, then tests that between them reach the most of the change, then others of the same files.

    `watched` are the functions, as "PATH::NAME", and `seconds` is the CPU time that the tests may take.
    """
    reach = {test: _reach(run, test, watched) for test in run.having("passed") if is_single_test(test)}
    # The order of the run stays among equals: it has the files nearest to the change first.
    waiting = [test for test in reach if reach[test] and run.seconds.get(test, 0) <= seconds]
    chosen: list[str] = []
    reached: set[Hit] = set()

    def worth(test: str) -> tuple[bool, int, bool]:
        return test in first, len(reach[test] - reached), run.executes_change(test)

    while waiting and len(chosen) < _MOST_TESTS and seconds > 0:
        best = max(waiting, key=worth)
        chosen.append(best)
        waiting.remove(best)
        reached |= reach[best]
        seconds -= run.seconds.get(best, 0)
        files = set(map(file_of, chosen))
        if len(files) == _MOST_FILES:
            waiting = [test for test in waiting if file_of(test) in files]
    return chosen


def _reach(run: SuiteRun, test: str, watched: Collection[str]) -> set[Hit]:
    if not (run.reaches_change(test) or run.change_ran_for_all):
        return set()
    return {hit for hit in run.hits.get(test, ()) if f"{hit.path}::{hit.function}" in watched}
