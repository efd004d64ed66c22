"""Before review, a patch loses its scratch files, and its own lines get ruff's safe fixes and formatting."""

import ast
import re
from collections import Counter
from difflib import SequenceMatcher

from fixer_bot import text
from fixer_bot.context import Context
from fixer_bot.errors import CannotFinish, OutOfBudget
from fixer_bot.events import Notice
from fixer_bot.generators.effects import keeps_effects
from fixer_bot.generators.strays import stray_files
from fixer_bot.python import configuration
from fixer_bot.python.syntax import parse
from fixer_bot.repo.change import Change, FileChange
from fixer_bot.repo.tree import Tree
from fixer_bot.reviewers.diagnostics import python_files
from fixer_bot.reviewers.lint import compared
from fixer_bot.reviewers.lint.fixes import with_fixes
from fixer_bot.reviewers.lint.ruff import Ruff

_ROUNDS = 4  # one fix can uncover the next
_QUOTED = 3  # lines; more are only counted
_FORMATTER_HOOK = re.compile(r"(?m)^[ -]*id: *['\"]?(ruff-format|black)\b")


def tidy(change: Change, context: Context) -> Tree:
    """The candidate, tidied. Where ruff fails it is left as it is, for `lint` to say why."""
    if strays := stray_files(change, context):
        context.emit(Notice(f"Tidy dropped scratch files: {', '.join(strays)}."))
        change = change.to(change.candidate.edited(dict.fromkeys(strays)))
    ruff = Ruff(context, "tidy")
    own = {path for path in change.paths if context.settings.level("lint", path) != "off"}
    try:
        for _ in range(_ROUNDS):
            fixed = _safely_fixed(change.only(lambda file: file.path in own), ruff, context)
            if fixed == change.candidate:
                break
            change = Change.between(change.base, fixed)
        return _formatted(change.only(lambda file: file.path in own), ruff, context)
    except OutOfBudget:
        raise
    except CannotFinish:
        return change.candidate


def _safely_fixed(change: Change, ruff: Ruff, context: Context) -> Tree:
    files = {file.path: file for file in change.files}
    comparison = compared(change, ruff)
    # One fix removes every unused name of an import statement, and an old one may be a re-export.
    shared = {(old.path, old.edits) for old in comparison.kept.values()}
    fixable = [
        violation
        for violation in comparison.new
        if violation.safe
        and (violation.path, violation.edits) not in shared
        and context.settings.level(violation.rule, violation.path) != "off"
    ]

    def is_harmless(path: str, edited: str) -> bool:
        return _keeps_old_lines(files[path], edited) and keeps_effects(files[path], edited, change)

    tree = change.candidate
    for path in dict.fromkeys(violation.path for violation in fixable):
        here = [violation for violation in fixable if violation.path == path]
        fixed = with_fixes(tree, here, is_harmless)
        # Two fixes that each leave a module imported can drop it together. The next round takes the rest.
        while fixed != tree and not keeps_effects(files[path], fixed.text(path), change):
            here.pop()
            fixed = with_fixes(tree, here, is_harmless)
        if fixed != tree:
            context.emit(Notice(f"Tidy applied ruff's fixes to {path}: {_difference(tree, fixed, path)}."))
        tree = fixed
    return tree


def _difference(before: Tree, after: Tree, path: str) -> str:
    old, new = (Counter(map(str.strip, tree.text(path).split("\n"))) for tree in (before, after))
    parts = []
    for verb, lines in (("removed", old - new), ("wrote", new - old)):
        quoted = [f"`{line}`" for line in lines if line]
        if len(quoted) > _QUOTED:
            parts.append(f"{verb} {len(quoted)} lines")
        elif quoted:
            parts.append(f"{verb} {', '.join(quoted)}")
    return "; ".join(parts) or "changed the order or spacing of lines"


def _keeps_old_lines(file: FileChange, edited: str) -> bool:
    numbered = enumerate(file.new_text.split("\n"), 1)
    remaining = iter(edited.split("\n"))
    return all(line in remaining for number, line in numbered if number not in file.added_lines)


def _formatted(change: Change, ruff: Ruff, context: Context) -> Tree:
    files = {}
    for file in change.files:
        options = _format_options(change.base, file.path, ruff)
        if options is None or file.new is None or not python_files(change.candidate, [file.path]):
            continue
        whole = _format(file.new_text, change, file.path, ruff, options)
        if whole == file.new_text:
            continue
        was_formatted = _format(file.old_text, change, file.path, ruff, options) == file.old_text
        edited = whole if was_formatted else _own_part(file, whole)
        if edited != file.new_text and (was_formatted or _same_code(edited, file.new_text)):
            files[file.path] = text.encode_like(edited, file.new)
    if files:
        context.emit(Notice(f"Tidy formatted the patch's lines in {', '.join(files)}."))
    return change.candidate.edited(files)


def _format_options(base: Tree, path: str, ruff: Ruff) -> list[str] | None:
    """What makes `ruff format` write the project's style; None where the project declares no formatter."""
    hooks = base.text(".pre-commit-config.yaml") if ".pre-commit-config.yaml" in base else ""
    formatters = _FORMATTER_HOOK.findall(hooks)
    config = ruff.setup(path).config or ""
    keys = ("tool", "ruff", "format") if config.endswith("pyproject.toml") else ("format",)
    if "ruff-format" in formatters or configuration.table(base, config, *keys) is not None:
        return []
    for folder in configuration.folders_above(path):
        if (black := configuration.table(base, f"{folder}pyproject.toml", "tool", "black")) is not None:
            return _like_black({key.replace("_", "-"): value for key, value in black.items()})
    return _like_black({}) if formatters else None


def _like_black(black: dict[str, object]) -> list[str]:
    quotes = "preserve" if black.get("skip-string-normalization") else "double"
    commas = "true" if black.get("skip-magic-trailing-comma") else "false"
    return [
        f"--line-length={black.get('line-length', 88)}",
        f"--config=format.quote-style='{quotes}'",
        f"--config=format.skip-magic-trailing-comma={commas}",
    ]


def _format(source: str, change: Change, path: str, ruff: Ruff, options: list[str]) -> str:
    top = ruff.checkout(change.candidate, [path])
    named = f"--stdin-filename={top / path}"
    done = ruff.run(
        top, ruff.setup(path), "format", *options, named, stdin=source.encode(errors="surrogatepass")
    )
    return done.stdout.replace("\r\n", "\n") if done.code == 0 and done.stdout else source


def _own_part(file: FileChange, formatted: str) -> str:
    """The file with only those of the formatter's edits that fall on the change's own lines."""
    before, after = text.lines(file.new_text), text.lines(formatted)
    ours, theirs = ([re.sub(r"[\s'\"]", "", line) for line in lines] for lines in (before, after))
    result = []
    for tag, start, end, at, until in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        if tag == "equal":
            for index in range(start, end):
                result.append(after[at + index - start] if index + 1 in file.added_lines else before[index])
        elif file.added_lines.issuperset(range(start + 1, max(end, start + 1) + 1)):
            result += after[at:until]
        else:
            result += before[start:end]
    return "".join(result)


def _same_code(one: str, other: str) -> bool:
    first, second = parse(one), parse(other)
    return first is not None and second is not None and ast.dump(first) == ast.dump(second)
