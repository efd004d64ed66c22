"""Damaged and repetitive input for the parsers: only a clear refusal may come out, and in linear time.

python -m benchmarks.fuzz [--seconds N] [--seed N] [PARSER...]

Half of the time goes to samples that Hypothesis damages. The other half goes to samples in which one short
piece is repeated thousands of times, which is what makes a regular expression backtrack.
"""

import argparse
import gc
import random
import re
import signal
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from fixer_bot.errors import BadInput
from fixer_bot.generators.model.answer import read_answer
from fixer_bot.generators.model.edits import EditFailed, apply_edits
from fixer_bot.issue.reading import read_issue
from fixer_bot.repo.patch_file import apply_patch_file
from fixer_bot.repo.tree import REGULAR, Entry
from fixer_bot.reviewers.policy.files import read_rules
from fixer_bot.settings.project import project_settings

_FIXTURES = Path(__file__).parent.parent / "fixtures/reports"
_HANG_SECONDS = 5
_SHORT, _LONG = 4000, 16_000  # characters of repetition: linear time is 4 times as long, quadratic 16
_NOTICEABLE_SECONDS, _MOST_GROWTH = 0.08, 9
_SIGNS = (*" \t\n\r`~'\"()[]{}<>|\\#*-+=.,:@$!/_a1A\0\xa0\u201c\xe9", "\n\n", "    ", '"""', "```", "\x1b[1m")


def reports() -> dict[str, str]:
    """The sample issues, by name."""
    _, *parts = re.split(r"(?m)^=== (.*)\n", (_FIXTURES / "issues.txt").read_text("utf-8"))
    return dict(zip(parts[::2], parts[1::2], strict=True))


class _Files(dict[str, bytes]):
    """Stands for a tree, without the git processes. No patch applies, so every reading of one is tried."""

    def __getitem__(self, path: str) -> Entry:
        return Entry(REGULAR, "")

    def read(self, path: str) -> bytes:
        return self.get(path, b"")

    def edited(self, files: dict[str, bytes]) -> "_Files":
        return _Files({**self, **files})

    def patched(self, patch: bytes, *options: str) -> None:
        raise BadInput("the patch does not apply")


_TREE = _Files({"stock.py": (_FIXTURES / "buggy.py").read_bytes()})


@contextmanager
def _saved(text: str) -> Iterator[Path]:
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(text.encode())
        yield Path(file.name)


def _issue(text: str) -> None:
    with _saved(text) as file:
        read_issue(file)


def _patch(text: str) -> None:
    with _saved(text) as file:
        apply_patch_file(_TREE, file)


def _reply(text: str) -> None:
    answer = read_answer(text)
    assert len(answer.summary) < 400
    apply_edits(_TREE, answer.edits, ["stock.py"])


def _settings(text: str) -> None:
    project_settings(_Files({".fixer-bot.toml": text.encode()})).level("lint/F401", "src/stock.py")


def _rules(text: str) -> None:
    for rule in read_rules(text.encode(), "rules.toml"):
        rule.applies_to("src/stock.py")


_OLD, _NEW = "    return total // per_page", "    return -(-total // per_page)"
_DIFF = (
    "diff --git a/stock.py b/stock.py\n--- a/stock.py\n+++ b/stock.py\n@@ -1,3 +1,3 @@\n"
    f" def pages(total, per_page):\n-{_OLD}\n+{_NEW}\n \n\\ No newline at end of file\n"
    '--- /dev/null\n+++ "b/caf\\303\\251.py"\n@@ -0,0 +1 @@\n+x = 1\n'
)
_REPLIES = (
    f"Rounded.\n\nstock.py\n```python\n<<<<<<< SEARCH\n{_OLD}\n=======\n{_NEW}\n>>>>>>> REPLACE\n```\n",
    f"Here:\n```diff\n{_DIFF}```\n- and that is all\n<example>\nassert pages(1, 2) == 1\n</example>\n",
    f"*** Update File: stock.py\n@@\n-{_OLD}\n+{_NEW}\n*** Delete File: a.py\nrename from a\nrename to b\n",
)
_OTHER_ISSUES = (
    "---\ntitle: a:\nnumber: 3\npaths:\n  - src/\n  - *.md\ntest: [t.py::a]\n---\n<!-- x --> `f(1)` hangs\n",
    '+++\ntitle = "a"\npaths = ["b"]\n+++\n$ python -c "f(1)"\n$ python -m a b\n',
    '{"title": "a", "number": 3, "body": "`f(1)` should be 2", "comments": [{"body": "b"}]}',
    "Lint\n\na/b.py:3:8: F401 [*] `os` unused\nF401 x\n --> a.py:3:8\n"
    'a.py:\n  3:8 F401 y\na.py:3: error: "z"  [misc]\n',
    "Leak\n\nA hard-coded API key in `a.py`, line 3; ruff and mypy too.\nSecret Type: A\nLocation: a.py:3\n",
)
_SETTINGS = (
    'exclude = ["docs/**/*.py"]\ntest-timeout = 30\nsign-off = true\nchecks = [{ run = "a", paths = "b/" }]\n'
    '[levels]\nlint = "warn"\n[[overrides]]\npaths = ["src/*"]\nlevels = { "lint/F401" = "off" }\n'
)
_RULE = (
    '[[rule]]\nid = "a"\naction = "warn"\npaths = ["src/**/*.py"]\nmax-files = 3\n'
    "forbid-regex = '(a|b)+[c]'\n"
    'forbid-code = ["os.$RUN(..., a=1)"]\n# why\n[[rule.flag]]\npath = "a.py"\nafter = """\nos.a()\n"""\n'
)


