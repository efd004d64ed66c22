"""Where the order of test files puts those that the maintainers added their tests to. Nothing is run.

python -m benchmarks.real_issues.nearest DATA_FOLDER [--part held-out]
"""

import argparse
from pathlib import Path

from benchmarks.real_issues.data import files_of, read_issues
from benchmarks.releases import release
from fixer_bot.repo.change import Change
from fixer_bot.repo.repository import open_repository
from fixer_bot.running.testing.history import History
from fixer_bot.running.testing.ranking import clues_of_change, nearest_first
from fixer_bot.running.testing.runners import likely_runners


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=("seen", "held-out"), default="seen")
    given = parser.parse_args()
    places = []
    for issue in read_issues(given.data):
        if issue.held_out != (given.part == "held-out"):
            continue
        with open_repository(release(issue.release)) as repo:
            base = repo.tree("HEAD")
            clues = clues_of_change(Change.between(base, base.patched(issue.fix.encode())), issue.issue)
            files = likely_runners(base, "", has_pytest=True)[0].test_files(base, list(base))
            order = [file.path for file in nearest_first(base, files, clues, History())]
            wanted = [path for path in files_of(issue.test_patch, repo.root) if path in order]
        if wanted:
            places.append(1 + min(map(order.index, wanted)))
            print(issue.id, places[-1], wanted[0], *order[:2], flush=True)
    for most in (1, 3, 10):
        print(f"Among the first {most}: {sum(place <= most for place in places)} of {len(places)}")


if __name__ == "__main__":
    main()
