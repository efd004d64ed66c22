"""What a sentence may say that some code does, and what it should do.

A sentence is read from left to right. Cue words set the mood, wanted or actual, and a value takes the mood in
force where it stands. No value is thrown away: where it stands only sets the `strength` of its claim.

    I get 7 on 3.11, but I expect the doubled number, `10`.
          │    │                                       └ wanted, with words in between: "implied"
          │    └ neither: "possible"
          └ actual, and "possible" too, in case the code gives something else

"I expect `10`" would be "stated". Which claims count is decided once the example has run.
"""

import ast
import re
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

from fixer_bot.issue import phrases
from fixer_bot.issue.example.snippets import expression_of
from fixer_bot.issue.model import Relation, Strength
from fixer_bot.issue.sentences import TOKEN, sentences_of, value_of

Mood = Literal["wanted", "actual", "condition", ""]

_TYPES = {"string": "str", "integer": "int", "boolean": "bool", "dictionary": "dict"}
_TYPE = re.compile(
    r"(?i)\b(?:be|return|give|get|expect\w*|yield|produce|stay|remain)(?: back)? (?:(?:an?|plain) )+"
    r"(str(?:ing)?|int(?:eger)?|float|bool(?:ean)?|list|tuple|dict(?:ionary)?|set|generator|iterator|bytes)"
    r"\b(?! of| with)"
)
# A verb such as "be" or "give", with nothing after it but articles and the like.
_LEADS_TO_VALUE = re.compile(
    r"(?i)(?:^|[:=>\u2192]|\b(?:be|been|being|is|are|was|gave|gets?|got(?:ten)?|says?|see|have|as|of|than|not|like"
    r"|but|(?:equal|evaluat|round|convert|com|amount|resolv|set|normali|simplif|pars|chang|turn|go|up|down)"
    r"\w*(?: i[nt])? ?to"
    r"|(?:return|yield|output|print|render|show|read|equal|expect|want|stay|remain|contain|include|mention"
    r"|report)(?:s|ed|ing)?|(?:giv|produc|becom|receiv|observ)(?:e|es|ed|ing)|results? in|(?:up|out) with"
    r"|actual(?:ly)?|instead|desired|i\.e\.|namely|hop\w+ for|thought)(?!\w))"
    r"(?:[\s,*_]|\b(?:an?|the|just|only|exactly|simply|plain|still|back|me|us|out|about|roughly|approximately"
    r"|string|value|list|tuple|dict|number|text|result|output)\b)*$"
)
_LEADS_TO_INPUT = re.compile(r"(?i)\b(for|with|on|from|in|to|by|at|accept|handle|parse|use|pass|call)\W*$")
_LEADS_TO_REFERENCE = re.compile(r"(?i)\b(same\b.{0,30}as|match|equal to|agree with) *$")
_CONTINUES_A_LIST = re.compile(r"( for the \w+( \w+)?)?(,? and |,? or |, )")
_AFTER_A_SUBJECT = re.compile(r" (to|should|must|call|method|function)\b")
_PLURAL = re.compile(r" (?!as\b|is\b|was\b|this\b)[a-z]+s\b")
_EMPHASIS = re.compile(r"(?<!\S)_([a-z]+)_(?= )")
_PAST = re.compile(r"\b(returned|gave|printed|produced|was) $")
_ORDINAL_AFTER = re.compile(r" (?:for|in|from) the (first|second|third|last|former|latter)\b")
_CAPITALS = re.compile(r"\b[A-Z]{3,20}\b")
_CUES = {
    "wanted": phrases.WANTS,
    "actual": phrases.TURNS,
    "swap": phrases.RATHER_THAN,
    "negate": phrases.NEGATES,
    "happens": phrases.HAPPENS,
    "condition": phrases.CONDITION,
    "capitals": _CAPITALS,
}
_LENGTH_LIMIT = 1500  # of a sentence
_REACH = 80  # how many characters before a word can bear on it
_LONG_WISH = 10  # words; a value further than this from "should" is seldom what should be
_SHORT_LEAD = 4  # under "Expected", a value after at most this many words is the expected one


@dataclass(frozen=True)
class Claim:
    """`wanted` is false for what the code does now. The other fields are those of an `Expectation`."""

    wanted: bool
    relation: Relation
    value: str = ""
    subject: str = ""
    words: str = ""
    other: str = ""  # the expression to be the same as
    strength: Strength = "stated"
    in_a_table: bool = False

    def weakened(self) -> "Claim":
        return replace(self, strength="implied") if self.strength == "stated" else self


