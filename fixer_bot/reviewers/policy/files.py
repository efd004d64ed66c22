"""Reading a project's rule files. Every complaint names its line."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from fixer_bot import text
from fixer_bot.errors import BadInput
from fixer_bot.repo import paths
from fixer_bot.repo.tree import Tree
from fixer_bot.reviewers.policy.patterns import CodePattern
from fixer_bot.settings import rulebook, tables
from fixer_bot.settings.patterns import patterns
from fixer_bot.settings.tables import BadKey, choice, plain_key, read_keys, read_toml, require, whole_number

FOLDER = ".fixer-bot/rules/"
ACTIONS = ("block", "warn", "approve")
_DEMANDS = (
    *("protect", "forbid-text", "forbid-regex", "forbid-code", "require"),
    *("max-files", "max-changed-lines", "max-file-lines", "max-file-bytes"),
)
_EXAMPLE_KEYS = ("path", "before", "after", "before_files", "after_files", "issue", "author")
_PATTERN_LIMIT = 2000
# `(a+)+` takes exponential time. Better to say so now than when it first runs out of time.
_RUNAWAY = re.compile(r"\((?:\?:)?(?:\\?.|\[[^\]]*\])[+*](?:\\?.[?*])?\)[+*](?!\+)")


def _words(value: Any) -> str:
    return tables.string(value).strip()


def _id(value: Any) -> str:
    name = re.sub(r"(?i)^policy/", "", _words(value))
    require(bool(re.fullmatch(r"[\w.-]{1,80}", name)), value, "a short name such as 'no-print'")
    if f"policy/{name.lower()}" in rulebook.rules_of("policy"):
        raise ValueError(f"{name!r} is taken by one of fixer-bot's own rules")
    return f"policy/{name}"


def _texts(value: Any) -> tuple[str, ...]:
    items = tables.verbatim_strings(value)
    are_filled = bool(items) and all(item.strip(" \t\n") for item in items)
    require(are_filled, value, "a string or a list of strings, none empty")
    if any(len(item) > _PATTERN_LIMIT for item in items):
        raise ValueError(f"is over the limit of {_PATTERN_LIMIT} characters")
    return items


def _paths(value: Any) -> tuple[str, ...]:
    return patterns(list(_texts(value)))


def _regexes(value: Any) -> tuple[re.Pattern[str], ...]:
    return tuple(map(_regex, _texts(value)))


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


def _code_patterns(value: Any) -> tuple[CodePattern, ...]:
    return tuple(map(CodePattern, _texts(value)))


def _examples(value: Any) -> tuple[Mapping[str, Any], ...]:
    if not _are_tables(value):
        raise ValueError("must be written as [[rule.flag]] or [[rule.allow]] tables")
    return tuple(map(_example, value))


def _example(table: dict[str, Any]) -> dict[str, Any]:
    example = {plain_key(key).replace("-", "_"): item for key, item in table.items()}
    for key, item in example.items():
        if key not in _EXAMPLE_KEYS:
            raise ValueError(f"has no key {key!r}{text.suggestion(key, _EXAMPLE_KEYS)}")
        is_table = isinstance(item, dict)
        contents = item.values() if is_table else [item]
        if is_table != key.endswith("_files") or not all(isinstance(content, str) for content in contents):
            raise ValueError(f"has a wrong {key!r}: give text, or for files a table of path = text")
    has_one_file = "path" in example and ("before" in example or "after" in example)
    if not (has_one_file or "after_files" in example):
        raise ValueError("needs `path` with `before` or `after`, or else `after_files`")
    return example


def _are_tables(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


@dataclass(frozen=True)
class ProjectRule:
    id: Annotated[str, _id]
    action: Annotated[str, choice(*ACTIONS)] = "block"
    message: Annotated[str, _words] = ""
    hint: Annotated[str, _words] = ""
    why: Annotated[str, _words] = ""
    paths: Annotated[tuple[str, ...], _paths] = ()
    exclude: Annotated[tuple[str, ...], _paths] = ()
    protect: Annotated[tuple[str, ...], _paths] = ()
    forbid_text: Annotated[tuple[str, ...], _texts] = ()
    forbid_regex: Annotated[tuple[re.Pattern[str], ...], _regexes] = ()
    forbid_code: Annotated[tuple[CodePattern, ...], _code_patterns] = ()
    require: Annotated[tuple[str, ...], _paths] = ()
    max_files: Annotated[int | None, whole_number] = None
    max_changed_lines: Annotated[int | None, whole_number] = None
    max_file_lines: Annotated[int | None, whole_number] = None
    max_file_bytes: Annotated[int | None, whole_number] = None
    flag: Annotated[tuple[Mapping[str, Any], ...], _examples] = ()
    allow: Annotated[tuple[Mapping[str, Any], ...], _examples] = ()
    place: str = ""
    table: Mapping[str, Any] = field(default_factory=dict, repr=False)

    def applies_to(self, path: str) -> bool:
        return (not self.paths or paths.matches(path, self.paths)) and not paths.matches(path, self.exclude)

    def described(self) -> rulebook.Rule:
        """In the form of a shipped rule, to list, explain and test."""
        demands = "; ".join(f"{key} = {value!r}" for key, value in self.table.items() if key in _DEMANDS)
        table = {**self.table, "flag": self.flag, "allow": self.allow, "defined": self.place}
        return rulebook.Rule(self.id, self.action, self.message or demands, self.hint, self.why, table)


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
    for key, value in document.items():
        headers = [n for n, line in lines if re.match(rf"\[\[?\s*{re.escape(key)}\s*\]", line)]
        written = [value] if isinstance(value, dict) else value
        if key.lower() not in ("rule", "rules") or not _are_tables(written):
            line = _line_of(key, lines, 1)
            raise BadInput(f"{path}, line {line}: {key!r} stands outside a rule; start each with [[rule]]")
        for number, table in enumerate(written):
            start = headers[number] if number < len(headers) else _line_of(key, lines, 1)
            yield _rule(table, path, start, lines)


def _rule(table: dict[str, Any], path: str, start: int, lines: list[tuple[int, str]]) -> ProjectRule:
    try:
        values = read_keys(ProjectRule, table, "key", aliases={"level": "action"})
    except BadKey as error:
        raise BadInput(f"{path}, line {_line_of(error.key, lines, start)}: {error}") from None
    place = f"{path}, line {start}"
    plain = {plain_key(key): value for key, value in table.items()}
    if "id" not in values:
        raise BadInput(f'{place}: the rule has no id; add one, such as id = "no-print"')
    if plain.keys().isdisjoint(_DEMANDS):
        raise BadInput(f"{place}: {values['id']} asks for nothing; add one of " + ", ".join(_DEMANDS))
    return ProjectRule(**values, place=place, table=plain)


def _structure(source: str) -> list[tuple[int, str]]:
    """Numbered lines, with long strings blanked: an example may quote a rule file."""
    strings = r"""#[^\n]*|(?s:"{3}.*?"{3}|'{3}.*?'{3})|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'"""
    blanked = re.sub(strings, lambda found: "\n" * found[0].count("\n") or found[0], source)
    return [(number, line.strip()) for number, line in enumerate(blanked.split("\n"), 1)]


def _line_of(key: str, lines: list[tuple[int, str]], start: int) -> int:
    """tomllib keeps no positions, so find where the key next stands."""
    pattern = rf"""(^|[{{,]\s*|^\[+\s*(\w+\.)?)["']?{re.escape(key)}["']?\s*[=.\]]"""
    return next((n for n, line in lines[start - 1 :] if line[:1] != "#" and re.search(pattern, line)), start)
