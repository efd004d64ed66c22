"""A model as the generator: one conversation for the whole run, in which each submission is an attempt."""

from fixer_bot.context import Context, Declined, Draft
from fixer_bot.events import Progress
from fixer_bot.generators.model.conversation import Conversation, Role, Stop, Stumble
from fixer_bot.generators.model.examples import Examples
from fixer_bot.generators.model.opening import locations_for, part_limit, surroundings
from fixer_bot.generators.model.tools.desk import Action, Desk, Misuse
from fixer_bot.generators.model.tools.editing import what_changed
from fixer_bot.generators.prompt import briefing, can_be_tested, listed_findings
from fixer_bot.models import Model
from fixer_bot.models.prompts import quoted, render, shortened
from fixer_bot.repo.change import Change
from fixer_bot.results import Finding
from fixer_bot.reviewers.independent import FURTHER_CASE, new_tests

STEPS = 150  # for all attempts together; the budget is the limit that is meant to bind
_LONGEST_SUMMARY, _LONGEST_DISPUTE = 600, 1500  # characters


class ModelGenerator:
    def __init__(self, model: Model) -> None:
        self.name = model.spec
        self._model = model
        self._fixer: _Fixer | None = None

    def generate(self, context: Context) -> Draft | Declined:
        if self._fixer and context.attempts:
            self._fixer.hear_review(context)
        else:
            context.emit(Progress("Finding the code"))
            self._fixer = _Fixer(self._model, context)
        return self._fixer.work()


class _Fixer:
    def __init__(self, model: Model, context: Context) -> None:
        self._desk = Desk(context, context.starting_point, model.code_tokens())
        self._locations = locations_for(context)
        self._examples = Examples(context)
        self._was_asked_for_a_test = False
        self._was_shown_further_cases = False
        actions = [
            Action("review", self._review),
            Action("submit", self._submit, {"summary": str}, {"dispute": str}),
        ]
        if context.runner and context.issue:
            actions.insert(0, Action("example", self._examples.run, optional={"code": str}))
        self._conversation = Conversation(model, self._desk, Role("generator", self._opening, actions, STEPS))

    def work(self) -> Draft | Declined:
        outcome = self._conversation.hold()
        assert isinstance(outcome, Draft | Declined)
        if isinstance(outcome, Draft):
            self._desk.context.start_from(self._desk.tree)
            self._desk.context.model_drafts.add(self._desk.tree)
        return outcome

    def hear_review(self, context: Context) -> None:
        """The model goes on from its own last attempt, as it was reviewed."""
        desk, attempt = self._desk, context.attempts[-1]
        tidied = what_changed(desk.tree, attempt.change.candidate)
        desk.context, desk.tree = context, attempt.change.candidate
        findings = quoted(listed_findings(attempt.findings), 2 * desk.characters)
        parts = [render("rejected", number=attempt.number, findings=findings)]
        if tidied:
            parts.append(render("tidied", changes=tidied))
        self._conversation.resume("\n\n".join(parts))

    def _opening(self, room: int) -> str:
        desk, limit = self._desk, part_limit(room)
        parts = [
            briefing(desk.context, limit).rstrip(),
            *surroundings(desk, self._locations, room),
            *self._examples.introduction(desk, limit // 4),
        ]
        return "\n\n".join(parts)

    def _review(self, desk: Desk) -> str:
        """Without the independent test: a fix that is revised against it again and again only fits it."""
        context = desk.context
        if desk.tree == context.base:
            raise Misuse("Nothing is changed yet.")
        claimed = context.with_claims(Draft(example=self._examples.for_review))
        review = claimed.rehearse(desk.tree, ask_models=False)
        if claimed.issue is not context.issue:
            review = review.discounting("reproduced")
        checks = [f"{verdict.name}: {verdict.status}. {verdict.detail}" for verdict in review.verdicts]
        proof = [shown.detail for shown in review.proof]
        return render(
            "rehearsed",
            proof=quoted("\n".join(proof) or "None yet.", desk.characters),
            patch=quoted(Change.between(context.base, desk.tree).patch, desk.characters),
            checks=quoted("\n".join(checks), desk.characters),
            findings=quoted(listed_findings(review.findings) or "None.", desk.characters),
        )

    def _submit(self, desk: Desk, summary: str, dispute: str = "") -> str:
        attempts = desk.context.attempts
        if desk.tree == desk.context.base:
            raise Misuse("Not submitted: nothing is changed.")
        if not any("independent/fails" in attempt.review.blocked_by for attempt in attempts):
            dispute = ""
        if not dispute and any(desk.tree == attempt.change.candidate for attempt in attempts):
            raise Stumble("repeated-edit", "repeated a rejected patch")
        self._examples.require_own_to_pass(desk)
        if self._owes_a_test(desk):
            self._was_asked_for_a_test = True
            return render("no-proof")
        summary = " ".join(shortened(summary, _LONGEST_SUMMARY).split())
        dispute = shortened(dispute, _LONGEST_DISPUTE)
        draft = Draft(summary, example=self._examples.for_review, dispute=dispute)
        if further := self._further_cases(desk, draft):
            self._was_shown_further_cases = True
            return render("further-cases", findings=quoted(listed_findings(further), 2 * desk.characters))
        raise Stop(draft)

    def _further_cases(self, desk: Desk, draft: Draft) -> list[Finding]:
        """They reject nothing, so this is the one chance to mend them. The loop reuses the review."""
        context = desk.context
        may_be_asked = self._conversation.last_reply_has_calls and not self._was_shown_further_cases
        if not (may_be_asked and context.judge and context.runner) or draft.dispute:
            return []
        context.model_drafts.add(desk.tree)
        context.emit(Progress("Reviewing"))
        review = context.with_claims(draft).rehearse(desk.tree)
        return [found for found in review.findings if review.approvable and found.rule == FURTHER_CASE]

    def _owes_a_test(self, desk: Desk) -> bool:
        """Asked once, and only of a call: a plain reply that holds an edit is a submission as it is."""
        context = desk.context
        if self._was_asked_for_a_test or not self._conversation.last_reply_has_calls:
            return False
        if self._examples.has_reported or not can_be_tested(context):
            return False
        return not new_tests(context.base, desk.tree)
