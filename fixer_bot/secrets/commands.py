"""Credentials that only their place gives away: an option of a command, or a clause of SQL."""

import re
from collections.abc import Iterator

from fixer_bot.secrets.values import Role, role_of

# Between two words of a command, in a shell or in a list of arguments.
_SPACE = r"""(?:[ \t]++(?:\\\r?\n\s*+)?|["'],\s*+(?=["']))"""
# With no quotes, only a digit or a sign tells a value from the next word of a sentence.
_VALUE = (
    r"""(?:(?P<quote>\\?["'])|(?=[^\s"']*[\d!@#%^*]))"""
    r"""(?P<value>[^\s"'`$<{(\\-](?(quote)[^\n"'\\]|[^\s"'`;&|)\\]){5,200}+)"""
)
_OTHER_WORDS = r"(?:[^\n|;&]|(?<=\\)\n){0,200}?[ \t\"']"
_OPTION = rf"(?<![\w-])--?(?P<name>[A-Za-z][\w-]{{3,40}}+){_SPACE}{_VALUE}"

# By a word that must be there, so that each is compiled only where it can match.
_PASSWORDS = {
    "mysql": rf"\bmysql\w*+{_OTHER_WORDS}-p{_VALUE}",
    "mariadb": rf"\bmariadb[\w-]*+{_OTHER_WORDS}-p{_VALUE}",
    "mongo": rf"\bmongo(?:sh|dump|restore|import|export)?(?=[ \"']){_OTHER_WORDS}-p{_SPACE}{_VALUE}",
    "redis-cli": rf"\bredis-cli{_OTHER_WORDS}-a{_SPACE}{_VALUE}",
    "sqlcmd": rf"\bsqlcmd{_OTHER_WORDS}-P{_SPACE}?{_VALUE}",
    "sshpass": rf"\bsshpass{_SPACE}[\"']?-p{_SPACE}?{_VALUE}",
    "login": rf"\b(?:docker|podman|registry|az|oc|cf){_SPACE}[\"']?login{_OTHER_WORDS}-p{_SPACE}{_VALUE}",
    "ldap": rf"\bldap(?:search|add|modify|delete|whoami|passwd){_OTHER_WORDS}-w{_SPACE}{_VALUE}",
    "smbclient": rf"\bsmbclient{_OTHER_WORDS}-U ?[^\s%]{{1,80}}%{_VALUE}",
    "htpasswd": rf"\bhtpasswd -\w*b\w*(?: \S+){{1,2}} {_VALUE}[\"']?(?! \w)",
    "chpasswd": rf"\becho [\"']?[\w.-]{{1,40}}:{_VALUE}[\"']? *\| *(?:sudo )?chpasswd",
    "pass:": rf"-pass(?:in|out|word)? [\"']?pass:{_VALUE}",
    "convertto-securestring": rf"(?i)ConvertTo-SecureString (?:-\w+ ){{0,3}}{_VALUE}",
    "identified": (
        r"(?:\bIDENTIFIED|(?i:\b(?:(?:create|alter)\s+(?:user|role)|grant)\b[^;]{1,200}?\bidentified))"
        rf"(?i:\s+(?:WITH\s+\S+\s+)?BY\s+){_VALUE}"
    ),
    "password": (
        r"(?i)\b(?:(?:CREATE|ALTER)\s+(?:USER|ROLE|LOGIN)\b[^;]{1,200}?\bPASSWORD\s*=?"
        rf"|SET\s+PASSWORD\b[^;=]{{0,100}}=(?:\s*PASSWORD\s*\()?)\s*[NE]?(?=\\?[\"']){_VALUE}"
    ),
}


def in_commands(text: str) -> Iterator[tuple[str, Role, re.Match[str]]]:
    """As `assignments`: a name, what it promises, and a match whose group `value` is the credential."""
    lowered = text.lower()
    for word, pattern in _PASSWORDS.items():
        if word in lowered:
            yield from (("", "password", match) for match in re.finditer(pattern, text))
    if re.search(r"-(?:store|key)?(?:pass|pw|token|secret|key|auth|api)", lowered):
        for match in re.finditer(_OPTION, text):
            if role := role_of(match["name"]):
                yield match["name"], "key" if match["name"] == "token" else role, match
