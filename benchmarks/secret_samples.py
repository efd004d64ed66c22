"""Other scanners' examples, read from checkouts of theirs. None of their code is run."""

import json
import random
import re
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from re import _parser
from typing import Any, NamedTuple

UNNAMED = 'client = connect("{}")\n'


class Sample(NamedTuple):
    rule: str
    text: str


# CredSweeper's rules by what they find. Every other one finds a provider's token by its shape alone.
_BY_NAME = re.compile(r"API|Auth|Credential|Key|Nonce|Password|Salt|Secret|Token|.* Multi|JWK|JSON Web Key")
_NO_TOKEN = re.compile(
    r"UUID|Firebase Domain|AWS S3 Bucket|.* App ID|OTP .*|URL Credentials|.* Authorization"
)
_IN_A_COMMAND = re.compile(r"(CMD|CURL|SQL) .*")
_PRIVATE_KEY = re.compile(r".*Private Key")


def _credsweeper(checkout: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    for found in json.loads((checkout / "tests/data/output.json").read_bytes()):
        yield found["rule"], found["line_data_list"][0]


def credsweeper_tokens(checkout: Path) -> list[Sample]:
    """The value of each finding that its own tests expect."""
    others = (_BY_NAME, _NO_TOKEN, _IN_A_COMMAND, _PRIVATE_KEY)
    return _distinct(
        Sample(rule, place["value"])
        for rule, place in _credsweeper(checkout)
        if not any(kind.fullmatch(rule) for kind in others)
    )


def credsweeper_commands(checkout: Path) -> list[Sample]:
    """The whole line of each password in a command or in SQL."""
    found = _credsweeper(checkout)
    return _distinct(Sample(rule, place["line"]) for rule, place in found if _IN_A_COMMAND.fullmatch(rule))


def credsweeper_keys(checkout: Path) -> list[Sample]:
    """Each whole file that holds a private key."""
    files = [place["path"] for rule, place in _credsweeper(checkout) if _PRIVATE_KEY.fullmatch(rule)]
    return _distinct(Sample(file, (checkout / file).read_text(errors="replace")) for file in files)


# gitleaks writes an example as Go: "hvb." + secrets.NewSecret(utils.Hex("32")).
_STRING = r'`[^`]*`|"(?:[^"\\\n]|\\.)*"'
_CLASS = r'utils\.(\w+)\((?:"([\d,]+)")?\)'
_TERM = rf"secrets\.NewSecret\((?:{_STRING}|{_CLASS}|[\s+])+\)|{_STRING}"
_SUM = re.compile(rf"//[^\n]*|(?P<sum>(?:{_TERM})(?:\s*\+\s*(?:{_TERM}))*)")
_CLASSES = {
    "Numeric": "[0-9]{%s}",
    "Hex": "[a-f0-9]{%s}",
    "AlphaNumeric": "[a-z0-9]{%s}",
    "AlphaNumericExtendedShort": "[a-z0-9_-]{%s}",
    "AlphaNumericExtended": "[a-z0-9=_-]{%s}",
    "AlphaNumericExtendedLong": "[a-z0-9/=_+-]{%s}",
    "Hex8_4_4_4_12": "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}%s",
}


def gitleaks_tokens(checkout: Path) -> list[Sample]:
    """The token in each example that a rule must find, where the rule needs no name to find it."""
    rules = tomllib.loads((checkout / "config/gitleaks.toml").read_text())["rules"]
    patterns = {rule["id"]: rule["regex"] for rule in rules if "regex" in rule}
    samples, chance = [], random.Random(1)
    for file in sorted((checkout / "cmd/generate/config/rules").glob("*.go")):
        for function in file.read_text().split("\nfunc "):
            rule = re.search(r'RuleID: +"(.*?)"', function)
            examples = re.search(r"(?s)\n\t}\n(.*?)(\bfps :?=|\Z)", function[rule.end() :]) if rule else None
            if not (rule and examples and rule[1] in patterns) or rule[1] == "private-key":
                continue
            pattern = _as_python(patterns[rule[1]])
            for written in _SUM.finditer(examples[1]):
                found = pattern.search(_value_of(written["sum"] or "", chance))
                token = found and (found[1] if pattern.groups == 1 and found[1] else found[0].strip("\"'` "))
                if token and pattern.search(UNNAMED.format(token)):
                    samples.append(Sample(rule[1], token))
    return _distinct(samples)


def _as_python(pattern: str) -> re.Pattern[str]:
    """Go takes a flag in the middle of a pattern."""
    flags = re.IGNORECASE if "(?i)" in pattern else re.NOFLAG
    plain = pattern.replace("(?i)", "").replace("[:alnum:]", "a-zA-Z0-9").replace(r"\z", r"\Z")
    return re.compile(plain, flags)


def _value_of(written: str, chance: random.Random) -> str:
    value = ""
    for term in re.finditer(_TERM, written):
        if not term[0].startswith("secrets."):
            value += _unquoted(term[0])
            continue
        pattern = ""
        for part in re.finditer(rf"{_CLASS}|{_STRING}", term[0]):
            pattern += _CLASSES[part[1]] % (part[2] or "") if part[1] else _unquoted(part[0])
        value += drawn(pattern, chance)
    return value


def _unquoted(literal: str) -> str:
    return literal[1:-1] if literal[0] == "`" else re.sub(r'\\(["\\])', r"\1", literal[1:-1])


def drawn(pattern: str, chance: random.Random) -> str:
    """A random string that matches `pattern`."""
    return _drawn(_parser.parse(pattern.replace("(?i)", "")), chance)


def _drawn(parsed: Any, chance: random.Random) -> str:
    text = ""
    for operation, given in parsed:
        match str(operation):
            case "LITERAL":
                text += chr(given)
            case "ANY":
                text += "."
            case "IN":
                text += chance.choice([character for item in given for character in _characters(*item)])
            case "BRANCH":
                text += _drawn(chance.choice(given[1]), chance)
            case "SUBPATTERN":
                text += _drawn(given[-1], chance)
            case "MAX_REPEAT":
                least, most, part = given
                count = chance.randint(least, min(most, least + 10))
                text += "".join(_drawn(part, chance) for _ in range(count))
    return text


def _characters(kind: Any, given: Any) -> list[str]:
    if str(kind) == "RANGE":
        return list(map(chr, range(given[0], given[1] + 1)))
    if str(kind) == "LITERAL":
        return [chr(given)]
    return re.findall(r"\d" if "DIGIT" in str(given) else r"\w", "".join(map(chr, range(128))))


def _distinct(samples: Iterable[Sample]) -> list[Sample]:
    return list({sample.text: sample for sample in samples}.values())
