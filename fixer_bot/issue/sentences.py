"""Prose cut into sentences, and the values that a sentence holds."""

import re

from fixer_bot.issue import phrases

NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")

# What may stand between brackets, with two more levels of brackets inside.
_PLAIN = r"[^][(){}`\n]"
_NESTED = rf"(?:{_PLAIN}|[\[({{](?:{_PLAIN}|[\[({{]{_PLAIN}{{0,200}}[\])}}]){{0,200}}[\])}}]){{0,300}}"
_OPERAND = rf"(?:[A-Za-z_]{{0,20}}\({_PLAIN}{{1,80}}\)|\d{{1,20}}(?:\.\d{{1,20}})?|[A-Za-z]|pi|oo)"
_OPERATOR = r"(?: ?(?:\*\*?|[/+^]) ?| - )"
_TOKENS = (
    r"``+ ?(?P<long>.{1,500}?) ?``+",
    r"`(?P<code>[^`]{1,500})`",
    rf"(?<![\w./*])-?{_OPERAND}(?:{_OPERATOR}{_OPERAND}){{1,30}}(?![\w/(:]|\.\w)",  # a formula
    rf"(?<![\w.])[A-Za-z_][\w.]{{0,80}}(?:[(\[]{_NESTED}[)\]](?:\.\w+)*)+",  # a call or a subscript
    r'(?<!\w)b?"[^"\n]{0,300}"',
    r"(?<![\w)])b?'[^'\n]{0,300}'(?!\w)",
    r"\u201c[^\u201d]{0,300}\u201d",
    rf"[\[{{]{_NESTED}[\]}}](?!\()",  # a list or a dict, and not a Markdown link
    rf"\((?=[-\d'\"][^()a-z]{{0,80}},){_NESTED}\)",  # a tuple, and not a remark
    r"(?<![\w.#])(?<!\w-)-?\d(?:[\w.:/+-]{0,40}\w)?%?",  # a number, a date or a version
    r"\b(?:True|False|None|true|false|zero|empty(?: (?:list|string|dict\w*|tuple|set))?)\b",
    phrases.EXCEPTION.pattern,
    rf"(?<!\bthe )\b(?P<count>{'|'.join(NUMBER_WORDS[2:])})\b(?!-)",
)
TOKEN = re.compile("|".join(_TOKENS))
_SPELLED = {
    "true": "True",
    "false": "False",
    "empty list": "[]",
    "empty string": "''",
    "empty dict": "{}",
    "empty dictionary": "{}",
    "empty tuple": "()",
    "empty set": "set()",
    **{word: str(number) for number, word in enumerate(NUMBER_WORDS)},
}
_BREAK = re.compile(r"\n[ \t]*(?:[-*+]|\d+\.) |\n[ \t]*\n")
_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.?!](?=\s)|\Z")


def sentences_of(prose: str) -> list[str]:
    """Each on one line. A paragraph or a list item ends one, and a full stop inside a value doesn't."""
    found = []
    for item in _BREAK.split(prose):
        item = item.replace("\n", " ")
        masked = TOKEN.sub(lambda token: "x" * len(token[0]), item)
        start = 0
        for end in _END.finditer(masked):
            found.append(item[start : end.end()].strip())
            start = end.end()
    return [sentence for sentence in found if sentence]


def value_of(token: re.Match[str]) -> str:
    """A match of `TOKEN` as Python would write it."""
    text = token["long"] or token["code"] or _SPELLED.get(token[0], token[0])
    return re.sub(r"^\u201c(.*)\u201d$", r'"\1"', text.strip())


def is_sentence(line: str) -> bool:
    """Whether a line of unmarked text is mostly ordinary words, as against code or output."""
    words = re.sub(r"`[^`]*`", "code", line).split()
    ordinary = [word for word in words if re.fullmatch(r"[(*_]*[A-Za-z][a-z'\u2019]*[)*_,.:;?!]*", word)]
    return len(ordinary) * 2 >= len(words) > 0
