"""Which step of an example a wish is about."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

from fixer_bot.issue import phrases
from fixer_bot.issue.document import TRACEBACK
from fixer_bot.issue.example.snippets import bound_names, expression_of, nodes_of, parsed, shape
from fixer_bot.issue.model import Example, Wish
from fixer_bot.running.worker.judging import displayed
from fixer_bot.running.worker.matching import NOTHING, fits_around_ellipses, literal, steady

ORDINALS = {
    "first": 0,
    "former": 0,
    "second": 1,
    "third": 2,
    "fourth": 3,
    "last": -1,
    "latter": -1,
    "final": -1,
}
_ORDINAL = re.compile(
    rf"(?i)\b({'|'.join(ORDINALS)})(?= (?:one|call|line|case|example|result|output|print|expression|form|time"
    r"|statement|should|must|ought|has|needs|is|gives|returns|I)\b|,)"
)
_NO_ARGUMENT = re.compile(r"(?i)\b(?:should be|python|version|release) \S+")


def _loosely(text: str) -> str:
    return re.sub(r"\bu(?=['\"])|[\s'\"]", "", steady(text))


def is_shown(shown: str, seen: dict[str, Any]) -> bool:
    """Whether a step did what the issue shows, allowing for how outputs are pasted and abridged."""
    if seen["error"]:
        return seen["error"]["type"] in shown or seen["error"]["type"] == "Hang"
    if TRACEBACK.search(shown):
        return False
    if literal(shown) is not NOTHING and literal(shown) == literal(seen["value"] or ""):
        return True
    forms = [_loosely(each) for each in (seen["printed"], seen["value"], seen["text"]) if each]
    forms += [_loosely(seen["logged"] + displayed(seen))]
    # Prose may follow an unfenced output, and a warning may precede one.
    for written in map(_loosely, (shown, shown.partition("\n")[0], shown.rpartition("\n")[2])):
        if any(
            written == form or ("..." in written and fits_around_ellipses(written, form)) for form in forms
        ):
            return True
    return False


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one[:300], other[:300]).ratio()


def raises_as_wished(name: str, error: dict[str, Any]) -> bool:
    return bool(name.rpartition(".")[2] in error["kinds"] if name else error["deliberate"])


def resembles(shown: str, did: str, wanted: str) -> bool:
    """A long output may differ in a date, a path or the order of a set, and still be the one reported."""
    return len(shown) >= 20 and _likeness(shown, did) >= max(0.75, _likeness(wanted, did))


class Targets:
    def __init__(self, example: Example, seen: list[dict[str, Any]], dropped: set[int]) -> None:
        self._example, self._steps, self._seen = example, example.steps, seen
        self._usable = [index for index in range(len(seen)) if index not in dropped]
        self.results = [index for index in self._usable if self._has_result(index)]

    def _has_result(self, index: int) -> bool:
        step, seen = self._steps[index], self._seen[index]
        if isinstance(expression_of(step.source), ast.Constant):  # print("done")
            return False
        if seen["error"] or step.shown is not None or seen["printed"].strip():
            return True
        module = parsed(step.source)
        is_last = all(later.block != step.block for later in self._steps[index + 1 : index + 2])
        is_bare = module is not None and len(module.body) == 1 and isinstance(module.body[0], ast.Expr)
        return expression_of(step.source) is not None and (is_last or (is_bare and seen["value"] != "None"))

    def _near(self, block: int) -> list[int]:
        """The results of the last code before a block, else of the first after it."""
        results = [n for n in self.results if not self._steps[n].in_prose] or self.results
        blocks = [self._steps[index].block for index in results]
        nearest = max((each for each in blocks if each <= block), default=min(blocks, default=0))
        return [index for index in results if self._steps[index].block == nearest]

    def of(self, wishes: Sequence[Wish]) -> list[tuple[Wish, int]]:
        """Each wish with its step. Of several for one step, the one most like a whole result is first."""

        def plausibility(pair: tuple[Wish, int]) -> tuple[bool, bool, float]:
            wish, seen = pair[0], self._seen[pair[1]]
            clause = re.split(r"[,;] ", wish.words.rstrip(",; "))[-1]
            is_result = not wish.words or phrases.ABOUT_THE_RESULT.search(clause) is not None
            likeness = _likeness(wish.value, displayed(seen)) if not seen["error"] else 0
            return (
                wish.relation in ("gives", "prints", "raises"),
                is_result,
                likeness if likeness > 0.5 else 0,
            )

        return sorted(self._pairs(wishes), key=plausibility, reverse=True)

    def _pairs(self, wishes: Sequence[Wish]) -> Iterator[tuple[Wish, int]]:
        for wish in wishes:
            near = self._near(wish.block)
            listed = [w for w in wishes if (w.block, w.relation, w.step) == (wish.block, "gives", None)]
            is_list = len(listed) == len(near) > 1 and listed[-1].words.endswith(("and ", ", ", "then "))
            if wish.step is not None:
                yield from [(wish, wish.step)] if wish.step in self._usable else []
            elif near and wish.relation == "prints":
                yield from self._printed(wish, near)
            elif is_list and wish in listed:
                yield wish, near[listed.index(wish)]
            elif wish.relation == "gives" and re.search(r"(?i)\bboth\b", wish.words) and len(near) == 2:
                yield from ((wish, index) for index in near)
            elif near:
                yield wish, self._likeliest(wish, near)

    def _printed(self, wish: Wish, near: list[int]) -> Iterator[tuple[Wish, int]]:
        """An expected output, shared out among the steps where its lines can be."""
        printing = [n for n in near if self._seen[n]["printed"] or "print" in self._steps[n].source] or near
        sizes = [
            displayed(self._seen[n]).count("\n") + 1 if not self._seen[n]["error"] else 1 for n in printing
        ]
        lines, value = steady(wish.value).split("\n"), replace(wish, relation="gives")
        if len(printing) == 1 or len(lines) == 1:
            yield value, self._likeliest(value, printing)
        elif sum(sizes) == len(lines):
            for position, index in enumerate(printing):
                start = sum(sizes[:position])
                yield replace(value, value="\n".join(lines[start : start + sizes[position]])), index
        else:
            yield wish, printing[-1]

    def first_printing(self, index: int) -> int:
        return min(n for n in self.results if self._steps[n].block == self._steps[index].block)

    def _likeliest(self, wish: Wish, near: list[int]) -> int:
        if ordinal := _ORDINAL.findall(wish.words):
            position = ORDINALS[ordinal[-1].lower()]
            if position < len(near) > 1:
                return near[position]
        names = set(re.findall(r"\w+", wish.subject))
        assigned = [n for n in self._usable if wish.subject in bound_names(self._steps[n].source)]
        shown_later = any(names & set(re.findall(r"\w+", self._steps[n].source)) for n in near)
        if assigned and not shown_later and self._seen[assigned[-1]]["value"] is not None:
            return assigned[-1]
        return max(near, key=lambda index: self._fit(wish, index, near))

    def _fit(self, wish: Wish, index: int, near: list[int]) -> tuple[float, ...]:
        step, seen = self._steps[index], self._seen[index]
        gives = wish.value in seen["gives"]
        was_wrong = step.shown is not None and not is_shown(step.shown, seen)
        own = self._telling(index) - {word for n in near if n != index for word in self._telling(n)}
        likeness = _likeness(wish.value, displayed(seen)) if len(wish.value) > 5 and not gives else 0
        return (
            bool(wish.instead_of) and is_shown(wish.instead_of, seen),
            gives and (was_wrong or (step.shown is None and index == near[-1] and not wish.instead_of)),
            self._error_rank(wish, index, near),
            wish.relation != "gives" or not gives,
            bool(wish.subject) and wish.subject.rstrip(")") in step.source,
            len(own & set(re.findall(r"-?\w+(?:\.\d+)?", _NO_ARGUMENT.sub("", wish.words))))
            if wish.relation != "same"
            else 0,
            likeness if likeness > 0.7 else 0,
            index,
        )

    def _error_rank(self, wish: Wish, index: int, near: list[int]) -> int:
        """An error marks the step meant; but a wanted value is about what the script went on to print."""
        error = self._seen[index]["error"]
        if wish.relation in ("raises", "completes"):
            if error and wish.relation == "raises" and raises_as_wished(wish.value, error):
                return -1
            return len(self._steps) - index if error else 0
        failed = [each for each in near if self._seen[each]["error"] and each <= index]
        if not failed or "print" not in self._steps[index].source:
            return bool(error)
        return 2 if error or "print" not in self._steps[failed[0]].source else 0

    def _telling(self, index: int) -> set[str]:
        """The arguments by which a sentence may pick out a step."""
        nodes = list(nodes_of(self._steps[index].source))
        constants = {str(node.value) for node in nodes if isinstance(node, ast.Constant)}
        return constants | {node.arg for node in nodes if isinstance(node, ast.keyword) and node.arg}

    def counterpart(self, index: int) -> int | None:
        """The step that "the same" refers to: the one that works and is written most alike."""
        others = [n for n in self.results if n != index and not self._seen[n]["error"]]
        source = self._steps[index].source
        likeness = {other: _likeness(self._steps[other].source, source) for other in others}
        # A variable that should be unchanged is compared with what it was set to.
        origins = (n for n in range(index) if self._steps[n].source.startswith(f"{shape(source)} = "))
        likeness |= dict.fromkeys(origins, 0.95)
        return max(
            (other for other in likeness if likeness[other] > 0.45), key=likeness.__getitem__, default=None
        )

    def confirmed_by_output(self) -> list[int]:
        """The steps whose output the issue shows in a block of its own."""
        outputs = _loosely("".join(text for _, text in self._example.outputs))
        return [
            n
            for n in self.results
            if self._seen[n]["printed"].strip() and _loosely(self._seen[n]["printed"]) in outputs
        ]

    def contradicts_output(self, index: int) -> bool:
        """Whether the issue shows this step's script crashing, or printing something else."""
        block = self._steps[index].block
        after = [text for at, text in self._example.outputs if at == block + 1]
        seen = self._seen[index]
        if not after or any(
            is_shown(line, seen) for text in after for line in (text, *text.split("\n")[:50])
        ):
            return False
        crashed = any(each["error"] for each in self._seen)
        is_crash = phrases.EXCEPTION.search(after[0]) is not None
        return not crashed if is_crash else _loosely(displayed(seen)) not in _loosely(after[0])
