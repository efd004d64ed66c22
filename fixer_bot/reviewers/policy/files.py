"""Reading a project's rule files. Every complaint names its line."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from fixer_bot import text
from fixer_bot.errors import BadInput
from fixer_bot.repo import paths
from fixer_bot.repo.tree import Tree
from fixer_bot.reviewers.policy.patterns import CodePattern
from fixer_bot.settings import rulebook
from fixer_bot.settings.project import as_number, read_toml, suggestion

FOLDER = ".fixer-bot/rules/"
ACTIONS = ("block", "warn", "approve")
_EXAMPLE_KEYS = ("path", "before", "after", "before_files", "after_files", "issue", "author")
_PATTERN_LIMIT = 2000
# `(a+)+` takes exponential time, and nothing can interrupt a match.
_RUNAWAY = re.compile(r"\((?:\?:)?(?:\\?.|\[[^\]]*\])[+*](?:\\?.[?*])?\)[+*](?!\+)")


@dataclass(frozen=True)
class ProjectRule:
    id: str
    place: str = ""
    action: str = "block"
    message: str = ""
    hint: str = ""
    why: str = ""
    paths: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    protect: tuple[str, ...] = ()
    forbid_text: tuple[str, ...] = ()
    forbid_regex: tuple[re.Pattern[str], ...] = ()
    forbid_code: tuple[CodePattern, ...] = ()
    require: tuple[str, ...] = ()
    max_files: int | None = None
    max_changed_lines: int | None = None
    max_file_lines: int | None = None
    max_file_bytes: int | None = None
    flag: tuple[Mapping[str, Any], ...] = ()
    allow: tuple[Mapping[str, Any], ...] = ()
    table: Mapping[str, Any] = field(default_factory=dict, repr=False)

    def applies_to(self, path: str) -> bool:
        return (not self.paths or paths.matches(path, self.paths)) and not paths.matches(path, self.exclude)

    def described(self) -> rulebook.Rule:
        """In the form of a shipped rule, to list, explain and test."""
        demands = "; ".join(f"{key} = {value!r}" for key, value in self.table.items() if key in _DEMANDS)
        table = {**self.table, "flag": self.flag, "allow": self.allow, "defined": self.place}
        return rulebook.Rule(self.id, self.action, self.message or demands, self.hint, self.why, table)


def _string(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError(f"must be a string, not {value!r}")
    return value.replace("\xa0", " ").strip()


def _id(value: Any) -> str:
    name = re.sub(r"(?i)^policy/", "", _string(value))
    if not re.fullmatch(r"[\w.-]{1,80}", name):
        raise ValueError(f"must be a short name such as 'no-print', not {value!r}")
    if f"policy/{name.lower()}" in rulebook.rules_of("policy"):
        raise ValueError(f"{name!r} is taken by one of fixer-bot's own rules")
    return f"policy/{name}"


def _action(value: Any) -> str:
    action = _string(value).lower()
    if action not in ACTIONS:
        raise ValueError(f"can't be {value!r}{suggestion(action, ACTIONS)}")
    return action


def _strings(value: Any) -> tuple[str, ...]:
    items = [value] if isinstance(value, str) else value
    is_text = isinstance(items, list) and all(isinstance(each, str) and each.strip(" \t\n") for each in items)
    if not (is_text and items):
        raise ValueError(f"must be a string or a list of strings, none empty, not {value!r}")
    if any(len(each) > _PATTERN_LIMIT for each in items):
        raise ValueError(f"is over the limit of {_PATTERN_LIMIT} characters")
    return tuple(items)


def _globs(value: Any) -> tuple[str, ...]:
    # A backslash before a letter is a Windows separator; before anything else it is an escape.
    globs = tuple(re.sub(r"\\(?=\w|$|\*\.)", "/", each.strip()) for each in _strings(value))
    paths.matches("any", globs)
    return globs


def _regex(pattern: str) -> re.Pattern[str]:
    if runaway := _RUNAWAY.search(pattern):
        raise ValueError(
            f"repeats a repetition in {runaway[0]!r}, which can take forever; drop the outer one"
        )
    if "\b" in pattern:
        raise ValueError("holds a backspace; write a pattern with \\b in single quotes")
    try:
        return re.compile(pattern, re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"is not a regular expression: {error}") from None


def _count(value: Any) -> int:
    number = as_number(value)
    if type(number) is not int or number < 0:
        raise ValueError(f"must be a whole number, not {value!r}")
    return number


def _examples(value: Any) -> tuple[Mapping[str, Any], ...]:
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        raise ValueError("must be written as [[rule.flag]] or [[rule.allow]] tables")
    examples = tuple({_plain(key).replace("-", "_"): item for key, item in each.items()} for each in value)
    for example in examples:
        for key, item in example.items():
            if key not in _EXAMPLE_KEYS:
                raise ValueError(f"has no key {key!r}{suggestion(key, _EXAMPLE_KEYS)}")
            is_table = isinstance(item, dict)
            texts = item.values() if is_table else [item]
            if is_table != key.endswith("_files") or not all(isinstance(each, str) for each in texts):
                raise ValueError(f"has a wrong {key!r}: give text, or for files a table of path = text")
        if not (("path" in example and example.keys() & {"before", "after"}) or "after_files" in example):
            raise ValueError("needs `path` with `before` or `after`, or else `after_files`")
    return examples


_DEMANDS: dict[str, Callable[[Any], object]] = {
    "protect": _globs,
    "forbid-text": _strings,
    "forbid-regex": lambda value: tuple(map(_regex, _strings(value))),
    "forbid-code": lambda value: tuple(map(CodePattern, _strings(value))),
    "require": _globs,
    "max-files": _count,
    "max-changed-lines": _count,
    "max-file-lines": _count,
    "max-file-bytes": _count,
}
_READERS: dict[str, Callable[[Any], object]] = {
    "id": _id,
    "action": _action,
    "message": _string,
    "hint": _string,
    "why": _string,
    "paths": _globs,
    "exclude": _globs,
    "flag": _examples,
    "allow": _examples,
    **_DEMANDS,
}


def project_rules(tree: Tree) -> list[ProjectRule]:
    """The rules under `.fixer-bot/rules/`. A bad file is BadInput."""
    files = [path for path in tree if path.startswith(FOLDER) and path.lower().endswith(".toml")]
    rules: dict[str, ProjectRule] = {}
    for path, data in tree.read_many(sorted(files)):
        for rule in read_rules(data, path):
            if (first := rules.setdefault(rule.id.lower(), rule)) is not rule:
                raise BadInput(f"{rule.place}: the id {rule.id} is already used at {first.place}")
    return list(rules.values())


def read_rules(data: bytes, path: str) -> Iterator[ProjectRule]:
    try:
        document = read_toml(data, path)
    except BadInput as error:
        at_end = f"at line {len(text.decode_document(data).rstrip().split(chr(10)))}, the end of the file"
        raise BadInput(str(error).replace("at end of document", at_end)) from None
    lines = _structure(text.decode_document(data))
    for key, tables in document.items():
        headers = [n for n, line in lines if re.match(rf"\[\[?\s*{re.escape(key)}\s*\]", line)]
        tables = [tables] if isinstance(tables, dict) else tables
        is_tables = isinstance(tables, list) and all(isinstance(table, dict) for table in tables)
        if key.lower() not in ("rule", "rules") or not is_tables:
            line = _line_of(key, lines, 1)
            raise BadInput(f"{path}, line {line}: {key!r} stands outside a rule; start each with [[rule]]")
        for number, table in enumerate(tables):
            start = headers[number] if number < len(headers) else _line_of(key, lines, 1)
            yield _rule(table, path, start, lines)


def _rule(table: dict[str, Any], path: str, start: int, lines: list[tuple[int, str]]) -> ProjectRule:
    values: dict[str, Any] = {}
    for key, value in table.items():
        name = {"level": "action"}.get(_plain(key), _plain(key))
        try:
            if name not in _READERS:
                raise ValueError(f"is no key of a rule{suggestion(name, _READERS)}")
            if name.replace("-", "_") in values:
                raise ValueError(f"repeats {name!r}")
            values[name.replace("-", "_")] = _READERS[name](value)
        except ValueError as error:
            raise BadInput(f"{path}, line {_line_of(key, lines, start)}: {key!r} {error}") from None
    place, plain = f"{path}, line {start}", {_plain(key): value for key, value in table.items()}
    if "id" not in values:
        raise BadInput(f'{place}: the rule has no id; add one, such as id = "no-print"')
    if not plain.keys() & _DEMANDS.keys():
        raise BadInput(f"{place}: {values['id']} asks for nothing; add one of " + ", ".join(_DEMANDS))
    return ProjectRule(**values, place=place, table=plain)


def _plain(key: str) -> str:
    return key.strip().lower().replace("_", "-")


def _structure(source: str) -> list[tuple[int, str]]:
    """Numbered lines, with long strings blanked: an example may quote a rule file."""
    strings = r"""#[^\n]*|(?s:"{3}.*?"{3}|'{3}.*?'{3})|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'"""
    blanked = re.sub(strings, lambda found: "\n" * found[0].count("\n") or found[0], source)
    return [(number, line.strip()) for number, line in enumerate(blanked.split("\n"), 1)]


def _line_of(key: str, lines: list[tuple[int, str]], start: int) -> int:
    """tomllib keeps no positions, so find where the key next stands."""
    pattern = rf"""(^|[{{,]\s*|^\[+\s*(\w+\.)?)["']?{re.escape(key)}["']?\s*[=.\]]"""
    return next((n for n, line in lines[start - 1 :] if line[:1] != "#" and re.search(pattern, line)), start)
