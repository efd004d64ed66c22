"""What a model may do before it edits: search, read, and run code. None of it changes a file."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from fixer_bot.context import Context
from fixer_bot.generators.model.answer import Request
from fixer_bot.generators.model.edits.applying import paths_meant
from fixer_bot.issue.example.finding import example_from_script
from fixer_bot.issue.model import Example
from fixer_bot.locate.outline import Symbol, bare_code, outline
from fixer_bot.models.listing import Listing
from fixer_bot.models.prompts import quoted
from fixer_bot.repo import paths
from fixer_bot.repo.tree import Tree
from fixer_bot.reproduction.examples import reproduce, run_examples
from fixer_bot.reproduction.reproducing import Reproduction
from fixer_bot.text import plural

_PLACE = re.compile(r"(.*?)(?::+ ?(?:(\d{1,9})(?:-(\d{1,9}))?|([\w.:]+)))?", re.DOTALL)
_FILES_SEARCHED, _HITS_A_FILE, _NAMES_LISTED, _OUTPUT = 12, 5, 60, 2000
_LONGEST_SCRIPT, _SCRIPT_SECONDS = 20_000, 60


def symbol_named(lines: Sequence[str], name: str) -> Symbol | None:
    symbols = outline(bare_code("\n".join(lines)))[1:] if name else []
    return min(
        (symbol for symbol in symbols if f".{symbol.name}".endswith(f".{name}")),
        key=lambda symbol: len(symbol.name),
        default=None,
    )


def _shows_a_bug(reproduction: Reproduction, issue: str) -> bool:
    """A script that fails by a slip of its own would fail after any fix, and reject them all."""
    failures = [check.was for example in reproduction.examples for check in example.checks if check.broken]
    kinds = {failure.partition(":")[0] for failure in failures}
    is_meant = all(kind in ("AssertionError", "Hang") or kind in issue for kind in kinds)
    return bool(failures) and (is_meant or bool(reproduction.frames))


class Tools:
    """Answers requests about `tree`, the files that the attempt starts from."""

    def __init__(self, context: Context, tree: Tree) -> None:
        self._context, self.tree = context, tree
        self.own_example: Example | None = None
        self.read: list[str] = []
        runner, issue = context.runner, context.issue
        reproduction = reproduce(runner, issue) if runner and issue else None
        self.examples: Sequence[Example] = (
            reproduction.examples if reproduction and reproduction.status == "reproduced" else ()
        )

    @property
    def wants_example(self) -> bool:
        """A reported finding is its own evidence."""
        issue = self._context.issue
        return bool(self._context.runner and issue and not issue.findings and not self.examples)

    @cached_property
    def example_result(self) -> str:
        return self._run_examples()

    def answer(self, request: Request, room: int) -> str:
        """The result of a request, in about `room` tokens at most."""
        if request.verb == "grep":
            return self._grep(request.argument, room)
        if request.verb == "read":
            return self._read(request.argument, room)
        if request.verb == "example":
            return self.offer_example(request.argument)
        return self._run_script(request.argument) if request.argument else self._run_examples()

    def offer_example(self, script: str) -> str:
        """Keep a model's example if the issue has none and this one fails on the base."""
        runner, issue = self._context.runner, self._context.issue
        if not (runner and issue and self.wants_example):
            return "No further example is needed."
        example = example_from_script(script)
        reproduction = reproduce(runner, replace(issue, examples=(example,)))
        reason = quoted(reproduction.understood or reproduction.reason, _OUTPUT)
        if not _shows_a_bug(reproduction, issue.text):
            return f"The example was not kept, as it doesn't show the bug:\n{reason}"
        self.own_example, self.examples = example, reproduction.examples
        return f"The example is kept: your fix must make it pass.\n{reason}"

    def _run_examples(self) -> str:
        if not (self._context.runner and self.examples):
            return "There is no example to run."
        result = run_examples(self._context.runner, self.tree, self.examples)
        return "It passes now." if result.passed else f"It fails now:\n{quoted(result.detail, _OUTPUT)}"

    def _run_script(self, script: str) -> str:
        context = self._context
        if not context.runner:
            return "No code may be run here."
        if len(script) > _LONGEST_SCRIPT or "\0" in script:
            return f"A script must be text of at most {_LONGEST_SCRIPT} characters."
        command = shlex.join([str(context.python.executable), "-c", script])
        done = context.runner.run_command(self.tree, command, context.budget.timeout(_SCRIPT_SECONDS))
        ending = (
            "It was stopped for taking too long" if done.code is None else f"It ended with exit {done.code}"
        )
        return f"{ending}:\n{quoted((done.stdout + done.stderr)[-100_000:], _OUTPUT)}"

    def _grep(self, words: str, room: int) -> str:
        wanted = words.partition("\n")[0].strip("`\"' ")[:200]
        inner = re.sub(r"^\W+|\W+$", "", wanted)
        found = self.tree.grep([inner]) if inner.isprintable() else []
        found.sort(key=lambda path: (not paths.is_python(path), paths.is_test(path)))
        listing, hits = Listing(self.tree, room), []
        for path in found[:_FILES_SEARCHED]:
            # Only masked lines are searched, so that no guess at a secret is confirmed.
            lines = [(number, line) for number, line in enumerate(listing.lines(path), 1) if inner in line]
            lines.sort(key=lambda each: not each[1].lstrip().startswith(("def ", "class ")))
            hits += [f"{path}:{number}: {line.strip()[:160]}" for number, line in lines[:_HITS_A_FILE]]
        if not hits:
            return f"Nothing holds the words {wanted}."
        hits += [f"also in {path}" for path in found[_FILES_SEARCHED:_NAMES_LISTED]]
        return f"{inner} is in {plural(len(found), 'file')}:\n" + quoted("\n".join(hits), 3 * room)

    def _read(self, place: str, room: int) -> str:
        parsed = _PLACE.fullmatch(place.strip("`\"' ")[:500])
        assert parsed
        written, first, last, name = parsed.groups()
        meant = paths_meant(written, self.tree)
        if len(meant) != 1:
            return self._folder(written, meant)
        listing = Listing(self.tree, room)
        lines = listing.lines(meant[0])
        if name:
            symbol = symbol_named(lines, name.replace("::", "."))
            if symbol is None:
                return f"{meant[0]} defines no {name}."
            listing.add(meant[0], symbol.start, symbol.end)
        elif first and not last:
            listing.add(meant[0], int(first) - 20, int(first) + 40)
        else:
            listing.add(meant[0], int(first or 1), int(last or len(lines)))
        self.read += listing.paths
        return str(listing) or f"{meant[0]} has no text there to show."

    def _folder(self, written: str, meant: Sequence[str]) -> str:
        prefix = f"{written.strip('./')}/".lstrip("/")
        inside = (path.removeprefix(prefix) for path in self.tree if path.startswith(prefix))
        names = meant or list(dict.fromkeys(prefix + "".join(path.partition("/")[:2]) for path in inside))
        return f"{written} is not one file. " + (
            f"There are: {', '.join(names[:_NAMES_LISTED])}" if names else ""
        )
