"""One conversation with a model: it asks for tools, step by step, until one of them ends its turn.

    hold()      the opening; the model reads, edits, runs tests, and calls `submit`, which raises `Stop`
    resume(s)   `s`, such as a review's findings, becomes the result of that call
    hold()      the model goes on, with all that it has read

Earlier turns change only to fit the context, so the provider's cache of them stays good.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from fixer_bot.context import Declined
from fixer_bot.events import Progress
from fixer_bot.generators.model.answer import Answer, read_answer
from fixer_bot.generators.model.edits import EditFailed, apply_edits
from fixer_bot.generators.model.edits.applying import names_in
from fixer_bot.generators.model.tools import editing
from fixer_bot.generators.model.tools.desk import Action, Desk, Misuse
from fixer_bot.generators.model.tools.table import common_actions, requests_in
from fixer_bot.models import Call, Message, Model, Reply
from fixer_bot.models.chat import Json, Reasoning, estimate_request
from fixer_bot.models.prompts import description, render, shortened
from fixer_bot.repo.tree import Tree
from fixer_bot.retries import Retries, Setback, retrying
from fixer_bot.secrets.masking import MASK

_CALLS_A_STEP = 16
_WARNING_STEPS = (10, 3, 1)
_MANY_STEPS = 16  # a context that held so many has room for results of the usual size
_LEAST_ROOM = 400  # tokens for a result
_ROOM_FOR_TOOLS = 1000  # with room for less code than this, their descriptions would eat it
_CUT_OFF_SHOWN = 500  # characters
_NOT_RUN = "Not run: "


class Stop(Exception):
    """Raised by a tool that ends the model's turn, with what `hold` returns."""

    def __init__(self, outcome: object) -> None:
        self.outcome = outcome


class Stumble(Exception):
    """A reply that got nowhere: its row in the table of retries, why, and what the model is told."""

    def __init__(self, row: str, reason: str, advice: str = "") -> None:
        self.row, self.reason, self.advice = row, reason, advice or render(row)


@dataclass(frozen=True)
class Role:
    """What a conversation is for."""

    prompt: str  # the template of the system prompt
    opening: Callable[[int], str]  # the first message, with so many tokens of code
    actions: Sequence[Action]
    steps: int


@dataclass
class _Step:
    """A reply, and the result of each request in it. A request in plain text has no `Call`."""

    reply: Message
    results: list[tuple[Call | None, str]]
    note: str = ""

    def messages(self) -> list[Message]:
        answers = [Message(role="tool", content=said, answers=call) for call, said in self.results if call]
        words = [said for call, said in self.results if call is None]
        if prose := "\n\n".join([*words, self.note]).strip():
            answers.append(Message(role="user", content=prose))
        return [self.reply, *answers]