@dataclass(frozen=True)
class Parser:
    read: Callable[[str], None]
    samples: Sequence[str]

    def read_or_refuse(self, text: str) -> None:
        with suppress(BadInput, EditFailed):
            self.read(text)

    def pieces(self) -> list[str]:
        """The samples' own words and lines, which get further into a parser than noise does."""
        text = "".join(self.samples)
        return sorted({*re.findall(r"\S+ ?", text), *text.splitlines(keepends=True)})

    def damaged(self) -> st.SearchStrategy[str]:
        piece = st.sampled_from(_SIGNS) | st.sampled_from(self.pieces()) | st.text(max_size=3)
        splices = st.lists(st.tuples(st.integers(0, 999), st.integers(0, 12), piece), min_size=1, max_size=8)
        return st.builds(_spliced, st.sampled_from(self.samples), splices)


def _spliced(text: str, splices: list[tuple[int, int, str]]) -> str:
    for place, removed, piece in splices:
        at = place % (len(text) + 1)
        text = text[:at] + piece + text[at + removed :]
    return text


PARSERS = {
    "issue": Parser(_issue, [*reports().values(), *_OTHER_ISSUES * 5]),
    "reply": Parser(_reply, _REPLIES),
    "patch": Parser(_patch, [_DIFF]),
    "settings": Parser(_settings, [_SETTINGS]),
    "rules": Parser(_rules, [_RULE]),
}


def _cpu_seconds(parser: Parser, text: str) -> float:
    """Raises _Hang past the limit."""
    started = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, _HANG_SECONDS)
    try:
        parser.read_or_refuse(text)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return time.process_time() - started


class _Hang(Exception):
    """It is no OSError, as TimeoutError is, which a parser would take for an unreadable file."""


def _interrupt(*_: object) -> None:
    raise _Hang(f"no end after {_HANG_SECONDS} s")


def damage(parser: Parser, seconds: float, chance: random.Random, faults: dict[str, str]) -> int:
    """How many damaged samples were read."""
    end, tried = time.process_time() + seconds, []

    @settings(max_examples=200, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    @given(parser.damaged())
    def read(text: str) -> None:
        tried.append(_cpu_seconds(parser, text))

    while time.process_time() < end:
        try:
            seed(chance.random())(read)()
        except Exception as error:
            faults.setdefault(repr(error)[:100], "\n".join(getattr(error, "__notes__", ())))
    return len(tried)


def _growth(parser: Parser, short: str, long: str) -> float:
    """Measured afresh, as a pause to collect garbage looks like growth. The blank line gets past caches."""
    gc.collect()
    return _cpu_seconds(parser, f"{long}\n") / _cpu_seconds(parser, short)


def repeat(parser: Parser, seconds: float, chance: random.Random, faults: dict[str, str]) -> list[float]:
    """The time that each repetitive sample took."""
    end, times, pieces = time.process_time() + seconds, [], parser.pieces()
    while time.process_time() < end:
        sample = chance.choice(parser.samples)
        at = chance.randrange(len(sample) + 1)
        own = sample[at : at + chance.randint(1, 30)] or " "
        piece = "".join(
            chance.choices(chance.choice([_SIGNS, _SIGNS, pieces, [own]]), k=chance.randint(1, 2))
        )
        short, long = (sample[:at] + piece * (size // len(piece)) + sample[at:] for size in (_SHORT, _LONG))
        place = f"{piece!r} repeated between {sample[:at][-40:]!r} and {sample[at:][:20]!r}"
        try:
            times.append(_cpu_seconds(parser, long))
            if times[-1] > _NOTICEABLE_SECONDS and _growth(parser, short, long) > _MOST_GROWTH:
                faults[place] = f"takes {times[-1]:.2f} s, and grows faster than its length"
        except Exception as error:
            faults[place] = repr(error)[:200]
    return times


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("parsers", nargs="*", metavar="PARSER", help=", ".join(PARSERS))
    arguments.add_argument("--seconds", type=float, default=20, help="of CPU time for each parser")
    arguments.add_argument("--seed", type=int, default=0)
    options = arguments.parse_args()
    signal.signal(signal.SIGPROF, _interrupt)
    faults: dict[str, str] = {}
    print("| Parser | Damaged | Repetitive | Slowest | Faults |\n|---|---|---|---|---|")
    for name in options.parsers or PARSERS:
        chance, known = random.Random(options.seed), len(faults)
        damaged = damage(PARSERS[name], options.seconds / 2, chance, faults)
        times = repeat(PARSERS[name], options.seconds / 2, chance, faults)
        slowest, found = max(times, default=0), len(faults) - known
        print(f"| {name} | {damaged:,} | {len(times):,} | {slowest:.2f} s | {found} |", flush=True)
    if faults:
        raise SystemExit("\n".join(f"{fault}: {detail}" for fault, detail in faults.items()))


if __name__ == "__main__":
    main()
