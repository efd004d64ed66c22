"""Finding an issue's examples. All of its code makes one session, as later blocks lean on earlier ones."""

import ast
import re
from dataclasses import dataclass, field, replace

from fixer_bot.issue import phrases
from fixer_bot.issue.cleaning import without_comments
from fixer_bot.issue.document import TRACEBACK, Block, blocks_of, outputs_in
from fixer_bot.issue.example.inlining import for_pytest, plain_statements
from fixer_bot.issue.example.snippets import (
    STATEMENT_LIMIT,
    Statement,
    bound_names,
    expression_of,
    nodes_of,
    shape,
    transcript_of,
)
from fixer_bot.issue.example.terminals import shell_entries
from fixer_bot.issue.model import Example, Step, Wish
from fixer_bot.issue.sentences import Claim, call_named_in, claims_in, sides_of_equation
from fixer_bot.issue.tables import table_claims

_TEXT_LIMIT = 200_000
_TEST_LIMIT = 10
_TEST_ID = re.compile(r"(?<![\w./-])\w[\w./-]{0,200}\.py(?:::\w+)+(?:\[[^\]\n]{0,200}\])?")


def examples_in(title: str, body: str) -> tuple[Example, ...]:
    text = without_comments(body)[:_TEXT_LIMIT]
    named_function = re.search(r"([A-Za-z_][\w.]{0,80})\(|`([A-Za-z_][\w.]*)`", f"{title}\n{text[:2000]}")
    session = _Session(named_function[1] or named_function[2] if named_function else "")
    session.subject = call_named_in(title)
    blocks = blocks_of(text, title)
    for number in _reading_order(blocks):
        session.read(number, blocks[number], is_title=False)
    session.read(len(blocks), Block("prose", title), is_title=True)
    named = list(dict.fromkeys(_TEST_ID.findall(f"{title}\n{text}")))[:_TEST_LIMIT]
    return (
        *session.example(),
        *session.tests[:_TEST_LIMIT],
        *(Example("pytest", target=test) for test in named),
    )


def _reading_order(blocks: list[Block]) -> list[int]:
    """What stands before the first code is read after it, since a call named there needs its imports."""
    code = (n for n, block in enumerate(blocks) if block.kind in ("script", "transcript", "shell"))
    first = next(code, 0)
    return [first, *range(first), *range(first + 1, len(blocks))] if blocks else []


def example_from_script(code: str) -> Example:
    """A script that must run to its end, or tests that must pass."""
    statements = plain_statements(code)
    if statements is None:
        return replace(_test_file(code), supplied=True)
    return Example(
        "code", tuple(Step(each.source) for each in statements or [Statement(code)]), supplied=True
    )


def _test_file(code: str) -> Example:
    return Example("pytest", tuple(Step(each.source) for each in for_pytest(code)))


def _wish_shown_by(output: str, block: int, step: int | None) -> Wish:
    """An output that is given as the right one."""
    last = output.strip().split("\n")[-1]
    if TRACEBACK.search(output) or phrases.EXCEPTION.match(last.partition(":")[0].rpartition(".")[2]):
        names = re.findall(r"(?m)^([\w.]+)(?::|$)", output)
        return Wish("raises", names[-1] if names else "", block, step)
    return Wish("prints" if step is None else "gives", output, block, step)


