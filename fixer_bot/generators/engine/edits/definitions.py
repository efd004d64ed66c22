"""Slips in how a function is defined."""

import ast
from collections.abc import Iterator

from fixer_bot.generators.engine.edits.kinds import kind
from fixer_bot.generators.engine.edits.site import Edit, Site
from fixer_bot.python.names import last_name
from fixer_bot.python.source import Splice, is_docstring, names_in
from fixer_bot.python.syntax import Function

_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


@kind(
    Function,
    ("@cache\ndef g(x): pass", "def g(x): pass"),
    ("@cached_property\ndef g(x): pass", "@property\ndef g(x): pass"),
)
def stale_cache(node: Function, site: Site) -> Iterator[Edit]:
    """Stop caching a result."""
    for decorator in node.decorator_list:
        name = last_name(decorator)
        if name == "cached_property":
            yield site.replace(decorator, "property", 1)
        elif "cache" in name or "memoi" in name:
            start, end = map(site.source.line_start, (decorator.lineno, (decorator.end_lineno or 0) + 1))
            yield site.splice(start, end, "", 1)


@kind(
    ast.Lambda,
    ("for x in a:\n    f(lambda y: x + y)", "for x in a:\n    f(lambda y, x=x: x + y)"),
    ("return [lambda: x for x in a]", "return [lambda x=x: x for x in a]"),
)
def late_binding(node: ast.Lambda, site: Site) -> Iterator[Edit]:
    """Bind a loop's variable when the function is made."""
    targets: list[ast.expr] = []
    for above in site.source.ancestors(node):
        if isinstance(above, ast.For):
            targets.append(above.target)
        elif isinstance(above, _Comprehension):
            targets += [loop.target for loop in above.generators]
    looped = names_in(part for target in targets for part in ast.walk(target))
    own = {part.arg for part in ast.walk(node.args) if isinstance(part, ast.arg)}
    late = sorted((looped & names_in(ast.walk(node.body))) - own)
    if late and not node.args.kwarg:
        colon = site.source.text.rindex(":", 0, site.source.start(node.body))
        defaults = ", ".join(f"{name}={name}" for name in late)
        yield site.splice(colon, colon, f", {defaults}" if own else f" {defaults}", 3)


@kind(
    Function,
    ("def g(x=[]):\n    return x", "def g(x=None):\n    if x is None:\n        x = []\n    return x"),
)
def mutable_default(node: Function, site: Site) -> Iterator[Edit]:
    """Stop calls from sharing a mutable default."""
    first = next((each for each in node.body if not is_docstring(each)), None)
    for parameter, default in zip(node.args.args[::-1], node.args.defaults[::-1], strict=False):
        if first and (
            isinstance(default, ast.List | ast.Dict | ast.Set) or last_name(default) in ("set", "dict")
        ):
            at, name = site.source.rows(first)[0], parameter.arg
            fresh = site.indented(f"if {name} is None:\n\t{name} = {site.code(default)}", like=first)
            splices = [*site.replace(default, "None").splices, Splice(at, at, fresh)]
            if parameter.annotation:
                splices += site.replace(
                    parameter.annotation, f"{site.code(parameter.annotation)} | None"
                ).splices
            yield Edit(site, tuple(splices), 2)
