"""What running the example showed, and what else the search knows beyond one file."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from fixer_bot.python.source import Source
from fixer_bot.python.syntax import Function, parse
from fixer_bot.repo.tree import Tree
from fixer_bot.running.worker.search.records import CheckRun, LineRecord, TraceRecord

Line = tuple[str, int]

_COMPARISON = re.compile(r"(?:AssertionError: )?(?:assert |\w+ differ: )?(.+)")  # pytest's, or unittest's
_MOST_QUOTED = 30
_IN_ONE_OUTPUT_ONLY = 5.0  # a character that the wrong result has and the right one lacks, or the reverse
_USUAL_CHARACTERS = dict.fromkeys("_-. \t\n\r", 0.1)  # beside 1 for those that the example uses


@dataclass(frozen=True)
class ValueType:
    """`family` is none, bool, number, text, bytes, sequence, mapping, set, iterator, callable or object."""

    family: str
    fields: tuple[str, ...] = ()
    methods: tuple[str, ...] = ()


@dataclass(frozen=True)
class Trace:
    """One run of the example. Types are given by name."""

    visits: Mapping[Line, int] = field(default_factory=dict)  # in the order of each line's last visit
    at_import: frozenset[Line] = frozenset()  # reached only while the project was being imported
    steps: Mapping[Line, frozenset[int]] = field(default_factory=dict)  # which steps reach the line
    values: Mapping[Line, Mapping[str, list[str]]] = field(default_factory=dict)
    returns: Mapping[str, list[str]] = field(default_factory=dict)  # by the function's name
    types: Mapping[str, ValueType] = field(default_factory=dict)
    classes: frozenset[str] = frozenset()  # those types and their bases
    raised: tuple[Line, ...] = ()  # the frames of the failure, innermost first
    echoes: tuple[Line, ...] = ()  # the lines that returned the wrong output, first to last
    failing: frozenset[int] = frozenset()  # steps
    passing: frozenset[int] = frozenset()

    @classmethod
    def of(cls, record: TraceRecord, imported: Iterable[LineRecord] = ()) -> Trace:
        """`imported` are the lines of a run that began by importing the project."""
        rows = {(row["path"], row["line"]): row for row in record["lines"]}
        checks = record["checks"]
        raised: list[Line] = []
        for check in checks:
            if check["error"] and not check["holds"]:
                raised += [(path, line) for path, line, _ in reversed(check["error"]["frames"])]
        types = {
            name: ValueType(about["family"], tuple(about["fields"]), tuple(about["methods"]))
            for name, about in record["types"].items()
        }
        return cls(
            visits={line: row["visits"] for line, row in rows.items()},
            at_import=frozenset((row["path"], row["line"]) for row in imported) - rows.keys(),
            steps={line: frozenset(row["steps"]) for line, row in rows.items()},
            values={line: row["values"] for line, row in rows.items()},
            returns=record["returns"],
            types=types,
            classes=frozenset(record["classes"]),
            raised=tuple(raised),
            echoes=tuple(line for line, row in rows.items() if row["returns_wrong"]),
            failing=frozenset(check["step"] for check in checks if is_broken(check)),
            passing=frozenset(check["step"] for check in checks if check["holds"]),
        )


def is_broken(check: CheckRun) -> bool:
    """Whether the check is a part of the bug."""
    return check["firm"] and not check["holds"]


@dataclass(frozen=True)
class Symptom:
    """How the example fails, and what the issue wants of it."""

    prose: str = ""
    code: str = ""
    raised: str = ""  # the name of the exception that shouldn't be
    message: str = ""
    wanted_error: str = ""
    outputs: tuple[tuple[str, str], ...] = ()  # what a step gives, and what it should
    says_no_value: bool = False  # all that the issue asks is that the example doesn't fail

    @classmethod
    def of(cls, prose: str, code: str, checks: list[CheckRun], failures: Iterable[str] = ()) -> Symptom:
        """`failures` are what failing tests said when their assertions were explained."""
        broken = [check for check in checks if is_broken(check)]
        errors = [check["error"] for check in broken if check["error"]]
        with_value = [check for check in broken if check["relation"] in ("gives", "prints")]
        outputs = [(check["shown"], check["value"]) for check in with_value]
        outputs += (pair for failure in failures for pair in _compared_in(failure))
        only_completes = all(check["relation"] == "completes" for check in broken)
        # An error with no frame in the project is the example's own, which is a way to say what is wanted.
        judges_itself = "assert" in code or any(not error["frames"] for error in errors)
        return cls(
            prose,
            code,
            raised=errors[0]["type"] if errors else "",
            message=errors[0]["message"] if errors else "",
            wanted_error=_wanted_error(broken, code).rpartition(".")[2],
            outputs=tuple((_unquoted(given), _unquoted(wanted)) for given, wanted in dict.fromkeys(outputs)),
            says_no_value=only_completes and not judges_itself,
        )

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(re.findall(r"[A-Za-z_]\w*", f"{self.prose}\n{self.code}"))

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(word for name in self.names for word in words(name))

    @cached_property
    def wanted_types(self) -> list[str]:
        """The collections that are wanted where the example gives something else."""
        types = ((_collection(given), _collection(wanted)) for given, wanted in self.outputs)
        return sorted({wanted for given, wanted in types if wanted and wanted != given})

    @cached_property
    def quoted(self) -> list[str]:
        """The short strings in the example and between quotes in the prose."""
        found = re.findall(r"""(?<!\w)(["'`])([^"'`\n]{1,30})\1""", f"{self.code}\n{self.prose}")
        return list(dict.fromkeys(text for _, text in found))[:_MOST_QUOTED]

    @cached_property
    def characters(self) -> dict[str, float]:
        """Punctuation and white space that a pattern may have forgotten; the example's own count most."""
        nodes = ast.walk(parse(self.code) or ast.Pass())
        texts = [str(n.value) for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
        used = [character for character in "".join(texts) if not character.isalnum()]
        at_fault = {each for given, wanted in self.outputs for each in set(given) ^ set(wanted)}
        odds = {character: _IN_ONE_OUTPUT_ONLY if character in at_fault else 1.0 for character in used}
        return _USUAL_CHARACTERS | odds


def _compared_in(failure: str) -> list[tuple[str, str]]:
    """The two sides of a failed assertion, both ways round: nothing says which of them is the wanted one."""
    comparison = _COMPARISON.match(failure)
    match parse(comparison[1]) if comparison else None:
        case ast.Module([ast.Expr(ast.Compare(left, [ast.Eq() | ast.NotEq()], [right]))]):
            one, other = ast.unparse(left), ast.unparse(right)
            return [(one, other), (other, one)]
    return []


def _wanted_error(broken: list[CheckRun], code: str) -> str:
    for check in broken:
        if check["relation"] == "raises":
            return check["value"].partition("|")[0] or "ValueError"
    asserted = re.search(r"[rR]aises\w*\(\s*([\w.]+)", code)
    return asserted[1] if asserted else ""


def _collection(shown: str) -> str:
    match parse(shown):
        case ast.Module([ast.Expr(ast.List() | ast.Tuple() | ast.Set() | ast.Dict() as display)]):
            return type(display).__name__.lower()
    return ""


def _unquoted(shown: str) -> str:
    return shown[1:-1] if len(shown) > 2 and shown[0] == shown[-1] and shown[0] in "'\"" else shown


@dataclass(frozen=True)
class Knowledge:
    sources: Mapping[str, Source]
    trace: Trace = field(default_factory=Trace)
    symptom: Symptom = field(default_factory=Symptom)
    tree: Tree | None = None  # the whole project

    @cached_property
    def functions(self) -> Mapping[str, list[Function]]:
        """Definitions by the name that calls them, which for `__init__` is also the class's."""
        found = defaultdict(list)
        for source in self.sources.values():
            for function in source.functions:
                found[function.name].append(function)
                if function.name in ("__init__", "__new__") and (owner := source.class_around(function)):
                    found[owner.name].append(function)
        return dict(found)


@lru_cache(maxsize=2**14)
def words(name: str) -> frozenset[str]:
    """The stems of an identifier's words."""
    parts = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)
    return frozenset(re.sub(r"(?<=...)(ing|ed|es|s|e)$", "", part.lower()) for part in parts)