def claims_in(prose: str, section: str = "") -> list[Claim]:
    """`section` is the role of the heading above. A subject that did something lasts to the next sentence."""
    subject = ""
    found: list[Claim] = []
    for sentence in sentences_of(_EMPHASIS.sub(r"\1", prose.replace("\u2019", "'"))):
        sentence = re.sub(r"(?i)\bshouldn't(?= (?:it|that|this|the|they|we|`))", "should", sentence)
        is_present = phrases.NOW.search(sentence) and not phrases.WANTS.search(sentence)
        mood = "actual" if section == "wanted" and is_present else section
        claims = _Reader(sentence[:_LENGTH_LIMIT].rstrip(".?!"), mood, subject).claims()
        subject = next((claim.subject for claim in claims if not claim.wanted and claim.subject), "")
        found += claims
    # Under "Expected", people also say what happens: "It returns 2. It should return 3."
    if section == "wanted" and any(map(_is_outright, found)):
        return [claim if _is_outright(claim) or claim.subject else claim.weakened() for claim in found]
    return found


def _is_outright(claim: Claim) -> bool:
    is_stated = claim.wanted and claim.strength == "stated"
    return is_stated and bool(claim.value) and phrases.WANTS.search(claim.words) is not None


def call_named_in(prose: str) -> str:
    """The last call in some text that has arguments and needs no variable."""
    last = ""
    for token in TOKEN.finditer(prose[-_LENGTH_LIMIT:]):
        match expression_of(value_of(token)):
            case ast.Call(args=[_, *_] as arguments):
                if not any(isinstance(argument, ast.Name) for argument in arguments):
                    last = value_of(token)
    return last


def sides_of_equation(text: str) -> tuple[str, str] | None:
    """The two of `f(1) == 3`."""
    left, _, right = text.partition(" == ")
    if _is_expression(left) and expression_of(right) and not _is_expression(right):
        return left, right
    return None


def _is_expression(text: str) -> bool:
    """Something to evaluate or a name, as against a value."""
    node = expression_of(text)
    if node is None:
        return False
    if isinstance(node, ast.Name):
        return text != "empty" and not phrases.EXCEPTION.fullmatch(text)
    return any(isinstance(part, ast.Call | ast.Subscript | ast.Attribute) for part in ast.walk(node))


@dataclass(frozen=True)
class _Mention:
    """A value in its sentence."""

    text: str
    words: str  # all that stands before it
    before: str  # the words since the last value
    after: str  # and those up to the next
    is_last: bool


