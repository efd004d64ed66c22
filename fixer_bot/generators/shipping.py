"""`--add-test` with an independent test: its files join each draft, and are reviewed with it."""

from dataclasses import dataclass

from fixer_bot.context import Context, Declined, Draft, Generator
from fixer_bot.events import Notice
from fixer_bot.repo.change import Change
from fixer_bot.reviewers.independent import IndependentTests, Writer


@dataclass(frozen=True)
class WithIndependentTests:
    generator: Generator
    write: Writer

    @property
    def name(self) -> str:
        return self.generator.name

    def generate(self, context: Context) -> Draft | Declined:
        draft = self.generator.generate(context) or Draft()
        if isinstance(draft, Declined) or context.runner is None or context.issue is None:
            return draft
        base, tree = context.base, context.draft()
        tests = self.write(context)
        if not isinstance(tests, IndependentTests) or tree == base:
            return draft
        # Tests that the draft fails would reject it as its own, where its author could not dispute them.
        if tests.not_passed_in(tests.run_on(Change.between(base, tree), context.runner)):
            return draft
        if taken := [path for path in tests.files if tree.get(path) != base.get(path)]:
            if not context.attempts:
                context.emit(Notice(f"The independent test is not added: the patch edits {taken[0]} too."))
            return draft
        context.start_from(tree.edited(tests.files))
        return draft
