"""What a sentence says that some code does, and what it should do.

A sentence is read from left to right. Cue words set the mood (wanted or actual), and a value takes the mood
in force where it stands, so "gives 3 instead of 4" and "should give 4, not 3" mean the same.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from fixer_bot.issue import phrases
from fixer_bot.issue.example.snippets import expression_of
from fixer_bot.issue.model import Relation

_NESTED = r"(?:[^][(){}`\n]|[\[({](?:[^][(){}`\n]|[\[({][^][(){}`\n]{0,200}[\])}]){0,200}[\])}]){0,300}"
_TOKEN = re.compile(
    r"``+ ?(?P<long>.{1,500}?) ?``+|`(?P<code>[^`]{1,500})`"
    rf"|(?<![\w.])[A-Za-z_][\w.]{{0,80}}(?:[(\[]{_NESTED}[)\]](?:\.\w+)*)+"
    r"|(?<!\w)b?\"[^\"\n]{0,300}\"|(?<![\w)])b?'[^'\n]{0,300}'(?!\w)|\u201c[^\u201d]{0,300}\u201d"
    rf"|[\[{{]{_NESTED}[\]}}](?!\()|\((?=[-\d'\"][^()a-z]{{0,80}},){_NESTED}\)"
    r"|(?<![\w.])-?\d(?:[\w.:/+-]{0,40}\w)?%?|\b(?:True|False|None)\b"
    rf"|\b(?:true|false|zero|empty(?: (?:list|string|dict\w*|tuple|set))?)\b|{phrases.EXCEPTION.pattern}"
)
_SPELLED = {
    "true": "True",
    "false": "False",
    "zero": "0",
    "empty list": "[]",
    "empty string": "''",
    "empty dict": "{}",
    "empty dictionary": "{}",
    "empty tuple": "()",
    "empty set": "set()",
}
_TYPES = {"string": "str", "integer": "int", "boolean": "bool", "dictionary": "dict"}
_TYPE = re.compile(
    r"(?i)\b(?:be|return|give|get|expect\w*|yield|produce|stay|remain)(?: back)? (?:(?:an?|plain) )+"
    r"(str(?:ing)?|int(?:eger)?|float|bool(?:ean)?|list|tuple|dict(?:ionary)?|set|generator|iterator|bytes)"
    r"\b(?! of| with)"
)
_LEADS_TO_VALUE = re.compile(
    r"(?i)(?:^|[:=>\u2192]|\b(?:be|been|being|is|are|was|gave|gets?|got(?:ten)?|says?|see|have|as|of|than|not|like"
    r"|but|(?:equal|evaluat|round|convert|com|amount|resolv|set|normali|simplif|pars|chang|turn|go|up|down)"
    r"\w*(?: in)? ?to"
    r"|(?:return|yield|output|print|render|show|read|equal|expect|want|stay|remain|contain|include|mention"
    r"|report)(?:s|ed|ing)?|(?:giv|produc|becom|receiv|observ)(?:e|es|ed|ing)|results? in|(?:up|out) with"
    r"|actual(?:ly)?|instead|desired|i\.e\.|namely|hop\w+ for|thought)(?!\w))"
    r"(?:[\s,*_]|\b(?:an?|the|just|only|exactly|simply|plain|still|back|me|us|out|about|roughly|approximately"
    r"|string|value|list|tuple|dict|number|text|result|output)\b)*$"
)
_LEADS_TO_REFERENCE = re.compile(r"(?i)\b(same\b.{0,30}as|match|equal to|agree with) *$")
_PLURAL = re.compile(
    r" (?!and|or|but|not|in|for|as|when|instead|rather|which|here|there|both|now|back)[a-z]+s\b"
)
_CUES = {
    "wanted": phrases.WANTS,
    "actual": phrases.TURNS,
    "swap": phrases.RATHER_THAN,
    "negate": phrases.NEGATES,
    "happens": phrases.HAPPENS,
    "condition": phrases.CONDITION,
}
_BEFORE_AN_INPUT = re.compile(r"for|with|on|from|of|like|in|to|than|accept|handle|parse")
_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNT = re.compile(rf"(?i)(?<![\w.-])(?<!the |\wst )(?:\d{{1,9}}|{'|'.join(_NUMBERS)})(?![\w-]|\.\d)")
_LENGTH_LIMIT = 1500


@dataclass(frozen=True)
class Claim:
    """`wanted` is false for what the code does now. `other` is the expression or count to compare with."""

    wanted: bool
    relation: Relation
    value: str = ""
    subject: str = ""
    words: str = ""
    other: str = ""
    tentative: bool = False


def claims_in(prose: str, mood: str = "") -> list[Claim]:
    """`mood` is that of the section. A subject lasts to the next sentence if it was said to do something."""
    subject, found = "", []
    for sentence in _sentences(prose):
        is_present = mood == "wanted" and phrases.NOW.search(sentence) and not phrases.WANTS.search(sentence)
        claims = _Reader(sentence[:_LENGTH_LIMIT], "actual" if is_present else mood, subject).claims()
        subject = next((claim.subject for claim in claims if not claim.wanted and claim.subject), "")
        found += claims
    # Under "Expected", people also say what happens: "It returns 2. It should return 3."
    if mood == "wanted" and any(_is_outright(claim) for claim in found):
        return [
            each if _is_outright(each) or each.subject else replace(each, tentative=True) for each in found
        ]
    return found


def call_named_in(prose: str) -> str:
    """The last call in some text that needs no variable."""
    codes = (token["code"] or token[0] for token in _TOKEN.finditer(prose[-_LENGTH_LIMIT:]))
    calls = [code for code in codes if isinstance(call := expression_of(code), ast.Call) and _is_closed(call)]
    return calls[-1] if calls else ""


def _is_closed(call: ast.Call) -> bool:
    return bool(call.args) and not any(isinstance(each, ast.Name) for each in call.args)


def _is_outright(claim: Claim) -> bool:
    return claim.wanted and bool(claim.value) and phrases.WANTS.search(claim.words) is not None


def _sentences(prose: str) -> Iterator[str]:
    for item in re.split(r"\n[ \t]*(?:[-*+]|\d+\.) ", prose):
        item, start = item.replace("\n", " ").replace("\u2019", "'"), 0
        item = re.sub(r"(?i)\bshouldn't(?= (?:it|that|this|the|they|we|`))", "should", item)  # a question
        masked = _TOKEN.sub(lambda token: "x" * len(token[0]), item)
        for end in re.finditer(r"(?<!e\.g)(?<!i\.e)[.?!]\s+|\Z", masked):
            yield item[start : end.start()]
            start = end.end()


def _is_expression(text: str) -> bool:
    """Something to evaluate or a name, as against a value."""
    node = expression_of(text)
    if isinstance(node, ast.Name):
        return not phrases.EXCEPTION.fullmatch(text)
    return node is not None and any(
        isinstance(each, ast.Call | ast.Subscript | ast.Attribute) for each in ast.walk(node)
    )


def sides_of_equation(text: str) -> tuple[str, str] | None:
    """The two of `f(1) == 3`."""
    left, _, right = text.partition(" == ")
    return (
        (left, right) if _is_expression(left) and expression_of(right) and not _is_expression(right) else None
    )


def _in_digits(number: str) -> str:
    return number if number.isdigit() else str(_NUMBERS.index(number.lower()))


@dataclass
class _Reader:
    sentence: str
    section: str
    subject: str
    mood: str = ""
    resumes: str = ""  # the mood before an "instead of"
    negated: bool = False
    cues: list[int] = field(default_factory=list)  # where the wanting words start
    has_value: bool = False  # since the last cue
    found: list[Claim] = field(default_factory=list)

    def claims(self) -> list[Claim]:
        at = 0
        for token in _TOKEN.finditer(self.sentence):
            gap = self.sentence[at : token.start()]
            self._follow(gap, at)
            self._take(token, gap)
            at = token.end()
        self._follow(self.sentence[at:], at)
        if not any(claim.wanted and not claim.tentative for claim in self.found):
            starts = self.cues or [0] * (self.section == "wanted")
            for start, end in pairwise([*starts, len(self.sentence)]):
                self.found += self._without_value(self.sentence[start:end])
        if self.cues and not any(claim.wanted and claim.relation != "completes" for claim in self.found):
            self.found += [*self._stray_value(), *self._count()]
        fails = phrases.HANGS.search(self.sentence) or phrases.FAILS.search(self.sentence)
        if fails and self.subject.endswith(")") and not self.found:
            self.found.append(Claim(False, "raises", "", self.subject))
        return self.found

    def _follow(self, gap: str, offset: int) -> None:
        if self.resumes and self.has_value:  # "add 5 rather than 2 and return 10"
            self.mood, self.resumes = self.resumes, ""
        cues = [(found.start(), name) for name, pattern in _CUES.items() for found in pattern.finditer(gap)]
        for start, cue in sorted(cues):
            ends_gap = re.fullmatch(r"not( an?| the)? *", gap[start:]) is not None
            if cue == "actual" and self.mood == "wanted" and self.negated and gap[start:] == "but ":
                self.negated = False
            elif cue in ("wanted", "actual"):
                self._turn_to(cue, offset + start)
            elif cue == "swap" and offset + start == 0:
                # "Instead of 3, it gives 2", but "instead of 2, it should give 3".
                is_wish = self.section == "wanted" or phrases.WANTS.search(self.sentence)
                self.mood = "actual" if is_wish else "wanted"
                self.resumes = "wanted" if self.section == "wanted" else "actual"
            elif cue == "swap" or (cue == "negate" and ends_gap and self.has_value):
                self.resumes = self.mood
                self.mood = "actual" if (self.mood or self.section) == "wanted" else "wanted"
                self.negated, self.has_value = False, False
            elif cue == "negate":
                self.negated = True
            elif cue == "condition":
                self.mood = "condition" if self.mood == "wanted" else self.mood
            elif not self.mood and self.section != "wanted":
                self.mood = "actual"

    def _turn_to(self, mood: str, at: int) -> None:
        doubt = phrases.DOUBTS.search(self.sentence, max(0, at - 80), at) if mood == "wanted" else None
        self.mood, self.negated, self.has_value = mood, doubt is not None, False
        if mood == "wanted":
            self.cues.append(doubt.start() if doubt else at)

    def _take(self, token: re.Match[str], gap: str) -> None:
        text = (token["long"] or token["code"] or _SPELLED.get(token[0], token[0])).strip()
        text = re.sub(r"^\u201c(.*)\u201d$", r'"\1"', text)
        after, words = self.sentence[token.end() :], self.sentence[: token.start()]
        if which := re.match(r" (?:for|in|from) the (first|second|third|last|former|latter)\b", after):
            words += f"{which[1]} one "
        wanted = (self.mood or self.section) == "wanted"
        if self.mood == "condition":
            return
        exception = re.match(rf"(?:[\w.]+\.)?({phrases.EXCEPTION.pattern})", text)
        praise = phrases.ENDORSES.match(after)
        if praise and (exception or "expected" in praise[0] or not _is_expression(text)):
            wanted, self.negated = True, re.search(r"(?i)\b(no|n't think(?: an?)?) $", gap) is not None
            if not exception:
                self._add(True, "differs" if self.negated else "gives", text, words)
                return
        if exception:
            self._add(wanted, "completes" if wanted and self.negated else "raises", exception[1], words)
        elif wanted and not self.negated and (sides := sides_of_equation(text)) and after[:4] != " to ":
            self.subject = sides[0]
            self._add(True, "gives", sides[1], words)
        elif wanted and _is_expression(text) and _LEADS_TO_REFERENCE.search(gap):
            self.found.append(Claim(True, "same", "", self.subject, words, other=text))
        elif self._is_value(text, gap, after, first=not words.strip()):
            self._add(wanted, self._relation(text, gap, after, wanted), text, words)
        elif _is_expression(text):
            self._name_subject(text, gap)
        elif re.search(r"(?i)\b(the|that|this) $", gap) and re.match(r" (should|must|ought)", after):
            self._add(False, "gives", text, words)

    def _is_value(self, text: str, gap: str, after: str, first: bool) -> bool:
        if re.match(r" (to|should|must|call|method|function)\b", after) or (
            first and _is_expression(text) and phrases.HAPPENS.search(after)
        ):
            return False
        if _PLURAL.match(after):
            return False  # a count of things, or the subject of a verb
        if self.has_value and re.fullmatch(r"( for the \w+( \w+)?)?(,? and |, )", gap):
            return True
        if _is_expression(text) and not (self.mood or self.section):
            return False
        return _LEADS_TO_VALUE.search(gap[-80:]) is not None and (
            bool(self.mood) or first or self.section != ""
        )

    def _relation(self, text: str, gap: str, after: str, wanted: bool) -> Relation:
        if not wanted:
            return "gives"
        if phrases.INCLUDES.search(gap[-30:]):
            return "excludes" if self.negated else "includes"
        if self.negated:
            return "differs"
        is_class = re.fullmatch(r"[\w.]+", text) and _is_expression(text)
        return (
            "is_a"
            if is_class and (re.search(r"\b(an?|instance of|type) $", gap) or after[:7] == " object")
            else "gives"
        )

    def _add(self, wanted: bool, relation: Relation, value: str, words: str) -> None:
        if self.negated and not wanted:
            return
        self.has_value = True
        if not wanted and relation == "gives" and phrases.FORMERLY.search(words):
            self.found.append(Claim(True, relation, value, self.subject, words, tentative=True))
            return
        tentative = wanted and not self.mood and len(words.split()) > 4
        self.found.append(Claim(wanted, relation, value, self.subject, words, tentative=tentative))

    def _name_subject(self, text: str, gap: str) -> None:
        if self.has_value and self.found and re.fullmatch(r" (back )?(for|from) ", gap):
            self.found[-1] = replace(self.found[-1], subject=text)
        elif not (self.subject.endswith(")") and re.search(r"\b(with|in|on|of|from|like|as|than) $", gap)):
            self.subject = text

    def _stray_value(self) -> Iterator[Claim]:
        """The one literal of a wishing sentence, where it closes a clause and no word makes it an input."""
        quoted = list(re.finditer(r"(?<!\w)(\w*+)\W{0,3}?`([^`]+)`(?=[,).:]|$)", self.sentence))
        if (
            len(quoted) == 1
            and not _BEFORE_AN_INPUT.fullmatch(quoted[0][1])
            and not self.negated
            and self.mood == "wanted"
        ):
            value = quoted[0][2]
            if expression_of(value) and not _is_expression(value):
                yield Claim(
                    True, "gives", value, self.subject, self.sentence[: quoted[0].start(2)], tentative=True
                )

    def _count(self) -> Iterator[Claim]:
        """As in "2 pages, not three": what is counted shows only once the code has run."""
        prose = _TOKEN.sub(
            lambda token: token[0] if token[0].isdigit() else "x" * len(token[0]), self.sentence
        )
        counts = list(_COUNT.finditer(prose))
        wanted = [
            each
            for each in counts
            if each.start() > self.cues[0]
            if _LEADS_TO_VALUE.search(prose[max(0, each.start() - 80) : each.start()])
        ]
        if len(counts) == 2 and wanted and not phrases.NEGATES.search(prose, self.cues[0], wanted[0].start()):
            counts.remove(wanted[0])
            right, wrong = (_in_digits(each[0]) for each in (wanted[0], counts[0]))
            yield Claim(True, "counts", right, self.subject, prose[: wanted[0].start()], other=wrong)

    def _without_value(self, clause: str) -> Iterator[Claim]:
        """Wishes such as "should raise", "should just work" and "should give the same"."""
        for pattern in (phrases.TURNS, phrases.CONDITION):
            clause = clause[: turn.start()] if (turn := pattern.search(clause, 1)) else clause
        clause = phrases.RATHER_THAN.split(_TOKEN.sub("", clause))[0]
        wish = Claim(True, "completes", "", self.subject, self.sentence, tentative=not self.cues)
        negation, raises = phrases.NEGATES.search(clause), phrases.RAISES.search(clause)
        if re.fullmatch(r"should( not|n't)?( have)?\W*", clause) and (
            did := phrases.FAILS.search(self.sentence)
        ):
            # "Doesn't raise, but it should", and "raises, but it shouldn't".
            if negation or phrases.NEGATES.search(self.sentence, 0, did.start()):
                yield wish if negation else replace(wish, relation="raises")
        elif raises:
            yield wish if negation and negation.start() < raises.start() else replace(wish, relation="raises")
        elif kind := _TYPE.search(clause):
            yield replace(wish, relation="is_a", value=_TYPES.get(kind[1].lower(), kind[1].lower()))
        elif (phrases.CHANGES if negation else phrases.SAME).search(clause):
            yield replace(wish, relation="same")
        elif re.search(r"\b(be|compare|are) (un)?equal\b", clause):
            yield replace(
                wish, relation="gives", value=str(not negation and "unequal" not in clause), tentative=True
            )
        elif phrases.CARRIES_ON.search(clause) and not (negation and "match" in clause):
            yield replace(wish, relation="raises", tentative=True) if negation else wish
        elif phrases.LIKE.search(clause) and not negation:
            yield replace(wish, relation="like", tentative=True)