@dataclass
class _Reader:
    sentence: str
    section: str
    subject: str
    mood: Mood = ""
    resumes: Mood = ""  # the mood before an "instead of"
    negated: bool = False
    cues: list[int] = field(default_factory=list)  # where the wanting words start
    has_value: bool = False  # since the last cue
    found: list[Claim] = field(default_factory=list)

    def claims(self) -> list[Claim]:
        tokens = list(TOKEN.finditer(self.sentence))
        at = 0
        for token, following in zip(tokens, [*tokens[1:], None], strict=False):
            before = self.sentence[at : token.start()]
            after = self.sentence[token.end() : following.start() if following else None]
            self._follow_cues(before, at)
            mention = _Mention(value_of(token), self.sentence[: token.start()], before, after, not following)
            if self.mood != "condition":
                self._take(mention)
            at = token.end()
        self._follow_cues(self.sentence[at:], at)
        if not any(claim.wanted and claim.strength == "stated" for claim in self.found):
            self._take_wishes_without_value()
        fails = phrases.HANGS.search(self.sentence) or phrases.FAILS.search(self.sentence)
        says_nothing_else = all(claim.strength == "possible" for claim in self.found)
        if fails and self.subject.endswith(")") and says_nothing_else:
            self.found.append(Claim(False, "raises", "", self.subject))
        return self.found

    @property
    def _wants(self) -> bool:
        return (self.mood or self.section) == "wanted"

    def _follow_cues(self, words: str, offset: int) -> None:
        if self.resumes and self.has_value:  # "add 5 rather than 2 and return 10"
            self.mood, self.resumes = self.resumes, ""
        cues = [(found.start(), name) for name, pattern in _CUES.items() for found in pattern.finditer(words)]
        for start, cue in sorted(cues):
            rest = words[start:]
            if cue == "actual" and self.mood == "wanted" and self.negated and rest == "but ":
                self.negated = False  # "not 7 but 10"
            elif cue == "wanted":
                self._start_wanting(offset + start)
            elif cue == "actual":
                self.mood, self.negated, self.has_value = "actual", False, False
            elif cue == "swap" and offset + start == 0:
                # "Instead of 3, it gives 2", but "instead of 2, it should give 3".
                is_wish = self.section == "wanted" or phrases.WANTS.search(self.sentence)
                self.mood = "actual" if is_wish else "wanted"
                self.resumes = "wanted" if self.section == "wanted" else "actual"
            elif cue == "swap" and not (self.mood or self.section or self.has_value):
                continue  # no result has been named: "with `a` instead of `b` it works"
            elif cue == "swap" or (self.has_value and re.fullmatch(r"not( an?| the)? *", rest)):
                self.resumes = self.mood
                self.mood = "actual" if self._wants else "wanted"
                self.negated, self.has_value = False, False
            elif cue == "capitals":
                self._take_word(_CAPITALS.findall(rest)[0], self.sentence[: offset + start])
            elif cue == "negate":
                self.negated = True
            elif cue == "condition" and self.mood == "wanted":
                self.mood = "condition"
            elif cue == "happens" and not self.mood and self.section != "wanted":
                self.mood = "actual"

    def _start_wanting(self, at: int) -> None:
        doubt = phrases.DOUBTS.search(self.sentence, max(0, at - _REACH), at)
        self.mood, self.negated, self.has_value = "wanted", doubt is not None, False
        self.cues.append(doubt.start() if doubt else at)

    def _take(self, mention: _Mention) -> None:
        text = mention.text
        if ordinal := _ORDINAL_AFTER.match(mention.after):
            mention = replace(mention, words=f"{mention.words}{ordinal[1]} one ")
        sides = sides_of_equation(text)
        if exception := re.match(rf"(?:[\w.]+\.)?({phrases.EXCEPTION.pattern})", text):
            self._take_exception(replace(mention, text=exception[1]))
        elif sides and self._wants and not self.negated and not mention.after.startswith(" to "):
            self.subject = sides[0]
            self._add(True, "gives", replace(mention, text=sides[1]))
        elif self._wants and _is_expression(text) and _LEADS_TO_REFERENCE.search(mention.before):
            self.found.append(Claim(True, "same", "", self.subject, mention.words, other=text))
        elif self._is_introduced(mention):
            self._take_introduced(mention)
        else:
            self._take_loose(mention)

    def _take_word(self, word: str, words: str) -> None:
        """A word in capitals may be part of an output, as in "ordered ASC, but it should be DESC"."""
        if not self.negated and self.mood in ("wanted", "actual"):
            self.found.append(Claim(self._wants, "replaces", word, "", words, "", "implied"))

    def _take_exception(self, mention: _Mention) -> None:
        is_wanted = self._wants or (not self.mood and _is_wanted_afterwards(mention))
        is_denied = self.negated or re.match(r"( \w+)?( not| never|n't)\b", mention.after) is not None
        if is_wanted:
            self._add(True, "completes" if is_denied else "raises", mention)
        elif not self.negated:
            self._add(False, "raises", mention)

    def _is_introduced(self, mention: _Mention) -> bool:
        """Whether the words before a value say that it is a result."""
        is_first = not mention.words.strip()
        is_expression = _is_expression(mention.text)
        if _AFTER_A_SUBJECT.match(mention.after):
            return False
        if is_expression and (_PLURAL.match(mention.after) or not (self.mood or self.section)):
            return False
        if is_expression and is_first and phrases.HAPPENS.search(self.sentence):
            return False
        if self.has_value and _CONTINUES_A_LIST.fullmatch(mention.before):
            return True
        has_mood = bool(self.mood or self.section)
        return (has_mood or is_first) and _LEADS_TO_VALUE.search(mention.before[-_REACH:]) is not None

    def _take_introduced(self, mention: _Mention) -> None:
        if self._wants:
            is_remote = self._is_remote(mention) or (
                not self.mood and len(mention.words.split()) > _SHORT_LEAD
            )
            self._add(True, self._relation(mention), mention, "implied" if is_remote else "stated")
        elif not self.negated:
            was_so = _PAST.search(mention.words) and phrases.EARLIER.search(mention.words)
            if was_so and not re.search(r"\b(but|now|after|since)\b", mention.words):
                self._add(True, "gives", mention, "implied")
                return
            if not _is_wanted_afterwards(mention) or self.mood:
                self._add(False, "gives", mention)
            self._add(True, "gives", mention, "implied" if _is_wanted_afterwards(mention) else "possible")

    def _is_remote(self, mention: _Mention) -> bool:
        since_cue = mention.words[self.cues[-1] :] if self.cues else ""
        return len(TOKEN.sub("", since_cue).split()) > _LONG_WISH

    def _take_loose(self, mention: _Mention) -> None:
        """A value that no verb introduces, or the code that the sentence is about."""
        is_described = mention.before.rstrip().endswith((",", "(", "-", "\u2014", "\u2013"))
        is_wanted = self._wants and not self.negated
        if _is_expression(mention.text) and not (is_wanted and is_described):
            self._name_subject(mention)
        elif re.search(r"(?i)\b(the|that|this) $", mention.before) and _AFTER_A_SUBJECT.match(mention.after):
            self._add(False, "gives", mention)  # "that 7 should be 10"
        elif not self.negated:
            is_input = _LEADS_TO_INPUT.search(mention.before[-_REACH:]) is not None
            ends_a_clause = not re.match(
                r" (?!and|but|as|like|instead|rather|here|for|in|i\.e)\w", mention.after
            )
            is_aimed_at = is_wanted and ends_a_clause and not self._is_remote(mention)
            is_implied = (is_aimed_at or _is_wanted_afterwards(mention)) and not is_input
            claim = self._claim(True, self._relation(mention), mention)
            self.found.append(replace(claim, strength="implied" if is_implied else "possible"))

    def _relation(self, mention: _Mention) -> Relation:
        if phrases.INCLUDES.search(mention.before[-30:]):
            return "excludes" if self.negated else "includes"
        if self.negated:
            return "differs"
        if mention.text.isdigit() and _PLURAL.match(mention.after):
            return "counts"
        is_name = re.fullmatch(r"[\w.]+", mention.text) and _is_expression(mention.text)
        is_kind = re.search(r"\b(an?|instance of|type) $", mention.before) or mention.after[:7] == " object"
        return "is_a" if is_name and is_kind else "gives"

    def _claim(self, wanted: bool, relation: Relation, mention: _Mention) -> Claim:
        return Claim(wanted, relation, mention.text, self.subject, mention.words)

    def _add(
        self, wanted: bool, relation: Relation, mention: _Mention, strength: Strength = "stated"
    ) -> None:
        self.has_value = True
        self.found.append(replace(self._claim(wanted, relation, mention), strength=strength))

    def _name_subject(self, mention: _Mention) -> None:
        if self.has_value and re.fullmatch(r" (back )?(for|from) ", mention.before):  # "7 for `double(5)`"
            value = self.found[-1].value
            self.found = [
                replace(claim, subject=mention.text) if claim.value == value else claim
                for claim in self.found
            ]
            return
        is_aside = re.search(r"\b(with|in|on|of|from|like|as|than) $", mention.before)
        if not (is_aside and self.subject.endswith(")")):
            self.subject = mention.text

    def _take_wishes_without_value(self) -> None:
        starts = self.cues or ([0] if self.section == "wanted" else [])
        for start, end in pairwise([*starts, len(self.sentence)]):
            wish = Claim(True, "completes", "", self.subject, self.sentence)
            claim = _without_value(self.sentence[start:end], wish)
            if claim:
                self.found.append(claim if self.cues else claim.weakened())


