"""A stranger's text, made inert for a forge."""

import re

from fixer_bot.secrets.masking import mask
from fixer_bot.text import printable

# A code block is not enough: GitLab closes issues from inside one, and so does the message of a squashed
# commit anywhere. So whatever a forge acts on is split by a space of no width, which reads the same.
_ACTIVE = re.compile(
    r"""(?mx)
      (?<=@)(?=[\w.-])                                  # a mention
    | (?<=[#!])(?=\d) | (?i:(?<=gh-))(?=\d)             # an issue
    | (?<=[A-Z]-)(?<!\b(?:UTF|ISO|SHA|RFC|PEP|CVE)-)(?=\d)   # one in an outside tracker, not a standard
    | (?i:(?<=issues/)|(?<=pull/)|(?<=pulls/)|(?<=_items/)|(?<=_requests/)|(?<=incident/))(?=\d)
    | (?<=&)(?=\#|commat;|num;|excl;|sol;)              # the same, spelled as an entity
    | ^(?=[^\S\n]*/\w) | (?<=^/)(?=\w)                  # a quick action
    | (?<=`)(?=``) | (?<=~)(?=~~) | (?<=^>)(?=>>+\s*$)  # the end of a block
    | (?<=<)(?=[!/a-zA-Z])(?!module>)                   # HTML, and our own hidden marks
    | (?<=\[)(?=(?i:skip|no|ci|actions)[ -])            # [skip ci]
    """
)
_MARKUP = re.compile(r"[\\`*\[\]<|~$]|(?<![^\W_])_|_(?![^\W_])")
_OTHER_BREAKS = re.compile("[\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def _inert(text: str, limit: int) -> str:
    text = _OTHER_BREAKS.sub("\ufffd", printable(mask(text)))
    text = _ACTIVE.sub("\u200b", text)
    return text if len(text) <= limit else text[:limit] + "…"


def line(text: str, limit: int = 200) -> str:
    """For where no markup applies: a title, or a commit's subject."""
    return _inert(" ".join(mask(text).split()), limit)


def words(text: str, limit: int = 300) -> str:
    """For the middle of a line of Markdown, or a table's cell."""
    return _MARKUP.sub(r"\\\g<0>", line(text, limit))


def code(text: str) -> str:
    """A name or a path, in a line of Markdown or a table's cell."""
    return "`" + (line(text).replace("`", "'").replace("|", "¦") or " ") + "`"


def block(text: str, language: str = "text", limit: int = 3000) -> str:
    return f"```{language}\n{_inert(text.rstrip(), limit)}\n```"
