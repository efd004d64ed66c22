"""Removing what a reader of the rendered issue doesn't see."""

import re

from fixer_bot.text import without_colours

_INVISIBLE = re.compile(
    "[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f"
    "\u202a-\u202e\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb\U000e0000-\U000e0fff]"
)
_HARD_SPACE = re.compile(r"""((?<!\w)'[^'\n]{0,200}'|"[^"\n]{0,200}")|\xa0""")
_CODE_OR_COMMENT = re.compile(
    r"^[ \t>]*(?P<fence>```|~~~)[^\n`]*(?:`(?!`)[^\n`]*)?\n.*?(?:(?P=fence)[ \t]*$|\Z)"
    r"|^[ \t]*>>> [^\n]*|`[^`\n]{1,500}`|(?P<comment><!--.*?(?:-->|\Z))",
    re.DOTALL | re.MULTILINE,
)


def without_comments(text: str) -> str:
    """No HTML comments. In code a comment is visible, and may be the bug."""
    return _CODE_OR_COMMENT.sub(lambda found: "" if found["comment"] else found[0], text)


def with_plain_spaces(text: str) -> str:
    """Mail and web editors harden spaces and keep terminal colours. A quoted hard space may be the bug."""
    return _HARD_SPACE.sub(lambda found: found[1] or " ", without_colours(text))


def visible(text: str) -> str:
    return without_comments(_INVISIBLE.sub("", with_plain_spaces(text)))
