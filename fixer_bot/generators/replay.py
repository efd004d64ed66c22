"""A patch made earlier, offered again so that it is reviewed against the code as it is now."""

from dataclasses import dataclass

from fixer_bot.context import Context, Declined
from fixer_bot.errors import BadInput
from fixer_bot.results import Review


@dataclass(frozen=True)
class Reviewed:
    """A review, with the ids of the two trees that it holds for."""

    base: str
    candidate: str
    review: Review


@dataclass(frozen=True)
class Replay:
    patch: bytes
    name: str
    originals: tuple[bytes, ...] = ()  # the files that it was made on, to merge it where they have changed
    reviewed: Reviewed | None = None

    def generate(self, context: Context) -> Declined | None:
        if context.attempts:
            return Declined("the patch does not pass on the code as it is now", "no_progress")
        for data in self.originals:
            context.base.objects.add(data)
        flags = ["--3way"] if self.originals else []
        try:
            context.start_from(context.base.patched(self.patch, *flags))
        except BadInput as error:
            return Declined(f"the code has moved, and {error}")
        return None
