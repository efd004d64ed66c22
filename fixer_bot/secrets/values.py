"""Telling a credential from a placeholder, by its value and the name that it goes under."""

import re
from functools import cache, lru_cache
from itertools import pairwise
from typing import Literal

from fixer_bot.settings import rulebook

Role = Literal["password", "key", "vague"]

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_TEMPLATE = re.compile(
    r"\$\{|\{\{|\{%|\$\(|%\(\w+\)|\{[\w.\[\]'\"!:()]*\}|<[\w .-]+>|^\[.*\]$|^\$[A-Za-z_]+\d?$|^%\w+%?$"
    r"|^[@_]_?[A-Z_]+_?[@_]$|\.\.\.|…|\*{3}|%\w+:\d+%|^\(\?:.*|^ENC[(\[]|^!\w+$"
)
_FILLER = re.compile(r"(?i)x{6}|0{12}|your[-_]|[-_]here$|placeholder|redacted")
_PASSWORD_HASH = re.compile(
    r"\$(2[abxy]?|argon2\w*|[156y]|pbkdf2[\w-]*)\$|(pbkdf2|bcrypt|argon2|scrypt|sha1|md5)\w*[$:]"
)
# How the output of each tool starts: it is made to be committed, and useless without a key kept elsewhere.
_CIPHERTEXT = re.compile(
    r"ENC\[|ENC\(|EJ\[\d"  # SOPS and eyaml, Jasypt, EJSON
    r"|\$ANSIBLE_VAULT|vault:v\d+:|\{cipher\}|encrypted:\S{60}|\{AQAAAB"  # the last two: dotenvx, Jenkins
    r"|Ag[A-Za-z0-9+/]{340}"  # Sealed Secrets: the length of an RSA block, then the block
    r"|AQ[EI]CAH\S{100}|CiQA\S{60}"  # the key services of AWS and Google
    r"|gAAAAA\S{90}|U2FsdGVkX1|YWdlLWVuY3J5cHRpb24|(hQ[EI]|wc[BF])MA\S{100}"  # Fernet, OpenSSL, age, PGP
)
_LOCATION = re.compile(
    r"(\w+\+)?\w+://|arn:|(vault|ssm|secretsmanager):\S*/|@Microsoft\.KeyVault\("
    r"|[a-z_.~-]*/[\w.-]+/|[A-Z]:\\|[\w./-]+\.(pem|key|json|txt|ya?ml|html|py|crt|env)$"
)
_PATH = re.compile(r"(~|\.\.?)?(/[\w.@ -]+)+/?(:/\S+)*|([\w.-]+/)+([\w.-]+\.[a-z]{1,5})?")
_UUID_OR_PATTERN = re.compile(r"^\w{8}(-\w{4}){3}-\w{12}$|[\\()\[\]|%]|:.*:|^[a-z]+(_[a-z]+)+$")
_NAME_OF_ONE = re.compile(r"(?=.*[-_])[a-z_-]+\d[a-z_-]*|0?12345\d*")
# Made of generic words, yet nobody writes them to mean "fill this in".
_BOASTING = re.compile(r"(?i)(my)?[-_]?((super|top|very)[-_]?secret|s3cr[e3]t)[-_]?(key|pass(word)?)?")
_DOTTED_NAME = re.compile(r"[A-Za-z_]\w*([.:][A-Za-z_]\w*)+")


@cache
def vocabulary(name: str) -> frozenset[str]:
    return frozenset(rulebook.document("secrets")["words"][name].split())


def words(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]


@lru_cache(maxsize=4096)
def role_of(name: str) -> Role | None:
    """What a name promises, by its last words: `db_password` holds one, `password_field` does not."""
    parts = [word for word in words(name) if not word.isdigit() and word not in vocabulary("qualifiers")]
    if not parts or vocabulary("public").intersection(parts):
        return None
    last, pair = parts[-1], "".join(parts[-2:])
    if last.endswith(tuple(vocabulary("passwords"))) or pair in vocabulary("passwords"):
        return "password"
    if last.endswith(tuple(vocabulary("keys"))) or pair in vocabulary("keys"):
        return "key"
    return "vague" if last in vocabulary("vague") else None