def _is_wanted_afterwards(mention: _Mention) -> bool:
    """As in "`10` would be better", where no later value is what the wish is about."""
    wish = phrases.WANTS.search(mention.after)
    if wish is None or not (mention.is_last or phrases.TURNS.search(mention.after, wish.end())):
        return False
    between = mention.after[: wish.start()]
    return len(between.split()) <= _SHORT_LEAD and not re.search(r"[,;:]|\b(but|which|so)\b", between)


def _without_value(clause: str, completes: Claim) -> Claim | None:
    """Wishes such as "should raise", "should just work" and "should give the same"."""
    for ending in (phrases.TURNS, phrases.CONDITION, phrases.RATHER_THAN):
        if end := ending.search(clause, 1):
            clause = clause[: end.start()]
    clause = TOKEN.sub("", clause)
    raises = replace(completes, relation="raises")
    negation = phrases.NEGATES.search(clause)
    failure = phrases.FAILS.search(completes.words)
    if failure and re.fullmatch(r"should( not|n't)?( have)?\W*", clause):
        if negation:  # "raises, but it shouldn't"
            return completes
        return raises if phrases.NEGATES.search(completes.words, 0, failure.start()) else None
    if raising := phrases.RAISES.search(clause):
        return completes if negation and negation.start() < raising.start() else raises
    if kind := _TYPE.search(clause):
        return replace(completes, relation="is_a", value=_TYPES.get(kind[1].lower(), kind[1].lower()))
    affirmed = clause[: negation.start()] if negation else clause  # "the same as without it"
    if phrases.SAME.search(affirmed) or (negation and phrases.CHANGES.search(clause)):
        return replace(completes, relation="same")
    if re.search(r"\b(be|compare|are) (un)?equal\b", clause):
        are_equal = not negation and "unequal" not in clause
        return replace(completes, relation="gives", value=str(are_equal), strength="implied")
    if phrases.CARRIES_ON.search(clause) and not (negation and "match" in clause):
        return raises.weakened() if negation else completes
    if phrases.LIKE.search(clause) and not negation:
        return replace(completes, relation="like", strength="implied")
    return None