@dataclass
class _Session:
    function: str  # the first that the issue names
    steps: list[Step] = field(default_factory=list)
    wishes: list[Wish] = field(default_factory=list)
    outputs: list[tuple[int, str]] = field(default_factory=list)
    tests: list[Example] = field(default_factory=list)
    shapes: dict[str, int] = field(default_factory=dict)  # the last step that evaluates each expression
    variables: set[str] = field(default_factory=set)
    subject: str = ""  # of the last paragraph, for "Expected: 4" in the next

    def example(self) -> list[Example]:
        acts = any(
            not step.quoted and not step.source.startswith(("import ", "from ")) for step in self.steps
        )
        return [Example("code", tuple(self.steps), tuple(self.wishes), tuple(self.outputs))] if acts else []

    @property
    def is_full(self) -> bool:
        return len(self.steps) + len(self.wishes) >= STATEMENT_LIMIT

    def read(self, number: int, block: Block, is_title: bool) -> None:
        if self.is_full or block.role == "aside":
            return
        if block.kind == "script":
            self._script(number, block.text)
        elif block.kind == "transcript":
            self._transcript(number, block)
        elif block.kind == "shell":
            self._shell(number, block)
        elif block.kind == "output" and block.role == "wanted":
            self.wishes.append(_wish_shown_by(block.text, number, None))
        elif block.kind == "output":
            self.outputs.append((number, block.text))
        elif block.kind == "prose":
            claims = table_claims(block.text, self.function, self.variables) or claims_in(
                block.text, block.role
            )
            self.subject = self.subject if claims else call_named_in(block.text) or self.subject
            has_code = any(not step.in_prose for step in self.steps)
            self._claims(
                number, [replace(each, tentative=True) if is_title and has_code else each for each in claims]
            )

    def _script(self, number: int, code: str) -> None:
        statements = plain_statements(code)
        if statements is None:
            self.tests.append(_test_file(code))
            return
        only_defines = all(re.match(r"(async def|def|class) |@", each.source) for each in statements)
        for statement in statements[:STATEMENT_LIMIT]:
            self._add(Step(statement.source, number, quoted=only_defines))
            inner = re.findall(r"\S  ?# (.*)", statement.source)[-1:]
            self._comment(number, statement.comment or "".join(inner), len(self.steps) - 1)
            # A comment over some lines is as often about the set-up, so it yields to anything plainer.
            over = _claims_in_comment(statement.heading)
            if any(claim.wanted for claim in over):
                self._claims(number, [replace(each, tentative=True) for each in over], len(self.steps) - 1)

    def _transcript(self, number: int, block: Block) -> None:
        statements = transcript_of(block.text)[:STATEMENT_LIMIT]
        shows_wanted = block.role == "wanted"
        # Repeated without its set-up, a line speaks of the step that was already shown.
        repeats = shows_wanted and all(self._step_like(each.source) is not None for each in statements)
        for statement in statements:
            earlier = self._step_like(statement.source) if repeats else None
            if earlier is None:
                shown = None if shows_wanted else statement.output or None
                self._add(Step(statement.source, number, shown, echoes=True))
            index = len(self.steps) - 1 if earlier is None else earlier
            if shows_wanted and statement.output and not phrases.WANTS.search(statement.comment):
                self.wishes.append(_wish_shown_by(statement.output, number, index))
            self._comment(number, statement.comment, index)

    def _shell(self, number: int, block: Block) -> None:
        for code, output in shell_entries(block.text):
            if self.is_full:
                return
            self._script(number, code)
            if output.strip():
                self.read(number, Block("output", output.strip("\n"), block.role), is_title=False)

    def _comment(self, number: int, comment: str, step: int) -> None:
        if re.search(r"(?im)^expected( \w+)?:\n", comment):
            wanted = (block.text for block in outputs_in(comment) if block.role == "wanted")
            self.wishes += [_wish_shown_by(output, number, step) for output in wanted]
            return
        claims = _claims_in_comment(comment)
        self._unpin(step, claims)
        if not claims and comment and expression_of(comment.lstrip("=->")) and not comment.isidentifier():
            claims = [Claim(False, "gives", comment.lstrip("=-> "))]
        self._claims(number, claims, step)

    def _unpin(self, index: int, claims: list[Claim]) -> None:
        """In `assert f(1) == 2  # should be 3`, the assertion shows the bug."""
        step = self.steps[index]
        keyword, _, test = step.source.partition(" ")
        sides = sides_of_equation(test) if keyword == "assert" else None
        wanted = {shape(claim.value) for claim in claims if claim.wanted and claim.relation == "gives"}
        if sides and wanted and not wanted & {shape(sides[1]), "True"}:
            self.steps[index] = replace(step, source=sides[0], shown=sides[1], echoes=True)

    def _claims(self, number: int, claims: list[Claim], step: int | None = None) -> None:
        actual = next((claim.value for claim in claims if not claim.wanted and claim.relation == "gives"), "")
        for claim in claims[:STATEMENT_LIMIT]:
            subject = claim.subject or (self.subject if all(each.in_prose for each in self.steps) else "")
            index = self._step_for(subject, number) if step is None else step
            self.subject = subject if index is not None else self.subject
            if claim.wanted:
                other = self._step_for(claim.other, number) if claim.relation == "same" else None
                wrong = claim.other if claim.relation == "counts" else actual
                wish = Wish(claim.relation, claim.value, number, index, subject, claim.words, wrong, other)
                self.wishes.append(replace(wish, tentative=claim.tentative))
            elif index is not None and self.steps[index].shown is None:
                self.steps[index] = replace(self.steps[index], shown=claim.value or None)
            elif claim.value:
                self.outputs.append((-1, claim.value))

    def _step_like(self, source: str) -> int | None:
        return self.shapes.get(shape(source))

    def _add(self, step: Step) -> None:
        self.shapes[shape(step.source)] = len(self.steps)
        self.variables |= bound_names(step.source)
        self.steps.append(step)

    def _step_for(self, subject: str, number: int) -> int | None:
        """The step that evaluates an expression in a sentence; a new one, if none does yet."""
        if not subject or subject.isidentifier():
            return None
        if (index := self._step_like(subject)) is not None:
            return index
        # With code in the issue, `parse()` is a function's name, and `a.b` a module's.
        is_a_name = re.fullmatch(r"[\w.]+(\(\))?", subject) is not None
        if is_a_name and (
            any(subject.rstrip(")") in step.source for step in self.steps) or not self._knows(subject)
        ):
            return None
        if any(isinstance(node, ast.Constant) and node.value is ... for node in nodes_of(subject)):
            return None
        self._add(Step(subject, number, echoes=True, in_prose=True))
        return len(self.steps) - 1

    def _knows(self, subject: str) -> bool:
        owner = subject.partition(".")[0]
        is_variable = any(step.source.startswith(f"{owner} = ") for step in self.steps)
        return is_variable or (subject.endswith("()") and ("." in subject or not self.steps))


def _claims_in_comment(comment: str) -> list[Claim]:
    return [replace(claim, subject="") for claim in claims_in(comment.replace("\n", ". "))]