class Conversation:
    def __init__(self, model: Model, desk: Desk, role: Role) -> None:
        self._model, self._desk, self._role = model, desk, role
        self._decline = Action("decline", self._declined, {"reason": str})
        actions = (*common_actions(desk), *role.actions, self._decline)
        self._actions = {action.name: action for action in actions}
        self._room = model.code_tokens()
        self._has_tools = self._room >= _ROOM_FOR_TOOLS
        self._opening = role.opening(self._room)
        self._steps: list[_Step] = []
        self._steps_left = role.steps
        self._answered: set[tuple[Tree, str, str]] = set()
        self._last_result = 0  # which of the last step's results `resume` fills in

    def hold(self) -> object:
        """Go on until a tool stops the turn, and return its outcome; or `Declined`."""
        context = self._desk.context
        retries = Retries(context.budget, context.emit)
        while self._steps_left:
            context.emit(Progress(f"Asking {self._model.spec}"))
            reply = self._ask()
            self._steps_left -= 1
            step = self._record(reply)
            try:
                self._act(reply, step)
                retries = Retries(context.budget, context.emit)
            except Stop as stop:
                return stop.outcome
            except Stumble as stumble:
                if not retries.allow(stumble.row):
                    return Declined(f"the model {self._model.spec} {stumble.reason}", "no_progress")
                step.note = f"{stumble.advice}\n\n{step.note}"
        reason = f"the model {self._model.spec} did not finish in {self._role.steps} steps"
        return Declined(reason, "no_progress")

    def resume(self, result: str) -> None:
        """Give the call that stopped the turn its result."""
        results = self._steps[-1].results
        results[self._last_result] = (results[self._last_result][0], result)

    @property
    def last_reply_has_calls(self) -> bool:
        return bool(self._steps[-1].reply.get("calls"))

    def _declined(self, desk: Desk, reason: str) -> str:
        said = shortened(reason, 1000) or "no reason given"
        raise Stop(Declined(f"the model {self._model.spec} declined: {said}"))

    def _ask(self) -> Reply:
        context = self._desk.context

        def ask() -> Reply:
            tools = [action.tool for action in self._actions.values()] if self._has_tools else []
            return self._model.ask(self._system(), self._messages(), context.emit, tools, context.budget)

        repairs = {"too-much-context": self._shorten, "no-tools": self._use_tags}
        try:
            return retrying(ask, repairs, context.budget, context.emit)
        except Setback as setback:
            if setback.row != "too-much-context":
                raise
            raise Setback(setback.row, f"{setback}; give the model a larger context") from None

    def _messages(self) -> list[Message]:
        later = (message for step in self._steps for message in step.messages())
        return [Message(role="user", content=self._opening), *later]

    def _system(self) -> str:
        means = render("with-tools") if self._has_tools else self._tags()
        return render(self._role.prompt, means=means, steps=self._role.steps, mask=MASK)

    def _tags(self) -> str:
        tags = (description(action.described_as or name, "tag") for name, action in self._actions.items())
        return render("with-tags", tags="\n".join(filter(None, tags)))

    def _use_tags(self) -> None:
        self._has_tools = False

    def _shorten(self) -> None:
        """The later half of the steps; where they are few, also half the code and less of each result."""
        if len(self._steps) < _MANY_STEPS:
            self._room = min(self._room, estimate_request("", self._messages())) // 2
        if self._room < _ROOM_FOR_TOOLS and not self._steps:
            self._use_tags()
        limit = 2 * self._room + _CUT_OFF_SHOWN
        self._opening = self._role.opening(self._room)
        self._answered.clear()
        self._steps = self._steps[len(self._steps) // 2 :]
        if self._steps:
            edits = editing.what_changed(self._desk.context.base, self._desk.tree) or "None."
            self._opening += "\n\n" + render("steps-dropped", edits=edits)
        for step in self._steps:
            step.reply["content"] = shortened(step.reply["content"], limit)
            step.reply["reasoning"] = Reasoning()  # it is signed together with the turns before it
            step.results = [(call, shortened(said, limit)) for call, said in step.results]

    def _record(self, reply: Reply) -> _Step:
        if reply.cut_off:
            reply = Reply(shortened(reply.answer, _CUT_OFF_SHOWN))
        step = _Step(reply.message, [])
        if self._steps_left in _WARNING_STEPS:
            step.note = render("steps-left", steps=self._steps_left)
        self._steps.append(step)
        return step

    def _act(self, reply: Reply, step: _Step) -> None:
        if reply.refused:
            said = shortened(reply.answer, _CUT_OFF_SHOWN)
            raise Stop(Declined(f"the model {self._model.spec} refused to answer. {said}".strip()))
        if reply.cut_off:  # its edits may be whole, and still only half of the fix
            self._model.allow_longer_replies()
            raise Stumble("cut-off-reply", "never finished a reply")
        if reply.calls:
            if _holds_edits(reply.answer):
                step.note = f"{render('edits-beside-calls')}\n\n{step.note}"
            is_of_use = self._carry_out([(call, call.name, call.parsed) for call in reply.calls], step)
            words = ""
        else:
            answer = self._edit_as_written(reply.answer, step)
            has_edited = bool(step.results)
            requests = [(None, name, arguments) for name, arguments in requests_in(answer)]
            is_of_use = self._carry_out(requests, step) or has_edited
            words = answer.summary
        if not is_of_use:
            advice = render("unusable-reply", tags="" if reply.calls or not self._has_tools else self._tags())
            raise Stumble("unusable-reply", f"wrote no edit. It said: {words or 'nothing of use'}", advice)

    def _edit_as_written(self, written: str, step: _Step) -> Answer:
        """Apply the reverts and the edits of a reply in plain text: all of them, or none."""
        desk = replace(self._desk)
        try:
            answer = read_answer(written)
            desk.in_view = [*names_in(answer.prose, desk.tree), *desk.in_view]
            for path in answer.arguments("revert"):
                editing.revert(desk, path)
            if answer.edits:
                desk.tree = self._edited(desk, answer)
        except (EditFailed, Misuse) as failure:
            first = str(failure).partition("\n")[0].partition(" The nearest")[0]
            advice = render("edit-does-not-apply", problems=failure)
            raise Stumble("edit-does-not-apply", f"wrote no edit that applies. {first}", advice) from None
        if changes := editing.what_changed(self._desk.tree, desk.tree):
            step.results.append((None, changes))
            self._answered.add((desk.tree, "edits", repr(answer.edits)))
        self._desk.tree = desk.tree
        return answer

    def _edited(self, desk: Desk, answer: Answer) -> Tree:
        if (desk.tree, "edits", repr(answer.edits)) in self._answered:
            return desk.tree  # applied a second time, an insertion would pass for a new patch
        try:
            return apply_edits(desk.tree, answer.edits, desk.in_view)
        except EditFailed:
            # Asked for a revision, models often write the whole fix anew against the original.
            if desk.context.best and desk.tree in (it.change.candidate for it in desk.context.attempts):
                with suppress(EditFailed):
                    return apply_edits(desk.context.base, answer.edits, desk.in_view)
            raise

    def _carry_out(self, requests: Sequence[tuple[Call | None, str, Json | None]], step: _Step) -> bool:
        """Answer every request, in order. Returns whether any of them was new and sound."""
        first, is_of_use, has_failed = len(step.results), False, False
        skipped = f"{_NOT_RUN}an earlier request of this reply ended it."
        step.results += [(call, skipped) for call, _, _ in requests]
        self._desk.room = max(_LEAST_ROOM, self._room // max(1, min(len(requests), _CALLS_A_STEP) // 2))
        for number, (call, name, arguments) in enumerate(requests):
            self._last_result = first + number
            try:
                if number >= _CALLS_A_STEP:
                    raise Misuse(f"{_NOT_RUN}a reply may hold {_CALLS_A_STEP} requests. Ask again.")
                if name == "submit" and has_failed:
                    raise Misuse(f"{_NOT_RUN}an edit before it in this reply failed.")
                result = self._result_of(name, arguments)
                is_of_use = True
            except (Misuse, EditFailed) as refusal:
                result = str(refusal)
                has_failed |= isinstance(refusal, EditFailed) or name in ("edit", "apply_patch")
            except Stumble:
                step.results[first + number] = (call, "Not accepted.")
                raise
            step.results[first + number] = (call, result)
        return is_of_use

    def _result_of(self, name: str, arguments: Json | None) -> str:
        if name not in self._actions:
            raise Misuse(f"There is no tool {name} here. There are: {', '.join(self._actions)}.")
        action, desk = self._actions[name], self._desk
        checked = action.arguments(arguments)
        request = (desk.tree, name, repr((checked, desk.room)))
        if request in self._answered and name in ("search", "read"):
            raise Misuse("You asked that before, and nothing has changed since.")
        self._answered.add(request)
        return action.run(desk, **checked)


def _holds_edits(written: str) -> bool:
    with suppress(EditFailed):
        return bool(read_answer(written).edits)
    return False