def looks_random(value: str, length: int = 16) -> bool:
    """Whether a machine made it: words and numbers come in long runs, random characters in short ones."""
    runs = _WORD.findall(value)
    size = sum(map(len, runs))
    if len(value) < length or len(set(value)) < 6 or not runs:
        return False
    if re.fullmatch(r"[0-9a-f-]+|[0-9A-F-]+", value):
        return not value.replace("-", "").isdigit()
    if value.isalnum() and len(re.findall(r"[A-Za-z]\d+(?=[A-Za-z])", value)) >= 3:
        return True
    in_words = sum(len(run) for run in runs if len(run) > 3 and re.search("[aeiouy]", run, re.IGNORECASE))
    return len(runs) >= 5 and (size / len(runs) < 2.6 or (in_words < 0.6 * size and size / len(runs) < 4.5))


def is_path(value: str) -> bool:
    """By its start or its ending. A random string starts with a slash now and then, but has long parts."""
    if not _PATH.fullmatch(value):
        return False
    return not any(looks_random(part, 20) for part in value.split("/"))


def is_filler(value: str) -> bool:
    """A token's shape with nothing in it, as manuals print them."""
    return _FILLER.search(value) is not None


def is_placeholder(value: str) -> bool:
    if is_filler(value) or _PASSWORD_HASH.match(value) or _CIPHERTEXT.match(value):
        return True
    if is_path(value) and re.search(r"/.*[/.]", value):
        return True
    if _TEMPLATE.search(value) or _LOCATION.match(value):
        # A long random string holds a brace or a slash now and then.
        return "://" in value or not looks_random(_TEMPLATE.sub("", value), 32)
    if looks_random(value):
        return False
    parts = words(re.sub(r"(?<!\d)\d$", "", value))
    return (
        len(set(value)) < 3
        or all(word in vocabulary("generic") for word in parts)
        or any(_made_up().fullmatch(word) for word in (*parts, *map("".join, pairwise(parts))))
    )


@cache
def _made_up() -> re.Pattern[str]:
    """`test` and `testpass`, but not `testimony`."""
    made_up, generic = ("|".join(sorted(vocabulary(name))) for name in ("made-up", "generic"))
    return re.compile(f"(?:{generic})?(?:{made_up})(?:{generic}){{0,3}}")


def is_credential(role: Role, value: str, *, lenient: bool) -> bool:
    """`lenient` is for tests and manuals, which are full of passwords that guard nothing."""
    if role != "vague" and not lenient and _BOASTING.fullmatch(value):
        return True
    if len(value) < 6 or is_placeholder(value):
        return False
    if " " in value:
        passphrase = re.fullmatch(r"[a-z]{3,}( [a-z]{3,}){3,}", value) and not _names_itself(value)
        return role == "password" and not lenient and bool(passphrase)
    if role == "vague":
        return looks_random(value) and not _UUID_OR_PATTERN.search(value)
    if looks_random(value, 12 if role == "password" else 16):
        return True
    if lenient or _DOTTED_NAME.fullmatch(value) or re.fullmatch(r"[A-Z][A-Z\d]*(_[A-Z\d]+)+", value):
        return False
    if re.search(r"\\[a-zA-Z]|\[.*\]|\(\?|%s", value):  # a pattern or a format
        return False
    if re.search(r"\d|\w[!@#$%^&*]", value):
        return role == "password" or (len(value) >= 8 and not _NAME_OF_ONE.fullmatch(value))
    if role == "password":
        return bool(
            re.fullmatch(r"[a-z][A-Za-z]+|[a-z]+(-[a-z]+){2,}|([A-Z][a-z]+){2,}", value)
        ) and not _names_itself(value)
    return len(value) >= 20 and value.isalpha() and not _names_itself(value)


def _names_itself(value: str) -> bool:
    return any(role_of(word) for word in words(value))
