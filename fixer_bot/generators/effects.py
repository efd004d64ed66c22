"""Whether tidying a file left all that the patch may need it to do."""

import ast
import re
import sys

from fixer_bot import text
from fixer_bot.python.modules import last_part
from fixer_bot.python.syntax import parse
from fixer_bot.repo.change import Change, FileChange

# Importing one of these is known to change what other code does.
_IMPORTED_FOR_EFFECT = {"readline", "rlcompleter", "site", "this", "antigravity"}


def keeps_effects(file: FileChange, edited: str, change: Change) -> bool:
    """An import that looks unused may be the fix: it registers a handler, or passes a name on."""
    before, after = parse(file.new_text), parse(edited)
    if before is None or after is None or _bare_calls(after) < _bare_calls(before):
        return False
    kept = _imports(after)
    still_loaded = {module for module, _ in kept}
    for module, name in _imports(before) - kept:
        package, _, submodule = module.partition(".")
        is_standard = package in sys.stdlib_module_names and package not in _IMPORTED_FOR_EFFECT
        # `import logging.handlers` also gives every other file a new attribute of `logging`.
        if not (is_standard or module in still_loaded) or (submodule and not name):
            return False
        if not is_standard and any(last_part(path) == name for path in change.candidate):
            return False  # `from shop import signals` loads a module
        if name and _is_taken_from(file, name, change):
            return False
    return True


def _imports(module: ast.Module) -> set[tuple[str, str]]:
    """Each module, with the name that is taken from it, if any."""
    found = set()
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            found |= {(alias.name, "") for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            found |= {("." * node.level + (node.module or ""), alias.name) for alias in node.names}
    return found


def _bare_calls(module: ast.Module) -> int:
    """A project can declare any fix safe, such as the one that removes a `print`."""
    return sum(isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) for node in ast.walk(module))


def _is_taken_from(file: FileChange, name: str, change: Change) -> bool:
    """Whether any file says `from cart import name`, or `cart.name`, also in a string."""
    module = re.escape(last_part(file.path))
    taking = re.compile(rf"\b{module}(\.| import (\([^)]*?|[^\n]*?)\b){name}\b")
    others = change.candidate.read_many(change.candidate.grep([name], "*.py"))
    return any(taking.search(text.decode(data)) for _, data in others)
