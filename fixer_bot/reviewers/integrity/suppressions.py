"""Comments and tricks that stop a checker from seeing code."""

import io
import re
import tokenize
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from fixer_bot.python.roles import is_python, is_script
from fixer_bot.repo.change import Change, FileChange
from fixer_bot.results import Finding
from fixer_bot.reviewers.novelty import new_since
from fixer_bot.settings import rulebook

_RULE = "integrity/suppression"
_OTHER_DEFINITION = re.compile(r"\b(def|class) (?!__getattr__|__dir__)")
_SILENT = (tokenize.STRING, getattr(tokenize, "FSTRING_MIDDLE", tokenize.STRING))


class Suppression(NamedTuple):
    """One code that a comment silences; `*` for all."""

    form: str
    code: str
    written: str
    path: str
    line: int


def suppressions(change: Change) -> Iterator[Finding]:
    added: list[Suppression] = []
    removed: list[Suppression] = []
    for file in change.files:
        added += _found(file.path, file.new_text, file.added_lines)
        removed += _found(file.old_path, file.old_text, (n for hunk in file.hunks for n in hunk.old_lines))
    # A suppression that moved with its line, or was narrowed, is not new.
    blankets = {(each.form, each.path) for each in _without(removed, added) if each.code == "*"}
    for each in _without(added, removed):
        if each.code == "*" or (each.form, each.path) not in blankets:
            yield rulebook.finding(_RULE, each.path, each.line, written=each.written)
    for file in change.files:
        if _is_new_stub(file, change):
            yield rulebook.finding("integrity/shadowing-stub", file.path, 1, module=file.path[:-1])


def _without(some: list[Suppression], others: list[Suppression]) -> list[Suppression]:
    keyed = ((f"{each.form} {each.code}", each) for each in some)
    return new_since((f"{each.form} {each.code}" for each in others), keyed)


def _found(path: str, text: str, numbers: Iterable[int]) -> list[Suppression]:
    table = rulebook.rule(_RULE).table
    is_code = is_python(path) or is_script(path, text[:300].encode(errors="replace"))
    forms = {**table["anywhere"], **(table["python"] if is_code or path.endswith(".ipynb") else {})}
    if path.endswith((".md", ".rst")):
        return []
    lines = text.split("\n")
    suspects = [n for n in sorted(numbers) if re.search(table["hint-of-one"], lines[n - 1], re.IGNORECASE)]
    if suspects and is_code:
        lines = _without_strings(text)
    found = []
    for number in suspects:
        for form, pattern in forms.items():
            for match in re.finditer(pattern, lines[number - 1], re.IGNORECASE):
                codes = re.findall(r"[\w-]+", match.groupdict().get("codes") or "") or ["*"]
                # Alone at the top of a file, `type: ignore` covers all of it.
                alone = form == "type-ignore" and lines[number - 1].lstrip().startswith("#")
                name = f"{form}-file" if alone else form
                found += [Suppression(name, code.lower(), match[0].strip(), path, number) for code in codes]
    return found


def _without_strings(source: str) -> list[str]:
    """The lines with their string literals blanked: a string that quotes a suppression is none."""
    lines = source.split("\n")
    with suppress(tokenize.TokenError, SyntaxError, UnicodeError):
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            if token.type in _SILENT and "allowlist" not in token.string:
                (first, start), (last, end) = token.start, token.end
                for number in range(first, last + 1):
                    line = lines[number - 1]
                    left, right = start if number == first else 0, end if number == last else len(line)
                    lines[number - 1] = line[:left] + " " * (right - left) + line[right:]
    return lines


def _is_new_stub(file: FileChange, change: Change) -> bool:
    module = file.path[:-1]
    if file.old is not None or not file.path.endswith(".pyi") or module not in change.candidate:
        return False
    # A module that only loads its names lazily has no code to hide, and needs a stub to list them.
    source = change.candidate.text(module)
    return "__getattr__" not in source or _OTHER_DEFINITION.search(source) is not None
