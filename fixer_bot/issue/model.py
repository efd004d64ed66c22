"""An issue, and what was understood of it."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from fixer_bot.issue.cleaning import visible

Relation = Literal[
    "gives",  # the step's value, or what it prints, is `value`
    "prints",  # all that the script prints is `value`
    "raises",  # `value` names the exceptions allowed, joined by "|"; empty for any that is raised on purpose
    "completes",  # no exception and no hang
    "differs",  # anything but `value`
    "same",  # the value of another step
    "like",  # the type of another step
    "counts",  # gives a number of things, if what it gives now is the number `instead_of`
    "is_a",
    "includes",
    "excludes",
]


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


@dataclass(frozen=True)
class Wish:
    """Something that the issue says should happen, not yet tied to what really does."""

    relation: Relation
    value: str = ""
    block: int = 0
    step: int | None = None  # where the issue leaves no doubt
    subject: str = ""  # an expression or name that the sentence is about
    words: str = ""  # the sentence up to the value
    instead_of: str = ""
    other: int | None = None  # the step to be the same as
    tentative: bool = False  # counts only if no plainer wish does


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


@dataclass(frozen=True)
class Example:
    """Code, a pytest test or a shell command. `checks` are filled in by running it on the base."""

    kind: Literal["code", "pytest", "command"]
    steps: tuple[Step, ...] = ()
    wishes: tuple[Wish, ...] = ()
    outputs: tuple[tuple[int, str], ...] = ()  # what the issue says it gets, by block; -1 for a sentence
    target: str = ""  # the command, or the test id; empty where `steps` are the test
    supplied: bool = False  # given on purpose, so any failure is the failure meant
    checks: tuple[Check, ...] = ()

    @property
    def source(self) -> str:
        return self.target or "\n".join(step.source for step in self.steps)

    @property
    def weak(self) -> bool:
        """Whether the issue only shows what is wrong, so that passing proves little."""
        broken = [check for check in self.checks if check.broken]
        return bool(broken) and all(check.weak for check in broken)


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
