"""Which step of an example an expectation is about.

    >>> double(5)
    7
    >>> double(2)
    4

"It should be 10" is about the last step. "The first should be 10", "for 5 it should be 10" and "10, not 7"
are about the first. A step that fails, or whose output is much like the wanted one, draws a wish to itself.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from fixer_bot.issue.example.snippets import bound_names, nodes_of, shape
from fixer_bot.issue.model import Expectation
from fixer_bot.reproduction.observation import Observation
from fixer_bot.reproduction.reported_errors import raises_as_wished
from fixer_bot.reproduction.shown import is_shown, likeness
from fixer_bot.running.worker.judging import exception_of
from fixer_bot.running.worker.matching import literal, steady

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
    r"|statement|command|should|must|ought|has|needs|is|gives|returns|I)\b|[,.:]|$)"
)
_NO_ARGUMENT = re.compile(r"(?i)\b(?:should be|python|version|release) \S+")
# Chosen on the reports in fixtures/reports and benchmarks/cases.
_TELLING_LENGTH = 6  # characters of a value whose likeness to an output says something
_MUCH_ALIKE = 0.7
_WRITTEN_ALIKE = 0.45
_ITS_ORIGIN = 0.95  # how alike a variable counts to the step that set it


class _Evidence(NamedTuple):
    """That a step is the one meant, the most telling first."""

    gives_the_wrong_value: bool
    was_mended: bool  # it gives the wanted value, where the issue shows another or none
    failure: int
    lacks_the_value: bool
    has_the_subject: bool
    arguments_named: int
    likeness: float
    position: int


class Targets:
    def __init__(self, seen: Observation) -> None:
        self._seen, self._steps, self._results = seen, seen.steps, seen.results

    def of(self, expectations: Sequence[Expectation]) -> Iterator[tuple[Expectation, int]]:
        """Each expectation with its step. A printed one may be shared out among several."""
        for expectation in expectations:
            near = self._near(expectation.block)
            if expectation.step is not None:
                if expectation.step in self._seen.usable:
                    yield expectation, expectation.step
            elif not near:
                continue
            elif expectation.relation == "prints":
                yield from self._printed(expectation, near)
            elif expectation in (listed := _listed_with(expectation, expectations)) and len(listed) == len(
                near
            ):
                yield expectation, near[listed.index(expectation)]
            elif expectation.relation == "gives" and len(near) == 2 and _says_both(expectation):
                yield from ((expectation, index) for index in near)
            else:
                yield expectation, self._likeliest(expectation, near)

    def _near(self, block: int) -> list[int]:
        """The outcomes of the last code before a block, else of the first after it."""
        outcomes = [n for n in self._seen.outcomes if not self._steps[n].in_prose] or self._seen.outcomes
        blocks = [self._steps[index].block for index in outcomes]
        nearest = max((other for other in blocks if other <= block), default=min(blocks, default=0))
        if any(self._steps[index].command for index in outcomes):  # each command is a block of its own
            return [index for index in outcomes if self._steps[index].block <= block] or outcomes
        return [index for index in outcomes if self._steps[index].block == nearest]

    def _printed(self, expectation: Expectation, near: list[int]) -> Iterator[tuple[Expectation, int]]:
        printing = [
            n for n in near if self._results[n]["printed"] or "print" in self._steps[n].source
        ] or near
        lines = steady(expectation.value).split("\n")
        value = replace(expectation, relation="gives")
        sizes = [1 if exception_of(self._results[n]) else self._seen.did(n).count("\n") + 1 for n in printing]
        if len(printing) == 1 or len(lines) == 1 or _ORDINAL.search(expectation.words):
            yield value, self._likeliest(value, printing)
        elif sum(sizes) == len(lines):
            for index, size in zip(printing, sizes, strict=True):
                yield replace(value, value="\n".join(lines[:size])), index
                lines = lines[size:]
        elif self._steps[printing[-1]].echoes:  # at a prompt, each step's output stands alone
            yield value, self._likeliest(value, printing)
        else:
            yield expectation, printing[-1]

    def first_printing(self, index: int) -> int:
        return min(n for n in self._seen.outcomes if self._steps[n].block == self._steps[index].block)

    def _likeliest(self, expectation: Expectation, near: list[int]) -> int:
        if ordinals := _ORDINAL.findall(expectation.words):
            position = ORDINALS[ordinals[-1].lower()]
            if position < len(near) and len(near) > 1:
                return near[position]
        variable = expectation.subject
        assigned = [n for n in self._seen.usable if variable in bound_names(self._steps[n].source)]
        is_shown_later = any(variable in re.findall(r"\w+", self._steps[n].source) for n in near)
        if assigned and not is_shown_later and self._results[assigned[-1]]["value"] is not None:
            return assigned[-1]
        return max(near, key=lambda index: self._evidence(expectation, index, near))

    def _evidence(self, expectation: Expectation, index: int, near: list[int]) -> _Evidence:
        step, result, wanted = self._steps[index], self._results[index], expectation.value
        gives = wanted in result["gives"]
        is_unshown_last = step.shown is None and index == near[-1] and not expectation.instead_of
        arguments = self._arguments(index).difference(*(self._arguments(n) for n in near if n != index))
        words = set(re.findall(r"-?\w+(?:\.\d+)?", _NO_ARGUMENT.sub("", expectation.words)))
        # That 1800001 is written much like 1800000 says nothing.
        is_text = len(wanted) >= _TELLING_LENGTH and not isinstance(literal(wanted), int | float)
        alike = likeness(wanted, self._seen.did(index)) if is_text and not gives else 0
        return _Evidence(
            gives_the_wrong_value=bool(expectation.instead_of) and is_shown(expectation.instead_of, result),
            was_mended=gives and (index in self._seen.unconfirmed or is_unshown_last),
            failure=self._failure_rank(expectation, index, near),
            lacks_the_value=expectation.relation != "gives" or not gives,
            has_the_subject=bool(expectation.subject) and expectation.subject.rstrip(")") in step.source,
            arguments_named=0 if expectation.relation == "same" else len(arguments & words),
            likeness=alike if alike > _MUCH_ALIKE else 0,
            position=index,
        )

    def _failure_rank(self, expectation: Expectation, index: int, near: list[int]) -> int:
        """An error marks the step meant; but a wanted value is about what the script went on to print."""
        error = self._results[index]["error"]
        if expectation.relation == "raises" and error and raises_as_wished(expectation.value, error):
            return -1
        if expectation.relation in ("raises", "completes"):
            return len(self._steps) - index if error else 0
        failed = [other for other in near if self._results[other]["error"] and other <= index]
        if not failed or "print" not in self._steps[index].source:
            return 1 if error else 0
        return 2 if error or "print" not in self._steps[failed[0]].source else 0

    def _arguments(self, index: int) -> set[str]:
        """Those by which a sentence may pick out a step."""
        nodes = list(nodes_of(self._steps[index].source))
        constants = {str(node.value) for node in nodes if isinstance(node, ast.Constant)}
        return constants | {node.arg for node in nodes if isinstance(node, ast.keyword) and node.arg}

    def counterpart(self, index: int) -> int | None:
        """The step that "the same" refers to: the one that works and is written most alike."""
        source = self._steps[index].source
        others = [n for n in self._seen.outcomes if n != index and not self._results[n]["error"]]
        alike = {other: likeness(self._steps[other].source, source) for other in others}
        for other in range(index):
            if self._steps[other].source.startswith(f"{shape(source)} = "):
                alike[other] = _ITS_ORIGIN
        candidates = [other for other in alike if alike[other] > _WRITTEN_ALIKE]
        return max(candidates, key=alike.__getitem__, default=None)


def _listed_with(expectation: Expectation, everything: Sequence[Expectation]) -> list[Expectation]:
    """The values of "they should give 1, 2 and 3"."""
    listed = [
        it for it in everything if (it.block, it.relation, it.step) == (expectation.block, "gives", None)
    ]
    return listed if len(listed) > 1 and listed[-1].words.endswith(("and ", ", ", "then ")) else []


def _says_both(expectation: Expectation) -> bool:
    return re.search(r"(?i)\bboth\b", expectation.words) is not None
