"""Whether an issue asks for a break. To mention a function is not to ask for its signature to change."""

import re
from functools import lru_cache

from fixer_bot.issue.model import Issue
from fixer_bot.issue.sentences import sentences_of
from fixer_bot.reviewers.signatures.parameters import Break
from fixer_bot.settings import rulebook

_CODE = re.compile(r"(?ms)^ *(```|~~~).*?(^ *\1|\Z)|^(?: {4}|\t|>>> |\.\.\. )(?! *[-*] )[^\n]*")
_HEADING = re.compile(r"(?m)^#+ .*")


def is_asked_for(issue: Issue, subject: str, what: Break) -> bool:
    owner, _, name = subject.rpartition(".")
    if name.startswith("__") and name not in issue.text:
        name = owner  # people write `Cart(...)`, and not `Cart.__init__`
    part = "" if what.part in ("return", "value") else what.part.lstrip("*")
    by_lint = [finding.message for finding in issue.findings if finding.reviewer == "lint"]
    if any(f"`{part or name}`" in message for message in by_lint):
        return "annotation" not in what.rule
    if what.rule == "changed-type" and any(finding.reviewer == "types" for finding in issue.findings):
        return True
    # An example of the wanted call asks for the parameter's new name.
    call = rf"\b{re.escape(name)}\([^\n]*\b{re.escape(what.now)} ?="
    if what.rule == "renamed-parameter" and re.search(call, issue.text):
        return True
    if not _names(issue.text, name) and not _names(issue.text, part):
        return False

    sentences = _statements_of(issue.text)
    if what.rule != "changed-default" and any(_says("forbidding", sentence) for sentence in sentences):
        sentences = [sentence for sentence in sentences if _names(sentence, part or name)]
    verbs = rulebook.rule(f"signatures/{what.rule}").table["asked-by"]
    for sentence in sentences:
        for verb in re.finditer(verbs, sentence, re.I):
            is_denied = _says("denying", sentence[: verb.start()])
            if not is_denied and _is_about(verb, issue, name, part, what):
                return True
    return False


@lru_cache(maxsize=1)
def _statements_of(text: str) -> list[str]:
    """The sentences outside code, cut again at semicolons: each part may ask for something else."""
    prose = _HEADING.sub(r"\n\n\g<0>\n\n", _CODE.sub("\n\n", text))
    clauses = (clause for sentence in sentences_of(prose) for clause in sentence.split("; "))
    return [" ".join(clause.split()).rstrip(".!?") for clause in clauses]


def _is_about(verb: re.Match[str], issue: Issue, name: str, part: str, what: Break) -> bool:
    """Whether the sentence in which a rule's verb was found asks for this very break."""
    sentence = verb.string
    if what.rule == "changed-default":
        return _asks_for_default(sentence, issue, name, part, what)
    if what.rule == "required-parameter":
        return _names(sentence, part) and not _says("optional", sentence)
    if not what.rule.startswith(("removed-", "renamed-", "unlisted-")):
        return _names(sentence, name) or _names(sentence, part) or _names(issue.title, name)
    if _says("acting", sentence, after=name):
        return False
    if what.rule == "renamed-parameter":
        return _names(sentence, what.now) or (_names(sentence, part) and not _says("giving-a-name", sentence))
    return _is_object_of(verb, part or name) or (_says("it", sentence) and _names(issue.title, part or name))


def _is_object_of(verb: re.Match[str], name: str) -> bool:
    """As in "remove `total`" and "`total` is obsolete", but not in "remove the print from `total`"."""
    for mention in re.finditer(_pattern(name), verb.string, re.I):
        first, second = sorted((verb.span(), mention.span()))
        between = verb.string[first[1] : second[0]]
        parting = "having" if mention.start() < verb.start() else "place"
        if not _says(parting, between) and not re.match(r"(\(\))?`?'s", verb.string[mention.end() :]):
            return True
    return False


def _asks_for_default(sentence: str, issue: Issue, name: str, part: str, what: Break) -> bool:
    is_number = what.now[0].isdigit()
    value = what.now.removesuffix(".0") if is_number else what.now.strip("'\"").rpartition(".")[2]
    if _names(sentence, value):
        return _names(issue.text, part) or _names(sentence, name)
    names_another = is_number and set(re.findall(r"\d+(?:\.\d+)?", sentence)) - {what.was}
    is_wanted = _says("wanting", sentence) and (_names(sentence, part) or _names(sentence, name))
    return is_wanted and (not names_another or _names(issue.text, value))


def _says(phrase: str, text: str, after: str = "") -> bool:
    pattern = re.escape(after) + rulebook.document("signatures")["asking"][phrase]
    return re.search(pattern, text, re.I) is not None


def _names(text: str, name: str) -> bool:
    return bool(name) and re.search(_pattern(name), text, re.I) is not None


def _pattern(name: str) -> str:
    """Prose may write `max_size` as "max size"."""
    words = name.split("_") if name.strip("_") == name else [name]
    return rf"(?<!\w){'[_ -]'.join(map(re.escape, words))}(?!\w)"
