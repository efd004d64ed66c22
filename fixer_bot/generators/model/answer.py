"""What a reply says: its edits, its requests, and its words."""

import re
import textwrap
from dataclasses import dataclass
from typing import NamedTuple

from fixer_bot.generators.model.edits import Edit, read_edits

_TAG = re.compile(
    r"<(/?)(grep|read|run|shell|test|review|example|revert|submit|stated|dispute|decline)( ?/)?>"
)
_PATCH_HEADER = re.compile(r"diff --git|\*\*\* (Begin|End) Patch")
_FENCE_LINE = re.compile(r"\A\s*```\w*\n|\n[ \t]*```\s*\Z")


class Request(NamedTuple):
    verb: str
    argument: str


@dataclass(frozen=True)
class Answer:
    edits: tuple[Edit, ...]
    requests: tuple[Request, ...]
    prose: str

    def arguments(self, verb: str) -> list[str]:
        return [request.argument for request in self.requests if request.verb == verb]

    @property
    def summary(self) -> str:
        """The first paragraph that reads as a sentence."""
        paragraphs = (" ".join(part.split()) for part in re.split(r"\n\s*\n|```", self.prose))
        sentences = (part for part in paragraphs if part.count(" ") > 1)
        sentence = next((part for part in sentences if not _PATCH_HEADER.search(part)), "")
        return sentence if len(sentence) <= 300 else f"{sentence[:300].rpartition(' ')[0]} …"


def read_answer(reply: str) -> Answer:
    """Raises EditFailed for a malformed edit. A tag inside an edit is code, not a request."""
    edits, rest = read_edits(reply)
    requests, prose, done = [], [], 0
    opened: re.Match[str] | None = None
    for tag in _TAG.finditer(rest):
        if tag[3]:
            requests.append(Request(tag[2], ""))
        elif not tag[1]:
            opened = tag
        elif opened and opened[2] == tag[2]:
            argument = textwrap.dedent(_FENCE_LINE.sub("", rest[opened.end() : tag.start()])).strip()
            requests.append(Request(tag[2], argument))
            prose.append(rest[done : opened.start()])
            opened, done = None, tag.end()
    return Answer(tuple(edits), tuple(dict.fromkeys(requests)), "\n".join([*prose, rest[done:]]))
