"""A case that the code forgot: leave early, skip a statement, or put a value right first."""

import ast
import re
from collections.abc import Iterator

from fixer_bot.generators.engine.edits import precedence
from fixer_bot.generators.engine.edits.calls import conversions, with_import
from fixer_bot.generators.engine.edits.kinds import kind, shared
from fixer_bot.generators.engine.edits.site import UNLESS, WHEN, Edit, Site
from fixer_bot.python.names import last_name
from fixer_bot.python.source import own_nodes, parameters
from fixer_bot.python.syntax import Function

_PLAIN_RESULTS = ("None", "0", "0.0", "1", "-1", "True", "False", "''", "b''", "[]", "()", "{}", "set()")


def _results(site: Site, function: Function) -> dict[str, float]:
    """What an early `return` may give."""
    returned = [node.value for node in site.scope if isinstance(node, ast.Return) and node.value]
    if not returned or any(isinstance(node, ast.Yield | ast.YieldFrom) for node in site.scope):
        return {"": 1}
    options = {"None": 0.4, "False": 0.05, "0": 0.05, "[]": 0.05, site.source.literal(""): 0.05}
    if function.returns and not re.search(r"None|Optional|Any", ast.unparse(function.returns)):
        options["None"] = 0.05
    given = set(site.known.trace.returns.get(function.name, ())) - {"NoneType"}
    for name in (name for name in parameters(function)[:3] if name != "cls"):
        options[name] = 0.02 if given and given.isdisjoint(site.values.get(name, given)) else 0.15
    for value in returned:
        if isinstance(value, ast.Constant | ast.Name) or ast.unparse(value) in _PLAIN_RESULTS:
            options[site.code(value)] = 0.5
    for _, wanted in site.known.symptom.outputs:
        if (plain := wanted.replace('"', "'")) in _PLAIN_RESULTS:
            options[site.source.literal("") if plain == "''" else plain] = 0.7
    if function.name.startswith("__") and len(parameters(function)) == 2:
        options["NotImplemented"] = 0.6
    return options


def is_in_loop(site: Site) -> bool:
    for node in site.source.ancestors(site.statement):
        if isinstance(node, ast.For | ast.While | Function):
            return not isinstance(node, Function)
    return False


@kind(
    ast.stmt,
    ("return a[0]", "if not a:\n    return None\nreturn a[0]"),
    ("for x in a:\n    f(x)", "for x in a:\n    if x is None:\n        continue\n    f(x)"),
)
def early_exit(node: ast.stmt, site: Site) -> Iterator[Edit]:
    """Leave early in a case that the code can't handle."""
    if not site.stands_alone or not site.function or isinstance(node, Function | ast.ClassDef):
        return
    for result, odds in shared(_results(site, site.function), 0.7, most=8):
        yield site.insert_before(f"if {WHEN}:\n\treturn {result}".rstrip(), odds)
    if is_in_loop(site):
        yield site.insert_before(f"if {WHEN}:\n\tcontinue", 0.6)
        yield site.insert_before(f"if {WHEN}:\n\tbreak", 0.25)


@kind(ast.stmt, ("a.close()", "if a is not None:\n    a.close()"))
def skip_statement(node: ast.stmt, site: Site) -> Iterator[Edit]:
    """Run a statement only where it applies."""
    is_short = (node.end_lineno or 0) - node.lineno < 8
    if site.stands_alone and is_short and not isinstance(node, ast.If | ast.Pass | Function):
        yield site.enclose(f"if {UNLESS}:", odds=0.1 if isinstance(node, ast.Return) else 0.45)


@kind(
    ast.stmt,
    ("return len(a)", "if a is None:\n    a = []\nreturn len(a)"),
    ("return a[b]", "if b < 0:\n    b += len(a)\nreturn a[b]"),
    ("return f(a)", "if isinstance(a, str):\n    a = [a]\nreturn f(a)"),
    ("return f(a, a)", "a = list(a)\nreturn f(a, a)"),
)
def normalise(node: ast.stmt, site: Site) -> Iterator[Edit]:
    """Put a variable right before it is used."""
    # A value whose type is about to be checked can't be taken for granted yet.
    if not site.stands_alone or any(last_name(each) == "isinstance" for each in own_nodes(node)):
        return
    used = (each.id for each in own_nodes(node) if isinstance(each, ast.Name) and site.is_value(each))
    for name in (name for name in dict.fromkeys(used) if name in site.variables):
        for template, odds in conversions(site, name).items():
            yield with_import(site.insert_before(f"{name} = {template.format(name)}", odds), template)
        repairs = []
        if site.fits(name, "none"):
            defaults = ["[]", "{}", "0", site.source.literal("")]
            defaults += [field for field in site.own_fields if field.endswith(name)]
            repairs += [(f"{name} is None", f"= {default}", 0.25) for default in defaults]
        if site.fits(name, "number"):
            sized = [each for each in site.variables if site.fits(each, "sequence", "text", "object")]
            repairs += [(f"{name} < 0", f"+= len({each})", 0.15) for each in sized[:4]]
        if site.fits(name, "text"):
            repairs.append((f"isinstance({name}, str)", f"= [{name}]", 0.2))
            repairs.append((f"isinstance({name}, str)", f"= {name}.encode()", 0.15))
        if site.fits(name, "bytes"):
            repairs.append((f"isinstance({name}, bytes)", f"= {name}.decode()", 0.5))
        yield from (site.insert_before(f"if {test}:\n\t{name} {act}", odds) for test, act, odds in repairs)


@kind(ast.Assign, ("c = a.size", "c = a.size if a is not None else None"))
def conditional_value(node: ast.Assign, site: Site) -> Iterator[Edit]:
    """Compute a value only where that is possible."""
    value = node.value
    if site.function and site.known.trace.raised and not site.raises:
        return
    if node.lineno == node.end_lineno and not isinstance(value, ast.Constant | ast.Name | ast.IfExp):
        for default, odds in (("None", 0.3), ("0", 0.1), (site.source.literal(""), 0.1), ("[]", 0.05)):
            yield site.replace(value, f"{site.code(value, precedence.OR)} if {UNLESS} else {default}", odds)


@kind(
    ast.Assign | ast.Return,
    ("c = a.decode()", "c = a.decode() if a is not None else a"),
    ("return f(a)", "return f(a) if a is not None else a"),
)
def conditional_conversion(node: ast.Assign | ast.Return, site: Site) -> Iterator[Edit]:
    """Convert a value only where it needs it."""
    call = node.value
    is_in_the_way = site.raises or not site.known.trace.raised
    if not (isinstance(call, ast.Call) and node.lineno == node.end_lineno and is_in_the_way):
        return
    receiver = [call.func.value] if isinstance(call.func, ast.Attribute) else []
    for value in (*receiver, *call.args[:1]):
        if isinstance(value, ast.Name) and value.id in site.variables and value.id not in ("self", "cls"):
            yield site.replace(call, f"{site.code(call)} if {UNLESS} else {value.id}", 0.15)
