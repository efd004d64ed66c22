"""Functions that may share a fault with one that was fixed. This only picks them: a run decides.

A twin either holds the very code that the change edits, or is like the fixed function as a whole, as
`dearest` is like `cheapest`. They are looked for in the changed file and in those beside it.
"""

import posixpath
import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from fixer_bot.behaviour.definitions import Definitions, Key
from fixer_bot.python.modules import module_name
from fixer_bot.python.outline import STRING_OR_COMMENT
from fixer_bot.python.roles import roles_of
from fixer_bot.python.source import is_docstring, parameters
from fixer_bot.python.syntax import Function
from fixer_bot.repo.change import Change, FileChange
from fixer_bot.running.worker.behaviour.records import Twin

_TOKEN = re.compile(rf"{STRING_OR_COMMENT.pattern}|\w+|\S", re.DOTALL)
_MOST_TWINS = 3
_LIKENESS = 0.7  # of the tokens, in order
_CONTEXT = 3  # tokens on each side of an edit
_LEAST_TOKENS = 5  # fewer are alike by chance
_SMALL_FOLDER = 30_000  # bytes, up to which every file beside the changed one is parsed
_MOST_FILES = 5

Tokens = list[str]


def twins_of(change: Change, file: FileChange, old: Definitions, new: Definitions, key: Key) -> list[Twin]:
    fixed = old.functions[key]
    body = _body(old, fixed)
    edits = list(_edits(file, fixed))
    ranked = []
    for path, definitions in ((file.path, new), *_beside(change, file, fixed)):
        module = module_name(path, change.candidate)
        for other_key, other in definitions.functions.items():
            code = definitions.code(other)
            is_edited = path == file.path and (
                other_key not in old.functions or _was_edited(old, other_key, code)
            )
            if not module or is_edited or not _takes_the_same(fixed, other):
                continue
            renamed = dict(zip(parameters(fixed), parameters(other), strict=False))
            mended = _mended(code, edits, renamed)
            other_body = _body(definitions, other)
            likeness = _likeness([renamed.get(token, token) for token in body], other_body)
            if mended or likeness >= _LIKENESS:
                definition, is_short = definitions.definition(other_key), len(other_body) <= _LEAST_TOKENS
                twin = Twin(path=path, module=module, definition=definition, is_short=is_short, mended=mended)
                ranked.append((bool(mended) + likeness, twin))
    ranked.sort(key=lambda row: row[0], reverse=True)
    return [twin for _, twin in ranked[:_MOST_TWINS]]


def _was_edited(old: Definitions, key: Key, code: str) -> bool:
    return old.code(old.functions[key]) != code


def _beside(change: Change, file: FileChange, fixed: Function) -> Iterator[tuple[str, Definitions]]:
    """In a large folder, only the files that have a function of the same name, or a line that was removed."""
    tree, folder = change.candidate, posixpath.dirname(file.path)
    paths = [path for path in tree if path.endswith(".py") and posixpath.dirname(path) == folder]
    paths = [path for path in paths if path not in change.paths and not roles_of(change.base).is_test(path)]
    contents = dict(tree.read_many(paths))
    if sum(map(len, contents.values())) > _SMALL_FOLDER:
        removed = [line.strip() for hunk in file.hunks for line in hunk.removed]
        signs = [line for line in removed if len(_tokens(line)) >= 2 * _LEAST_TOKENS]
        if not fixed.name.startswith("__"):
            signs.append(f"def {fixed.name}(")
        wanted = [sign.encode("utf-8", "replace") for sign in signs]
        paths = [path for path in paths if any(sign in contents[path] for sign in wanted)][:_MOST_FILES]
    return ((path, Definitions(tree.text(path))) for path in paths)


def _takes_the_same(one: Function, other: Function) -> bool:
    """Whether it could be given the same arguments, and has the same need of an instance."""
    ours, theirs = parameters(one), parameters(other)
    required = len(other.args.posonlyargs) + len(other.args.args) - len(other.args.defaults)
    return required <= len(ours) and (ours[:1] == ["self"]) == (theirs[:1] == ["self"])


def _tokens(code: str) -> Tokens:
    return [token for token in _TOKEN.findall(code) if not token.startswith("#")]


def _body(definitions: Definitions, function: Function) -> Tokens:
    first = next((node for node in function.body if not is_docstring(node)), function.body[0])
    lines = definitions.code(function).split("\n")
    return _tokens("\n".join(lines[first.lineno - function.lineno :]))


def _likeness(one: Tokens, other: Tokens) -> float:
    matcher = SequenceMatcher(None, one, other, autojunk=False)
    is_worth_a_look = matcher.real_quick_ratio() >= _LIKENESS and matcher.quick_ratio() >= _LIKENESS
    return matcher.ratio() if is_worth_a_look else 0.0


def _edits(file: FileChange, function: Function) -> Iterator[tuple[Tokens, Tokens]]:
    """For each of its lines that was edited in place: the tokens around the edit, before and after."""
    for hunk in file.hunks:
        is_inside = function.lineno < hunk.old_start <= (function.end_lineno or 0)
        if not is_inside or len(hunk.removed) != len(hunk.added):
            continue
        for removed, added in zip(hunk.removed, hunk.added, strict=True):
            old, new = _tokens(removed), _tokens(added)
            start = len(posixpath.commonprefix([old, new]))
            end = len(posixpath.commonprefix([old[start:][::-1], new[start:][::-1]]))
            start, end = max(0, start - _CONTEXT), max(0, end - _CONTEXT)
            if old[start : start + 1] == new[start : start + 1] == ["return"]:  # no part of the mistake
                start += 1
            if old != new and len(old) - end - start >= _LEAST_TOKENS:
                yield old[start : len(old) - end], new[start : len(new) - end]


def _mended(code: str, edits: list[tuple[Tokens, Tokens]], renamed: dict[str, str]) -> str:
    """The code with each edit made where it fits; empty if none does."""
    mended = code
    for edit in edits:
        old, new = ([renamed.get(token, token) for token in side] for side in edit)
        found = list(_TOKEN.finditer(mended))
        tokens = [token[0] for token in found]
        at = next((at for at in range(len(tokens)) if tokens[at : at + len(old)] == old), None)
        if at is not None:
            start, end = found[at].start(), found[at + len(old) - 1].end()
            mended = mended[:start] + _joined(new) + mended[end:]
    return mended if mended != code else ""


def _joined(tokens: Tokens) -> str:
    """With a space only where two words would run together: `/` and `/` must be `//` again."""
    joined = ""
    for token in tokens:
        needs_space = re.fullmatch(r"\w\w", joined[-1:] + token[0])
        joined += f" {token}" if needs_space else token
    return joined
