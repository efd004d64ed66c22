"""An issue, and what was understood of it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from fixer_bot.issue.cleaning import visible

Relation = Literal[
    "gives",  # the step's value, or what it prints, is `value`
    "prints",  # all that the script prints is `value`
    "raises",  # `value` names the exceptions allowed, joined by "|"; empty for any that is raised on purpose
    "completes",  # no exception and no hang
    "differs",  # anything but `value`
    "same",  # the value of another step
    "like",  # the type of another step
    "counts",  # `value` things, which may be the result or its length
    "replaces",  # the output has the word `value`, where today it has `instead_of`
    "is_a",
    "includes",
    "excludes",
]
Strength = Literal[
    "stated",  # "it should be `10`"
    "implied",  # "I expect the doubled number, `10`"; also a title, and the output of an older version
    "possible",  # any other value in the issue
]
WORKER_PACKAGE = "_fixer_bot_worker"  # from which prepared steps import, as `running/worker/boot.py` names it
IN_A_SENTENCE = -1  # the `block` of an output that was not pasted


@dataclass(frozen=True)
class Step:
    """One statement of an example."""

    source: str
    block: int = 0  # where in the issue it stands
    shown: str | None = None  # what the issue shows it giving now, which may be the bug
    echoes: bool = False  # typed at a prompt, so its value is part of the output
    quoted: bool = False  # a definition that may be the project's own source, pasted for reference
    in_prose: bool = False  # named in a sentence, so it may not be meant to run
    prepares: bool = False  # added by fixer-bot, such as an import that the issue leaves out
    command: str = ""  # the line typed in a terminal, which `source` runs once the example is prepared
    path: str = ""  # the file that the issue says it stands in
    blamed: bool = False  # its block is introduced as the one that goes wrong


class Output(NamedTuple):
    """What the issue says that it gets."""

    block: int
    text: str


class File(NamedTuple):
    """One that the issue pastes with its name."""

    path: str
    text: str


@dataclass(frozen=True)
class Expectation:
    """Something that the issue may want, not yet tied to what really happens."""

    relation: Relation
    value: str = ""
    block: int = 0
    step: int | None = None  # where the issue leaves no doubt
    subject: str = ""  # an expression or name that the sentence is about
    words: str = ""  # the sentence up to the value, or around the block
    instead_of: str = ""
    other: int | None = None  # the step to be the same as
    strength: Strength = "stated"
    is_pasted: bool = False  # it stands in a block or a table, and not in a sentence


@dataclass(frozen=True)
class Check:
    """What one step must do. Only a `firm` check can fail an example."""

    step: int
    relation: Relation
    value: str = ""
    part: str = ""  # an expression of the step's value `_`, such as `_['host']`
    other: int | None = None  # the step compared with; for `prints` and `differs`, the first that counts
    broken: bool = False  # it fails on the base: this is the bug
    firm: bool = True
    weak: bool = False  # the issue shows what is wrong, and not what is right
    was: str = ""  # what the step does on the base
    timed_out: bool = False  # there it doesn't finish

    @property
    def is_guess(self) -> bool:
        """A patch that meets it is proven, and one that doesn't is only warned."""
        return self.broken and not self.firm and self.relation != "differs"


@dataclass(frozen=True)
class Example:
    """Code, a pytest test or a shell command. `checks` are filled in by running it on the base."""

    kind: Literal["code", "pytest", "command"]
    steps: tuple[Step, ...] = ()
    expectations: tuple[Expectation, ...] = ()
    outputs: tuple[Output, ...] = ()
    target: str = ""  # the command, or the test id; empty where `steps` are the test
    supplied: bool = False  # given on purpose, so any failure is the failure meant
    checks: tuple[Check, ...] = ()
    files: tuple[File, ...] = ()
    improvised: bool = False  # it has stand-ins for what the issue leaves out, so it can prove but not reject

    @property
    def source(self) -> str:
        return self.target or "\n".join(step.source for step in self.steps)

    @property
    def weak(self) -> bool:
        """Whether the issue only shows what is wrong, so that passing proves little."""
        broken = [check for check in self.checks if check.broken]
        return bool(broken) and all(check.weak or not check.firm for check in broken)

    def label(self, index: int) -> str:
        """A step as the issue writes it."""
        return self.steps[index].command or self.steps[index].source

    def with_steps_added(self, added: Mapping[int, Sequence[Step]]) -> "Example":
        """With steps put before the step of each index, and the expectations still on their own steps."""
        steps: list[Step] = []
        moved: dict[int | None, int | None] = {None: None}
        for index, step in enumerate(self.steps):
            steps += added.get(index, ())
            moved[index] = len(steps)
            steps.append(step)
        steps += added.get(len(self.steps), ())
        expectations = (replace(it, step=moved[it.step], other=moved[it.other]) for it in self.expectations)
        return replace(self, steps=tuple(steps), expectations=tuple(expectations))


@dataclass(frozen=True)
class Frame:
    """A line of a traceback."""

    path: str
    line: int
    function: str


@dataclass(frozen=True)
class ReportedFinding:
    """What a checker said, as pasted or described. Whatever the issue leaves out is empty."""

    reviewer: Literal["lint", "types", "secrets"]
    code: str
    path: str
    line: int | None
    message: str

    def describes(self, rule: str, path: str | None, message: str) -> bool:
        """Whether this is that finding. Lines shift and wording changes, so neither is compared."""
        reviewer, _, code = rule.partition("/")
        if reviewer != self.reviewer or not self.is_in(path or ""):
            return False
        if reviewer == "secrets":
            return True
        if self.code and self.code.lower() != code.lower():
            return False
        names = _quoted(self.message)
        if not self.code and not names:
            return self.message.lower() in message.lower()
        return names <= _quoted(message) or not _quoted(message)

    def is_in(self, path: str) -> bool:
        """Whether it is about `path`; the reporter's own may be absolute, or start from a subfolder."""
        return not self.path or f"/{self.path}".endswith(f"/{path}") or path.endswith(f"/{self.path}")


def _quoted(message: str) -> set[str]:
    """The plain names that a message quotes. Types are left out: versions of mypy spell them differently."""
    quoted = re.findall(r"[`\"']([^`\"'\n]+)[`\"']", message)
    return {name for name in quoted if name.replace(".", "").isidentifier()}


@dataclass(frozen=True)
class Issue:
    title: str
    body: str
    source: str = ""
    number: int | None = None
    url: str = ""
    hint: str = ""
    allowed_paths: tuple[str, ...] = ()
    examples: tuple[Example, ...] = ()
    findings: tuple[ReportedFinding, ...] = ()
    frames: tuple[Frame, ...] = ()

    @cached_property
    def text(self) -> str:
        """Title, body and hint, with nothing that a reader of the page wouldn't see."""
        parts = (visible(part).strip() for part in (self.title, self.body, self.hint))
        return "\n\n".join(filter(None, parts))
