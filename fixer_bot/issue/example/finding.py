"""Finding an issue's examples. All of its code makes one session, as later blocks lean on earlier ones.

>>> double(5)              Step("double(5)", shown="7")
7
It should be `10`.         Expectation("gives", "10", step=None)

Which step an expectation is about is left open, unless the issue leaves no doubt.
"""

import ast
import re
from dataclasses import dataclass, field, replace

from fixer_bot.issue import phrases
from fixer_bot.issue.claims import Claim, call_named_in, claims_in, sides_of_equation
from fixer_bot.issue.cleaning import without_comments
from fixer_bot.issue.document import blocks_of, lead_of
from fixer_bot.issue.example.files import as_one_script, as_terminal_session
from fixer_bot.issue.example.inlining import for_pytest, plain_statements
from fixer_bot.issue.example.snippets import (
    STATEMENT_LIMIT,
    Statement,
    bound_names,
    expression_of,
    is_import,
    nodes_of,
    shape,
    transcript_of,
)
from fixer_bot.issue.layout import TRACEBACK, Block, outputs_in
from fixer_bot.issue.model import IN_A_SENTENCE, Example, Expectation, File, Output, Step
from fixer_bot.issue.sentences import sentences_of
from fixer_bot.issue.tables import table_claims

_TEXT_LIMIT = 200_000
_TEST_LIMIT = 10
_POSSIBLE_LIMIT = 40  # values that nothing marks as wanted
_TEST_ID = re.compile(r"(?<![\w./-])\w[\w./-]{0,200}\.py(?:::\w+)+(?:\[[^\]\n]{0,200}\])?")
_FUNCTION = re.compile(r"([A-Za-z_][\w.]{0,80})\(|`([A-Za-z_][\w.]*)`")


def examples_in(title: str, body: str) -> tuple[Example, ...]:
    """Its terminal session if it has one, its code, the tests that it holds, and those that it names."""
    text = without_comments(body)[:_TEXT_LIMIT]
    function = _FUNCTION.search(f"{title}\n{text[:2000]}")
    name = function[1] or function[2] if function else ""
    blocks = blocks_of(text)
    found: list[Example] = []
    if in_a_terminal := as_terminal_session(blocks):
        found += _Session(in_a_terminal, title, name, runs_commands=True).read().code
    script = _Session(as_one_script(blocks), title, name).read()
    found += [*script.code, *script.tests[:_TEST_LIMIT]]
    named = list(dict.fromkeys(_TEST_ID.findall(f"{title}\n{text}")))[:_TEST_LIMIT]
    return (*found, *(Example("pytest", target=test) for test in named))


def example_from_script(code: str) -> Example:
    """A script that must run to its end, or tests that must pass."""
    statements = plain_statements(code)
    if statements is None:
        return replace(_test_file(code), supplied=True)
    steps = tuple(Step(statement.source) for statement in statements or [Statement(code)])
    return Example("code", steps, supplied=True)


def _test_file(code: str) -> Example:
    return Example("pytest", tuple(Step(statement.source) for statement in for_pytest(code)))


def _expectation_shown_by(output: str, block: int, step: int | None) -> Expectation:
    """An output that is given as the right one."""
    last_line = output.strip().split("\n")[-1]
    if TRACEBACK.search(output) or phrases.EXCEPTION.match(last_line.partition(":")[0].rpartition(".")[2]):
        names = re.findall(r"(?m)^([\w.]+)(?::|$)", output)
        return Expectation("raises", names[-1] if names else "", block, step, is_pasted=True)
    return Expectation("prints" if step is None else "gives", output, block, step, is_pasted=True)


