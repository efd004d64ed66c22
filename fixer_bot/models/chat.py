"""A conversation, its replies, and how many tokens they take."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict

# Pieces shorter than most tokens, so that their number errs on the high side.
_PIECE = re.compile(r" ?[A-Z]?[a-z]{1,4}| ?[A-Z]{1,2}| {2,8}|.", re.DOTALL)
_TOKENS_AROUND_A_MESSAGE = 16
# Some chat templates write the opening tag themselves, so that the reply holds only the closing one.
_THINKING = re.compile(r"\A(\s*<(think|thinking)>.*?</\2>|(?:(?!<think>).)*?\n</think>(?=\r?\n))", re.DOTALL)


class Message(TypedDict):
    role: Literal["user", "assistant"]
    content: str


@dataclass(frozen=True)
class Usage:
    """Tokens billed. `input` includes those read from and written to the provider's prompt cache."""

    input: int
    output: int
    cache_read: int = 0
    cache_write: int = 0


@dataclass(frozen=True)
class Reply:
    text: str
    cut_off: bool = False
    refused: bool = False
    usage: Usage | None = None  # not every server reports it

    @property
    def answer(self) -> str:
        """The text with LF endings, less the reasoning that some models put first."""
        return _THINKING.sub("", self.text).replace("\r\n", "\n")


def estimate(text: str) -> int:
    """A generous count of tokens, for use before a provider has given the true one."""
    return len(_PIECE.findall(text)) + len(text.encode("utf-8", "replace")) - len(text)


def estimate_request(system: str, messages: Sequence[Message]) -> int:
    texts = [system, *(message["content"] for message in messages)]
    return sum(estimate(text) + _TOKENS_AROUND_A_MESSAGE for text in texts)
