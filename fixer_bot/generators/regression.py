"""`--add-test`: the issue's example as a regression test, placed as the project places its own."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence

from fixer_bot.context import Context
from fixer_bot.events import Notice
from fixer_bot.issue.example.as_test import as_test, can_be_a_test
from fixer_bot.python.modules import source_roots, stem
from fixer_bot.python.roles import roles_of
from fixer_bot.repo.change import Change
from fixer_bot.repo.tree import Tree
from fixer_bot.reproduction.examples import reproduce

_TEST_FILE = re.compile(r"(?:^|/)(?:test_(\w+)|(\w+)_test)\.py$")
_FILLER = re.compile(r"an?|the|is|are|of|for|in|on|to|with|when|bug|and|that|it")
_MOST_WORDS = 6


def add_test(change: Change, context: Context) -> Tree:
    """The candidate with a new test file, which is then reviewed with the rest."""
    issue, runner = context.issue, context.runner
    reproduction = reproduce(runner, issue) if issue and runner else None
    examples = reproduction.examples if reproduction and reproduction.status == "reproduced" else ()
    scripts = [example for example in examples if can_be_a_test(example)]
    if issue is None or not scripts:
        if not context.attempts:
            why = "it can't stand alone as one" if examples else "none fails without the fix"
            context.emit(Notice(f"No test is added from the issue's example: {why}."))
        return change.candidate
    # A revision starts from an attempt that has the test already, so it must choose the same place.
    fixed = context.attempts[0].paths if context.attempts else change.paths
    faulted = {finding.path for attempt in context.attempts for finding in attempt.review.blocking}
    files = {}
    for number, example in enumerate(scripts, 1):
        name = _slug(issue.title) + (f"_{number}" if number > 1 else "")
        path = place_for(name, fixed, change.base)
        # Where a review faulted the test itself, the generator's mend of it stands.
        if path not in faulted or path not in change.candidate:
            files[path] = _in_style(as_test(example, f"test_{name}"), change.base).encode()
    return change.candidate.edited(files)


def _in_style(test: str, base: Tree) -> str:
    """Annotated, where the project annotates its tests."""
    is_typed = any(map(_TEST_FILE.search, base.grep(["-> None"], "*.py")))
    return re.sub(r"(?m)^(def test_\w+\(\)):", r"\1 -> None:", test) if is_typed else test


def _slug(title: str) -> str:
    words = [word for word in re.findall(r"[a-z0-9]+", title.lower()) if not _FILLER.fullmatch(word)]
    return "_".join(words[:_MOST_WORDS])[:50].strip("_") or "regression"


def place_for(name: str, fixed: Sequence[str], base: Tree) -> str:
    """A free path beside the tests of the code that was fixed, named as they are."""
    tests = [
        path for path in base if _TEST_FILE.search(path) and not re.search(r"fixtures?/|data/|vendor", path)
    ]
    code = [path for path in fixed if roles_of(base).is_product_code(path)]
    folder = _folder(code[0] if code else "", tests, base)
    suffixed = sum(path.endswith("_test.py") for path in tests) > len(tests) / 2
    taken = {posixpath.basename(path) for path in tests}  # pytest refuses two modules of one name
    stems = (name, *(f"{name}_{number}" for number in range(2, len(taken) + 2)))
    names = (f"{it}_test.py" if suffixed else f"test_{it}.py" for it in stems)
    return posixpath.join(folder, next(each for each in names if each not in taken))


def _folder(module: str, tests: list[str], base: Tree) -> str:
    parts = stem(module).split("/")
    crowd = Counter(map(posixpath.dirname, tests))

    def nearness(test: str) -> tuple[bool, int, int, int]:
        folder, match = posixpath.dirname(test), _TEST_FILE.search(test)
        is_its_own = match is not None and parts[-1].strip("_") in match.groups()
        return is_its_own, len(set(parts) & set(folder.split("/"))), -folder.count("/"), crowd[folder]

    if tests:
        return posixpath.dirname(max(tests, key=nearness))
    root = next(root for root in source_roots(base) if not root or module.startswith(f"{root}/"))
    return posixpath.join(re.sub(r"(^|/)(src|lib)$", "", root), "tests")
