"""A conversation, its replies, and how many tokens they take."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired, TypedDict

Json = dict[str, Any]

# Pieces shorter than most tokens, so that their number errs on the high side.
_PIECE = re.compile(r" ?[A-Z]?[a-z]{1,4}| ?[A-Z]{1,2}| {2,8}|.", re.DOTALL)
_TOKENS_AROUND_A_MESSAGE = 16
_TOKENS_AROUND_THE_TOOLS = 400  # providers add instructions of their own for calling them
# Each opens a reply, and ends at its closing mark or, where the model never got to an answer, with the text.
_THINKING = re.compile(
    r"\s*<(think|thinking|thought|reasoning)>.*?(</\1>|\Z)"
    r"|\s*\[THINK\].*?(\[/THINK\]|\Z)"  # Mistral's
    r"|\s*<\|channel\|>analysis.*?(<\|channel\|>final<\|message\|>|\Z)",  # gpt-oss's
    re.DOTALL,
)
# A block or a diff is matched whole, so that a tag inside one is passed over as code.
_CODE_OR_TAG = re.compile(
    r"^<{7} ?SEARCH(?:(?!^<{7}).)*?^>{7} ?REPLACE"
    r"|^@@[^\n]*(?:\n[-+ ][^\n]*)*"
    r"|`</think(?:ing)?>`"
    r"|(?P<tag></?think(?:ing)?>)",
    re.DOTALL | re.MULTILINE,
)


@dataclass(frozen=True)
class Tool:
    """What a model is told of a tool. `parameters` is a JSON schema."""

    name: str
    description: str
    parameters: Json


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    arguments: str  # JSON as the model wrote it, so perhaps malformed
    signature: Json = field(default_factory=dict)  # Gemini refuses a call that comes back without it

    @property
    def parsed(self) -> Json | None:
        """The arguments, if they are a JSON object."""
        try:
            arguments = json.loads(self.arguments or "{}", strict=False)
        except (ValueError, RecursionError):
            return None
        return arguments if isinstance(arguments, dict) else None


@dataclass(frozen=True)
class Reasoning:
    """A reply's thinking, in its provider's own form, which wants it back unchanged in later requests."""

    parts: tuple[Json, ...] = ()
    tokens: int = 0


class Message(TypedDict):
    role: Literal["user", "assistant", "tool"]
    content: str
    calls: NotRequired[Sequence[Call]]
    reasoning: NotRequired[Reasoning]
    answers: NotRequired[Call]  # of a tool's message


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
    calls: tuple[Call, ...] = ()
    reasoning: tuple[Json, ...] = ()

    @property
    def answer(self) -> str:
        """The text with LF endings, less the reasoning that some models put first."""
        return _after_reasoning(self.text.replace("\r\n", "\n"))

    @property
    def message(self) -> Message:
        """The reply as a turn of the conversation."""
        tokens = self.usage.output if self.usage else estimate(json.dumps(self.reasoning))
        reasoning = Reasoning(self.reasoning, tokens if self.reasoning else 0)
        said = self.answer.strip()
        if not said and not self.calls:
            said = "(nothing)"  # providers refuse an empty turn
        return Message(role="assistant", content=said, calls=self.calls, reasoning=reasoning)


def _after_reasoning(text: str) -> str:
    start = 0
    while thinking := _THINKING.match(text, start):
        start = thinking.end()
    if start:
        return text[start:]
    # Some chat templates write the opening tag themselves, so that the reply holds only the closing one.
    tags = (found for found in _CODE_OR_TAG.finditer(text) if found["tag"])
    first = next(tags, None)
    if first and first["tag"].startswith("</"):
        return text[first.end() :]
    return text


def estimate(text: str) -> int:
    """A generous count of tokens, for use before a provider has given the true one."""
    return len(_PIECE.findall(text)) + len(text.encode("utf-8", "replace")) - len(text)


def estimate_message(message: Message) -> int:
    calls = sum(estimate(call.arguments) + _TOKENS_AROUND_A_MESSAGE for call in message.get("calls", ()))
    reasoning = message.get("reasoning", Reasoning()).tokens
    return estimate(message["content"]) + calls + reasoning + _TOKENS_AROUND_A_MESSAGE


def estimate_request(system: str, messages: Sequence[Message], tools: Sequence[Tool] = ()) -> int:
    total = estimate(system) + _TOKENS_AROUND_A_MESSAGE + sum(map(estimate_message, messages))
    if tools:
        total += estimate(repr(tools)) + _TOKENS_AROUND_THE_TOOLS
    return total
