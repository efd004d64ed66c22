"""A check for None before the statement that would crash on it."""

import ast
import re
from collections.abc import Iterator

from fixer_bot.python import syntax
from fixer_bot.python.names import last_name
from fixer_bot.python.source import Source, Splice

_LITERAL = r"""None|True|False|-?\d+(?:\.\d+)?|"[^"\n]*"|'[^'\n]*'|\[\]|\{\}"""
_WANTED = re.compile(
    rf"(?i:(?:should|must|to|just|please)(?: \w+)? (?:return|give)|fall back to)(?i: an?| the string)? "
    rf"`?(?P<value>{_LITERAL}|empty string|empty list)(?!\w)"
    r"|(?i:should|must|to|please) raise (?:an? )?`?(?P<error>(?:Value|Type|Key|Lookup|Runtime)Error)"
)
_IN_WORDS = {"empty string": '""', "empty list": "[]"}
_SOMETIMES = (ast.Lambda, ast.IfExp, ast.BoolOp, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def guarded(module: Source, value: ast.expr, issue: str) -> Iterator[Source]:
    """Nothing where `value` is only sometimes evaluated, or its crash is being caught."""
    above = list(module.ancestors(value))
    statement = next(each for each in above if isinstance(each, ast.stmt))
    start, indent = module.line_start(statement.lineno), module.margin(statement)
    if (
        any(isinstance(each, _SOMETIMES) for each in above[: above.index(statement)])
        or any(isinstance(each, ast.Try) and _catches_the_crash(each) for each in above)
        or isinstance(statement, ast.While | syntax.Function)
        or module.start(statement) != start + len(indent)
        or module.code(statement).startswith("elif")
        or isinstance(value, ast.Constant)
    ):
        return
    name, lines, edits = module.code(value), [], []
    if not re.fullmatch(r"[\w.]+", name):
        name = _name_for(value, module)
        lines, edits = [f"{name} = {module.code(value)}"], [module.replace(value, name)]
    step = "\t" if indent.startswith("\t") else _step(module, statement)
    lines += [f"if {name} is None:", step + _way_out(module, statement, value, name, issue)]
    yield module.edited(Splice(start, start, "".join(f"{indent}{line}\n" for line in lines)), *edits)


def _catches_the_crash(block: ast.Try) -> bool:
    return any(
        re.search("AttributeError|TypeError", ast.unparse(each.type or each)) for each in block.handlers
    )


def _step(module: Source, statement: ast.stmt) -> str:
    parent = module.parents[statement]
    outer = module.margin(parent) if isinstance(parent, ast.stmt) else ""
    return module.margin(statement).removeprefix(outer) or "    "


def _name_for(value: ast.expr, module: Source) -> str:
    called = last_name(value) if isinstance(value, ast.Call) else ""
    noun = re.sub(r"^_?(get|find|load|lookup|fetch|read|parse)_", "", called)
    wanted = "match" if called in ("match", "search", "fullmatch") else noun if noun != called else "value"
    scope = module.function_around(value) or module.tree
    taken = {node.id for node in ast.walk(scope) if isinstance(node, ast.Name)}
    taken |= {node.arg for node in ast.walk(scope) if isinstance(node, ast.arg)}
    return next(
        name for name in (wanted, "found", f"found_{wanted}", f"{wanted}_{value.lineno}") if name not in taken
    )


def _way_out(module: Source, statement: ast.stmt, value: ast.expr, name: str, issue: str) -> str:
    """What the issue asks for; else None, where the function may give that; else a clear error."""
    function, wanted = module.function_around(statement), _WANTED.search(issue)
    if function and wanted and wanted["value"]:
        return f"return {_IN_WORDS.get(wanted['value'], wanted['value'])}"
    returns = ast.unparse(function.returns) if function and function.returns else ""
    if not wanted and re.search(r"^'?(\w+\.)?Optional\[|\| None'?$|^None \|", returns):
        return "return None"
    problem = f"{name} must not be None"
    if isinstance(value, ast.Call) and re.fullmatch(r"[\w.]+", module.code(value.func)):
        problem = f"{module.code(value.func)}() returned None"
    return f"raise {(wanted and wanted['error']) or 'ValueError'}({module.literal(problem)})"
