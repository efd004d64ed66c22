"""How `review --fix` judges a generator's revision of a person's change.

There are three trees: the base, the person's work (`theirs`), and the revision. The whole, from the base to
the revision, must pass as the person's change would. The step from theirs to the revision is a generator's
edit, so it must also pass as one, and may not throw the person's work away.
"""

from dataclasses import dataclass, replace

from fixer_bot import events
from fixer_bot.commands.review import Subject
from fixer_bot.context import Context, Reviewer
from fixer_bot.python.generated import generated_files
from fixer_bot.python.roles import roles_of
from fixer_bot.repo.change import Change
from fixer_bot.results import Finding, Review, Verdict
from fixer_bot.reviewers import panel
from fixer_bot.reviewers.policy.discarded import discarded_work
from fixer_bot.running.runner import Runner
from fixer_bot.settings import rulebook
from fixer_bot.settings.roster import ROSTER, traits_of

_LEFT_ALONE = "It is your own work, so it was left as it is."


def with_scope_as_warnings(review: Review, own: Review) -> Review:
    """What is out of scope in `own`, a person's change, is only reported: the one mend is to remove it."""
    theirs = [finding for finding in own.blocking if traits_of(finding.reviewer).mended_by_undoing]
    reported = {(finding.rule, finding.path) for finding in theirs}

    def soften(finding: Finding) -> Finding:
        if (finding.rule, finding.path) in reported:
            return replace(finding, severity="warning", hint=_LEFT_ALONE)
        return finding

    return review.with_findings(soften)


@dataclass(frozen=True)
class RevisionJudge:
    """`first` is the review of the person's change; `as_generator` a context whose base is their work."""

    subject: Subject
    first: Review
    as_generator: Context

    def judge(self, change: Change, context: Context) -> Review:
        step = Change.between(self.as_generator.base, change.candidate)
        reviewers = [self._confined(reviewer) for reviewer in self.subject.reviewers]
        whole = replace(self.subject, reviewers=reviewers).review(change, context)
        whole = self._without_own_holds(with_scope_as_warnings(whole, self.first), step)
        as_generator = replace(self.as_generator, emit=events.ignore)
        strict = panel.review_change(step, as_generator, self._by_author(step), self.subject.options.allow)
        return _together(_together(whole, strict), self._guarded(step))

    def _guarded(self, step: Change) -> Review:
        """No level in the project's settings lifts these two rules. Only the person's own `--allow` does."""
        theirs = self.subject.change
        faults = with_scope_as_warnings(self.first, self.first).blocking
        findings = list(discarded_work(theirs, step, faults))
        # A person's review leaves generated files out, so a revision could hide anything in one.
        is_generated = generated_files(theirs.to(step.candidate), self.as_generator.settings)
        for file in step.files:
            if file.new is not None and is_generated(file.path):
                findings.append(rulebook.finding("policy/revises-generated", file.path, None))
        standing = (found for found in findings if not panel.waives(self.subject.options.allow, found.rule))
        return Review((Verdict(tuple(standing), name="policy"),))

    def _confined(self, reviewer: Reviewer) -> Reviewer:
        """The project's `checks` now run a generator's code, so they go in the sandbox, as under `fix`."""
        if traits_of(reviewer.name).runs_commands and not self.subject.options.run:
            return _WithRunner(reviewer, self.as_generator.runner)
        return reviewer

    def _by_author(self, step: Change) -> list[Reviewer]:
        """The other reviewers would blame a step that only brings the base's code back."""
        names = [name for name, traits in ROSTER.items() if traits.minds_the_author]
        if self.subject.options.run and any(map(roles_of(step.base).is_test, step.paths)):
            names.append("tests")
        asked = [reviewer for reviewer in self.subject.reviewers if reviewer.name in names]
        for name, traits in ROSTER.items():
            if traits.always_guards and all(reviewer.name != name for reviewer in asked):
                asked += panel.built_in([name])
        return asked

    def _without_own_holds(self, review: Review, step: Change) -> Review:
        """A person needs nobody's approval for their own edits."""
        own = {(finding.rule, finding.path) for finding in self.first.holds}
        unfinished = {verdict.name for verdict in review.verdicts if verdict.ran == "error"}

        def release(finding: Finding) -> Finding:
            is_theirs = (finding.rule, finding.path) in own and finding.path not in step.paths
            if is_theirs and finding.reviewer not in unfinished:
                return replace(finding, needs_approval=False)
            return finding

        return review.with_findings(release)


@dataclass(frozen=True)
class _WithRunner:
    reviewer: Reviewer
    runner: Runner | None

    @property
    def name(self) -> str:
        return self.reviewer.name

    def review(self, change: Change, context: Context) -> Verdict:
        return self.reviewer.review(change, replace(context, runner=self.runner))


def _together(whole: Review, step: Review) -> Review:
    """One verdict a reviewer. Where both reviews have a finding, the stricter one of the step stands."""
    verdicts = {verdict.name: verdict for verdict in whole.verdicts}
    for strict in step.verdicts:
        lenient = verdicts.get(strict.name, strict)
        places = {(finding.rule, finding.place) for finding in strict.findings}
        others = [finding for finding in lenient.findings if (finding.rule, finding.place) not in places]
        if strict.name in verdicts or strict.status != "passed":
            told = strict if strict.ran == "error" else lenient
            verdicts[strict.name] = replace(told, findings=(*strict.findings, *others))
    return Review(tuple(verdicts.values()))
