"""Parsing a project's Python, up to 3.14 whatever runs fixer-bot, quietly and from any thread."""

import ast
import threading
import warnings
from collections.abc import Iterator
from functools import lru_cache

Function = ast.FunctionDef | ast.AsyncFunctionDef

_NAME = "<reviewed source>"
# In early releases of Python 3.11 and 3.12, two threads that parse at once can end in a SystemError.
_lock = threading.Lock()
# A project's invalid escapes are its own affair. `catch_warnings` is not safe in threads.
warnings.filterwarnings("ignore", module=_NAME)


def parse(source: str) -> ast.Module | None:
    """None where it is not valid Python. The tree is shared between callers, so never change it."""
    parsed = _parsed(source)
    return parsed if isinstance(parsed, ast.Module) else None


def unparsable(path: str, source: str) -> str | None:
    """Why a file can't be parsed, for the verdict of a reviewer that therefore could not check it."""
    parsed = _parsed(source)
    return None if isinstance(parsed, ast.Module) else f"{path} can't be parsed ({parsed})"


@lru_cache(maxsize=32)
def _parsed(source: str) -> ast.Module | str:
    source = source.encode("utf-8", "replace").decode()
    try:
        try:
            return _parse_natively(source)
        except SyntaxError:
            from fixer_bot.python.newer_syntax import parse_newer

            return parse_newer(source, _parse_natively)
    except SyntaxError as error:
        return f"line {error.lineno}: {error.msg}" if error.lineno else error.msg
    except ValueError as error:
        return str(error)
    except (RecursionError, MemoryError):
        return "it is nested too deeply"


def _parse_natively(source: str) -> ast.Module:
    with _lock:
        return ast.parse(source, _NAME)


def functions(scope: ast.AST, prefix: str = "") -> Iterator[tuple[str, Function]]:
    """Every function and method with its dotted name, each before those nested in it."""
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, Function):
            yield prefix + node.name, node
        if isinstance(node, Function | ast.ClassDef):
            yield from functions(node, f"{prefix}{node.name}.")
        elif not isinstance(node, ast.expr):
            yield from functions(node, prefix)


def defaults_of(arguments: ast.arguments) -> dict[ast.arg, ast.expr]:
    """The parameters that have a default, each with it."""
    positional = zip(
        reversed(arguments.posonlyargs + arguments.args), reversed(arguments.defaults), strict=False
    )
    by_keyword = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    return {parameter: default for parameter, default in (*positional, *by_keyword) if default}


def lines_of(node: ast.stmt | ast.expr | ast.ExceptHandler) -> range:
    """The numbers of a node's lines, its decorators' included."""
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    return range(first, (node.end_lineno or node.lineno) + 1)