@dataclass
class _Session:
    blocks: list[Block]
    title: str
    function: str  # the first that the issue names
    runs_commands: bool = False
    steps: list[Step] = field(default_factory=list)
    expectations: list[Expectation] = field(default_factory=list)
    possible: list[Expectation] = field(default_factory=list)
    outputs: list[Output] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    tests: list[Example] = field(default_factory=list)
    shapes: dict[str, int] = field(default_factory=dict)  # the last step that evaluates each expression
    variables: set[str] = field(default_factory=set)
    subject: str = ""  # of the last paragraph, for "Expected: 4" in the next
    command: int | None = None  # the step of the last command

    def read(self) -> "_Session":
        self.subject = call_named_in(self.title)
        for number in self._reading_order():
            if not self._is_full and self.blocks[number].role != "aside":
                self._block(number, self.blocks[number])
        # With code in the issue, its title is only a summary.
        claims = claims_in(self.title)
        has_code = any(not step.in_prose for step in self.steps)
        self._claims(len(self.blocks), [claim.weakened() if has_code else claim for claim in claims])
        return self

    @property
    def code(self) -> list[Example]:
        """The example, unless it would only import and define."""
        acts = any(not step.quoted and not is_import(step.source) for step in self.steps)
        has_models = any(step.source.startswith("class ") and "Model" in step.source for step in self.steps)
        if not (acts or has_models):
            return []
        expectations = (*self.expectations, *self.possible[:_POSSIBLE_LIMIT])
        return [
            Example("code", tuple(self.steps), expectations, tuple(self.outputs), files=tuple(self.files))
        ]

    @property
    def _is_full(self) -> bool:
        return len(self.steps) + len(self.expectations) >= STATEMENT_LIMIT

    def _reading_order(self) -> list[int]:
        """What stands before the first code is read after it, since a call named there needs its imports."""
        order = list(range(len(self.blocks)))
        first = next((n for n in order if self.blocks[n].kind in ("script", "transcript", "command")), 0)
        return sorted(order, key=lambda number: number != first)

    def _block(self, number: int, block: Block) -> None:
        if block.kind == "script":
            self._script(number, block)
        elif block.kind == "transcript":
            self._transcript(number, block)
        elif block.kind == "command" and self.runs_commands:
            self._command(number, block)
        elif block.kind == "file":
            self.files.append(File(block.path, block.text.rstrip("\n") + "\n"))
        elif block.kind == "output":
            self._output(number, block)
        elif block.kind == "prose":
            self._prose(number, block)

    def _script(self, number: int, block: Block) -> None:
        statements = plain_statements(block.text)
        if statements is None:
            self.tests.append(_test_file(block.text))
            return
        only_defines = all(
            re.match(r"(async def|def|class) |@", statement.source) for statement in statements
        )
        for statement in statements[:STATEMENT_LIMIT]:
            step = Step(statement.source, number, quoted=only_defines, path=block.path)
            index = self._add(replace(step, blamed=block.role == "actual"))
            inner_comment = "".join(re.findall(r"\S  ?# (.*)", statement.source)[-1:])
            self._comment(number, statement.comment or inner_comment, index)
            # A comment over some lines is as often about the set-up, so it yields to anything plainer.
            over = _claims_in_comment(statement.heading)
            if any(claim.wanted and claim.strength != "possible" for claim in over):
                self._claims(number, [claim.weakened() for claim in over], index)

    def _transcript(self, number: int, block: Block) -> None:
        statements = transcript_of(block.text)[:STATEMENT_LIMIT]
        shows_wanted = block.role in ("wanted", "older")
        # Repeated without its set-up, a line speaks of the step that was already shown.
        repeats = shows_wanted and all(shape(statement.source) in self.shapes for statement in statements)
        for statement in statements:
            if repeats:
                index = self.shapes[shape(statement.source)]
            else:
                shown = None if shows_wanted else statement.output or None
                index = self._add(
                    Step(statement.source, number, shown, echoes=True, blamed=block.role == "actual")
                )
            if shows_wanted and statement.output and not phrases.WANTS.search(statement.comment):
                self._expect_output(statement.output, number, index)
            self._comment(number, statement.comment, index)

    def _command(self, number: int, block: Block) -> None:
        line = f"$ {block.text}"
        if block.role in ("wanted", "older") and line in self.shapes:
            self.command = self.shapes[line]
        else:
            self.command = self.shapes[line] = len(self.steps)
            self.steps.append(Step("pass", number, echoes=True, command=block.text))

    def _output(self, number: int, block: Block) -> None:
        follows_command = number > 0 and self.blocks[number - 1].kind == "command"
        if follows_command and self.blocks[number - 1].role == "aside":
            return
        step = self.command if follows_command else None
        if block.role in ("wanted", "older"):
            self._expect_output(block.text, number, step)
            return
        self.outputs.append(Output(number, block.text))
        if step is not None:
            self.steps[step] = replace(self.steps[step], shown=block.text)
        elif self.steps and not phrases.EXCEPTION.search(block.text):
            self.possible.append(
                Expectation("prints", block.text, number, strength="possible", is_pasted=True)
            )

    def _expect_output(self, output: str, number: int, step: int | None) -> None:
        expectation = replace(_expectation_shown_by(output, number, step), words=self._words_around(number))
        is_older = self.blocks[number].role == "older"
        self.expectations.append(replace(expectation, strength="implied") if is_older else expectation)

    def _words_around(self, number: int) -> str:
        """The sentence that a block stands in: "I expect: ... for the last one"."""
        following = [block.text for block in self.blocks[number + 1 : number + 2] if block.kind == "prose"]
        rest = sentences_of(following[0])[0] if following and re.match(r"\(?[a-z]", following[0]) else ""
        return f"{lead_of(self.blocks, number)} {rest}".strip()

    def _prose(self, number: int, block: Block) -> None:
        claims = table_claims(block.text, self.function, self.variables) or claims_in(block.text, block.role)
        if all(claim.strength == "possible" for claim in claims):
            self.subject = call_named_in(block.text) or self.subject
        self._claims(number, claims)

    def _comment(self, number: int, comment: str, step: int) -> None:
        if re.search(r"(?im)^expected( \w+)?:\n", comment):
            wanted = (block.text for block in outputs_in(comment) if block.role == "wanted")
            self.expectations += [_expectation_shown_by(output, number, step) for output in wanted]
            return
        claims = _claims_in_comment(comment)
        self._unpin(step, claims)
        bare = comment.lstrip("=-> ")
        says_nothing = all(claim.strength == "possible" for claim in claims)
        if says_nothing and expression_of(bare) and not re.fullmatch(r"[A-Za-z][a-z]*|[A-Z]+", comment):
            claims = [Claim(False, "gives", bare)]
        self._claims(number, claims, step)

    def _unpin(self, index: int, claims: list[Claim]) -> None:
        """In `assert f(1) == 2  # should be 3`, the assertion shows the bug."""
        step = self.steps[index]
        keyword, _, test = step.source.partition(" ")
        sides = sides_of_equation(test) if keyword == "assert" else None
        stated = [claim for claim in claims if claim.wanted and claim.strength == "stated"]
        wanted = {shape(claim.value) for claim in stated if claim.relation == "gives"}
        if sides and wanted and not wanted & {shape(sides[1]), "True"}:
            self.steps[index] = replace(step, source=sides[0], shown=sides[1], echoes=True)

    def _claims(self, number: int, claims: list[Claim], step: int | None = None) -> None:
        for claim in claims[:STATEMENT_LIMIT]:
            subject = claim.subject
            if not subject and all(step.in_prose for step in self.steps):
                subject = self.subject
            index = step
            if index is None and claim.strength == "possible":
                index = self.shapes.get(shape(subject))
            elif index is None and claim.relation != "replaces":
                index = self._step_for(subject, number)
                self.subject = self.subject if index is None else subject
            if claim.wanted:
                self._expect(replace(claim, subject=subject), claims, number, index)
            elif claim.relation != "replaces":
                self._report(claim.value, index)

    def _expect(self, claim: Claim, beside: list[Claim], number: int, step: int | None) -> None:
        kind = "replaces" if claim.relation == "replaces" else "gives"
        actual = [other.value for other in beside if not other.wanted and other.relation == kind]
        expectation = Expectation(
            claim.relation,
            claim.value,
            number,
            step,
            claim.subject,
            claim.words,
            instead_of=next((value for value in actual if value != claim.value), ""),
            other=self._step_for(claim.other, number) if claim.relation == "same" else None,
            strength=claim.strength,
            is_pasted=claim.in_a_table,
        )
        (self.possible if claim.strength == "possible" else self.expectations).append(expectation)

    def _report(self, value: str, step: int | None) -> None:
        """Note what a sentence says that the code gives now."""
        if step is not None and self.steps[step].shown is None:
            self.steps[step] = replace(self.steps[step], shown=value or None)
        elif value:
            self.outputs.append(Output(IN_A_SENTENCE, value))

    def _add(self, step: Step) -> int:
        index = self.shapes[shape(step.source)] = len(self.steps)
        self.variables |= bound_names(step.source)
        self.steps.append(step)
        return index

    def _step_for(self, subject: str, number: int) -> int | None:
        """The step that evaluates an expression in a sentence; a new one, if none does yet."""
        if not subject or subject.isidentifier():
            return None
        if shape(subject) in self.shapes:
            return self.shapes[shape(subject)]
        # With code in the issue, `parse()` is a function's name, and `a.b` a module's.
        if re.fullmatch(r"[\w.]+(\(\))?", subject) and not self._can_evaluate(subject):
            return None
        if any(isinstance(node, ast.Constant) and node.value is ... for node in nodes_of(subject)):
            return None
        return self._add(Step(subject, number, echoes=True, in_prose=True))

    def _can_evaluate(self, name: str) -> bool:
        if any(name.rstrip(")") in step.source for step in self.steps):
            return False
        owner = name.partition(".")[0]
        is_variable = any(step.source.startswith(f"{owner} = ") for step in self.steps)
        return is_variable or (name.endswith("()") and ("." in name or not self.steps))


def _claims_in_comment(comment: str) -> list[Claim]:
    return [replace(claim, subject="") for claim in claims_in(comment.replace("\n", ". "))]
