"""One attempt is one conversation: the model looks around until it edits, declines or runs out of steps."""

from contextlib import suppress
from dataclasses import dataclass

from fixer_bot.context import Context, Declined, Draft
from fixer_bot.events import Progress
from fixer_bot.generators.model.answer import Answer, Request, read_answer
from fixer_bot.generators.model.edits import Edit, EditFailed, apply_edits
from fixer_bot.generators.model.edits.applying import names_in, paths_meant
from fixer_bot.generators.model.opening import locations_for, opening
from fixer_bot.generators.model.tools import Tools
from fixer_bot.models import Message, Model, Reply
from fixer_bot.models.prompts import render, shortened
from fixer_bot.repo.tree import Tree
from fixer_bot.retries import Retries, Setback, retrying
from fixer_bot.secrets.masking import MASK

STEPS = 12
_REQUESTS_A_STEP = 5
_LOOKING = ("grep", "read", "run", "example")


class ModelGenerator:
    def __init__(self, model: Model) -> None:
        self.name = model.spec
        self._model = model
        self._drafted: set[Tree | tuple[Edit, ...]] = set()

    def generate(self, context: Context) -> Draft | Declined:
        context.emit(Progress("Finding the code"))
        return _Conversation(self._model, context, self._drafted).hold()


@dataclass(frozen=True)
class _Stumble:
    """A reply that got nowhere: its row in the table of retries, which is also its template."""

    row: str
    reason: str
    problems: str = ""


class _Conversation:
    def __init__(self, model: Model, context: Context, drafted: set[Tree | tuple[Edit, ...]]) -> None:
        self._model, self._context, self._drafted = model, context, drafted
        self._tools = Tools(context, context.best.change.candidate if context.best else context.base)
        self._locations = locations_for(context)
        self._room = model.code_tokens()
        self._opening = opening(context, self._tools, self._locations, self._room)
        self._turns: list[Message] = []
        self._answered: set[Request] = set()

    def hold(self) -> Draft | Declined:
        retries = Retries(self._context.budget, self._context.emit)
        for step in range(1, STEPS + 1):
            self._context.emit(Progress(f"Asking {self._model.spec}"))
            reply = self._ask()
            outcome = self._act(reply)
            if isinstance(outcome, Draft | Declined):
                return outcome
            if isinstance(outcome, _Stumble):
                if not retries.allow(outcome.row):
                    return Declined(f"the model {self._model.spec} {outcome.reason}", "no_progress")
                outcome = render(outcome.row, problems=outcome.problems)
            said = shortened(reply.answer, 500 if reply.cut_off else 4 * self._room + 2000).strip()
            self._turns += [
                Message(role="assistant", content=said or "(nothing)"),  # providers refuse an empty turn
                Message(role="user", content=outcome + f"\n\n{render('last-step')}" * (step == STEPS - 1)),
            ]
        return Declined(f"the model {self._model.spec} made no edit in {STEPS} steps", "no_progress")

    def _ask(self) -> Reply:
        def ask() -> Reply:
            messages = [Message(role="user", content=self._opening.text), *self._turns]
            return self._model.ask(render("generator", steps=STEPS, mask=MASK), messages, self._context.emit)

        try:
            return retrying(
                ask, {"too-much-context": self._shorten}, self._context.budget, self._context.emit
            )
        except Setback as setback:
            if setback.row != "too-much-context":
                raise
            raise Setback(setback.row, f"{setback}; give the model a larger context") from None

    def _shorten(self) -> None:
        """Half the code, and of the talk since only the last exchange."""
        self._room = self._opening.code_tokens // 2
        self._opening = opening(self._context, self._tools, self._locations, self._room)
        self._answered.clear()
        self._turns = [
            Message(role=turn["role"], content=shortened(turn["content"], 2 * self._room + 500))
            for turn in self._turns[-2:]
        ]

    def _act(self, reply: Reply) -> Draft | Declined | _Stumble | str:
        """End the attempt, or give what to say next."""
        if reply.refused:
            return Declined(
                f"the model {self._model.spec} refused to answer. {shortened(reply.answer, 500)}".strip()
            )
        if reply.cut_off:  # its edits may be whole, and still only half of the fix
            self._model.allow_longer_replies()
            return _Stumble("cut-off-reply", "never finished a reply")
        try:
            answer = read_answer(reply.answer)
            if answer.edits or answer.arguments("revert"):
                return self._draft(answer)
        except EditFailed as failure:
            first = str(failure).partition("\n")[0].partition(" The nearest")[0]
            return _Stumble("edit-does-not-apply", f"wrote no edit that applies. {first}", str(failure))
        if reasons := answer.arguments("decline"):
            return Declined(
                f"the model {self._model.spec} declined: {shortened(reasons[0], 1000) or 'no reason given'}"
            )
        new = [each for each in answer.requests if each.verb in _LOOKING and each not in self._answered]
        if not new:
            return _Stumble("unusable-reply", f"wrote no edit. It said: {answer.summary or 'nothing of use'}")
        new = new[:_REQUESTS_A_STEP]
        self._answered.update(new)
        return "\n\n".join(self._tools.answer(each, max(400, self._room // (1 + len(new)))) for each in new)

    def _draft(self, answer: Answer) -> Draft | _Stumble:
        context, repeated = self._context, _Stumble("repeated-edit", "repeated a rejected patch")
        # Applied a second time, an insertion would pass for a new patch.
        if answer.edits in self._drafted and not answer.arguments("revert"):
            return repeated
        tree = self._edited(answer)
        if tree == context.base:
            return _Stumble("unusable-reply", "wrote only edits that change nothing")
        if tree in self._drafted or any(tree == each.change.candidate for each in context.attempts):
            return repeated
        self._drafted.update((tree, answer.edits))
        for script in answer.arguments("example")[:1]:
            self._tools.offer_example(script)
        context.start_from(tree)
        return Draft(answer.summary, example=self._tools.own_example)

    def _edited(self, answer: Answer) -> Tree:
        base, start = self._context.base, self._tools.tree
        if reverted := answer.arguments("revert"):
            undone = {path for each in reverted for path in paths_meant(each, {*base, *start})[:1]}
            entries = {path: entry for path, entry in start.items() if path not in undone}
            start = base.objects.tree(entries | {path: base[path] for path in undone if path in base})
        in_view = [*names_in(answer.prose, start), *self._opening.paths, *self._tools.read]
        try:
            return apply_edits(start, answer.edits, in_view)
        except EditFailed:
            # Asked for a revision, models often write the whole fix anew against the original.
            if start != base:
                with suppress(EditFailed):
                    return apply_edits(base, answer.edits, in_view)
            raise
