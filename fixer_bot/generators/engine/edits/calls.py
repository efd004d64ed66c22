"""Wrong or forgotten arguments, conversions and copies."""

import ast
import itertools
import re
from collections import defaultdict
from collections.abc import Iterator

from fixer_bot.generators.engine.edits import precedence
from fixer_bot.generators.engine.edits.kinds import kind, likeness, shared
from fixer_bot.generators.engine.edits.siblings import works_here
from fixer_bot.generators.engine.edits.site import Edit, Site
from fixer_bot.python.names import last_name
from fixer_bot.python.source import Placed, constant_options, names_in, parameters
from fixer_bot.python.syntax import Function

_OPTIONAL_ARGUMENTS = {
    "split rsplit replace": ("1",),
    "splitlines": ("True",),
    "sorted sort": (
        "reverse=True",
        "key=len",
        "key=str",
        "key=str.lower",
        "key=int",
        "key=lambda item: item[0]",
    ),
    "min max": ("default=None", "default=0", "key=len", "key=abs"),
    "enumerate": ("1",),
    "next pop getattr": ("None",),
    "lru_cache": ("typed=True",),
    "pop": ("0",),
    "popitem move_to_end": ("last=False",),
    "get": ("0", '""', "[]", "{}", "True"),
    "round": ("1", "2"),
    "quantize to_integral to_integral_value": (
        "rounding=decimal.ROUND_DOWN",
        "rounding=decimal.ROUND_HALF_UP",
    ),
    "int": ("16", "0"),
    "open": ('encoding="utf-8"', 'newline=""'),
    "encode decode": ('"utf-8"',),
    "makedirs mkdir": ("exist_ok=True", "parents=True"),
    "dumps": ("ensure_ascii=False", "sort_keys=True"),
    "quote": ('safe=""',),
    "parse_qs parse_qsl": ("keep_blank_values=True",),
    "urlencode": ("doseq=True",),
}
_CONVERSIONS: dict[str, dict[str, float]] = {
    "number": {
        "abs({})": 0.2,
        "int({})": 0.15,
        "round({})": 0.1,
        "max({}, 0)": 0.1,
        "float({})": 0.08,
        "str({})": 0.08,
        "max({}, 1)": 0.04,
        "math.ceil({})": 0.04,
        "math.floor({})": 0.04,
    },
    "text": {
        "{}.lower()": 0.2,
        "{}.strip()": 0.2,
        "{}.upper()": 0.08,
        "{}.rstrip()": 0.06,
        "{}.lstrip()": 0.05,
        "int({})": 0.1,
        "float({})": 0.05,
        "re.escape({})": 0.1,
        "{}.encode()": 0.06,
        "[{}]": 0.06,
        "len({})": 0.02,
        "repr({})": 0.02,
    },
    "bytes": {"{}.decode()": 0.3, "{}.strip()": 0.1, "{}.lower()": 0.1},
    "sequence": {
        "list({})": 0.25,
        "tuple({})": 0.1,
        "sorted({})": 0.08,
        "reversed({})": 0.06,
        "copy.deepcopy({})": 0.05,
        "set({})": 0.03,
        "len({})": 0.04,
        "{}[0]": 0.04,
        "({},)": 0.03,
    },
    "mapping": {
        "{}.copy()": 0.25,
        "dict({})": 0.15,
        "{}.items()": 0.2,
        "{}.values()": 0.15,
        "list({})": 0.1,
        "copy.deepcopy({})": 0.08,
    },
    "set": {"set({})": 0.2, "sorted({})": 0.2, "list({})": 0.1},
    "iterator": {"list({})": 0.5, "tuple({})": 0.1, "next({})": 0.05},
    "object": {"str({})": 0.15, "copy.copy({})": 0.1, "list({})": 0.06, "bool({})": 0.03, "type({})": 0.03},
    "bool": {"int({})": 0.05, "str({})": 0.05},
}
_BY_NAME = ("get", "pop", "setdefault", "getattr", "hasattr", "setattr")
# What an exception says, and the call that would have spared it.
_REMEDIES = {
    "'int' object is not iterable": "range({})",
    "not an iterator": "iter({})",
    "__next__": "iter({})",
    "unpack": "enumerate({})",
}
_WITH_MODULE = re.compile(r"\b(math|re|copy|decimal)\.")


def _definitions(node: ast.Call, site: Site) -> list[Function]:
    """What the call may be calling, judged by name alone."""
    name = last_name(node)
    if site.code(node.func) in ("cls", "type(self)", "self.__class__"):
        name = getattr(site.source.class_around(node), "name", "")
    return site.known.functions.get(name, [])[:6]


def _open_parameters(node: ast.Call, site: Site) -> list[str]:
    """The parameters that the call gives no value."""
    found: list[str] = []
    for definition in _definitions(node, site):
        found += [name for name in parameters(definition) if name not in ("self", "cls")][len(node.args) :]
    return [name for name in dict.fromkeys(found) if name not in [each.arg for each in node.keywords]]


@kind(ast.Call, ("return f(a, b)", "return f(b, a)"), ("return a.merge(b)", "return b.merge(a)"))
def swap_arguments(node: ast.Call, site: Site) -> Iterator[Edit]:
    """Swap two arguments."""
    arguments = [*node.args, *(each.value for each in node.keywords)][:6]
    # The order of `get("name", default)` and its like is second nature.
    is_by_name = last_name(node) in _BY_NAME and any(site.families(each) == {"text"} for each in node.args)
    for (at, one), (to, other) in itertools.combinations(enumerate(arguments), 2):
        odds = 0.4 if to == at + 1 else 0.15
        yield site.swap(one, other, odds / 10 if is_by_name else odds)
    if isinstance(node.func, ast.Attribute) and len(node.args) == 1:
        yield site.swap(node.func.value, node.args[0], 0.1)


@kind(ast.Call, ("return f(a, b, c=1)", "return f(a, b)"), ("return a.split(b)", "return a.split()"))
def drop_argument(node: ast.Call, site: Site) -> Iterator[Edit]:
    """Drop an argument."""
    arguments: list[Placed] = [*node.args, *node.keywords]
    arguments.sort(key=site.source.start)
    for argument in arguments[max(0, len(node.args) - 1) :]:
        yield site.remove(argument, arguments, 0.12)
    if "argument" in site.known.symptom.message:
        yield from (site.remove(argument, arguments, 0.3) for argument in node.args)


@kind(
    ast.Call,
    ("def g(x, b=0): pass\nreturn g(a)", "def g(x, b=0): pass\nreturn g(a, b=b)"),
    ("return f(a)", "return f(a, c)"),
)
def forward_argument(node: ast.Call, site: Site) -> Iterator[Edit]:
    """Pass on a value that the call leaves out."""
    wanted = _open_parameters(node, site)
    for parameter in wanted:
        for value, odds in shared(_values_for(parameter, site), 1.5, most=6):
            yield site.add_argument(node, f"{parameter}={value}", odds)
    given = site.source.code(node)
    definitions = _definitions(node, site)
    takes_any = not definitions or any(definition.args.kwarg for definition in definitions)
    for name in site.variables:
        if name in ("self", "cls") or name in given[len(last_name(node)) :]:
            continue
        odds = 0.6 if name in site.unused else 0.015
        if takes_any:
            yield site.add_argument(node, f"{name}={name}", odds)
        if not node.keywords and (takes_any or not wanted):
            yield site.add_argument(node, name, odds)
    if site.function:
        for stars, rest in (("*", site.function.args.vararg), ("**", site.function.args.kwarg)):
            if rest and stars + rest.arg not in given:
                yield site.add_argument(node, stars + rest.arg, 1.5 if rest.arg in site.unused else 0.3)


def _values_for(parameter: str, site: Site) -> dict[str, float]:
    """Likeliest is a value with the parameter's name that nothing else uses."""
    nearby = names_in(ast.walk(site.statement))
    at_hand = 0.16 if parameter in site.known.symptom.names else 0.04
    options = {}
    for value in (*site.variables, *site.own_fields):
        by_name = likeness(parameter, value.rpartition(".")[2].lstrip("_")) ** 2
        if value in site.unused:
            by_name *= 2
        if value not in ("self", "cls"):
            options[value] = by_name + (at_hand if value in nearby else 0.3 * at_hand)
    return options


@kind(
    ast.Call, ('return a.split("=")', 'return a.split("=", 1)'), ("f(a, c=1)\nf(b)", "f(a, c=1)\nf(b, c=1)")
)
def add_argument(node: ast.Call, site: Site) -> Iterator[Edit]:
    """Add an argument."""
    name = last_name(node)
    for functions, arguments in _OPTIONAL_ARGUMENTS.items():
        if name in functions.split():
            yield from (with_import(site.add_argument(node, each, 0.3), each) for each in arguments)
    left_out = _open_parameters(node, site)
    for definition in _definitions(node, site):
        for option, default in constant_options(definition).items():
            value = default.value
            if option in left_out and (value is None or isinstance(value, bool)):
                yield site.add_argument(node, f"{option}={not value}", 0.05 if value is None else 0.25)
    for argument, odds in shared(_given_elsewhere(node, site), 0.6, most=6):
        yield site.add_argument(node, argument, odds)


def _given_elsewhere(node: ast.Call, site: Site) -> dict[str, float]:
    """The further arguments that the file's other calls of the same function have."""
    given = {keyword.arg for keyword in node.keywords}
    found: dict[str, float] = defaultdict(float)
    for call in site.source.calls.get(last_name(node), ()):
        for keyword in call.keywords:
            if keyword.arg not in given and works_here(keyword, site):
                found[site.source.code(keyword)] += 1
        if len(call.args) == len(node.args) + 1 and not node.keywords and works_here(call.args[-1], site):
            found[site.code(call.args[-1])] = 0.5
    return found


@kind(ast.Call, ("return f(a)", "return f(*a)"), ("return f(*a)", "return f(a)"))
def unpacking(node: ast.Call, site: Site) -> Iterator[Edit]:
    """Unpack an argument, or stop unpacking it."""
    for argument in node.args:
        start = site.source.start(argument)
        if isinstance(argument, ast.Starred):
            yield site.splice(start, start + 1, "", 0.15)
        else:
            yield site.splice(start, start, "*", 0.08 * site.fits(argument, "sequence"))
            yield site.splice(start, start, "**", 0.08 * site.fits(argument, "mapping"))


@kind(ast.Call, ("def g(size=0): pass\ng(sise=1)", "def g(size=0): pass\ng(size=1)"))
def keyword(node: ast.Call, site: Site) -> Iterator[Edit]:
    """Give an argument to another parameter."""
    left_out = _open_parameters(node, site)
    for given in node.keywords:
        if given.arg is None:
            continue
        start = site.source.start(given)
        options = {name: 0.1 + likeness(given.arg, name) for name in left_out}
        is_blamed = given.arg in site.known.symptom.message
        for name, odds in shared(options, 1 if is_blamed else 0.1):
            yield site.splice(start, start + len(given.arg), name, odds)
    if node.args and (name := last_name(node.args[-1])) in left_out:
        start = site.source.start(node.args[-1])
        yield site.splice(start, start, f"{name}=", 1.5)


def conversions(site: Site, value: ast.expr | str) -> dict[str, float]:
    """Templates that convert or copy a value, going by the types that it had."""
    seen = site.families(value)
    families = sorted(seen & _CONVERSIONS.keys()) if seen else list(_CONVERSIONS)
    trust = 1 if seen else 0.3
    found: dict[str, float] = {}
    for family in families:
        for template, odds in _CONVERSIONS[family].items():
            found[template] = max(found.get(template, 0), odds * trust)
    if site.raises:  # the exception may name the type that is needed
        named = re.findall(
            r"\b(str|int|float|list|tuple|dict|set)(?:ing|eger)?s?\b", site.known.symptom.message
        )
        found |= {f"{name}({{}})": 0.4 for name in named}
        found |= {template: 0.4 for said, template in _REMEDIES.items() if said in site.known.symptom.message}
    if not isinstance(value, str) and isinstance(site.parent(value), ast.Return):
        found |= {f"{name}({{}})": 0.5 for name in site.known.symptom.wanted_types}
    if "re" not in site.source.globals:
        found.pop("re.escape({})", None)
    return found


def with_import(edit: Edit, template: str) -> Edit:
    module = _WITH_MODULE.search(template)
    return edit.needing(module[1]) if module else edit


def _convertible(node: ast.expr, site: Site) -> bool:
    is_written_out = isinstance(node, ast.Constant | ast.Compare | ast.List | ast.Tuple | ast.Dict | ast.Set)
    return site.is_value(node) and not is_written_out and not isinstance(site.parent(node), ast.UnaryOp)


@kind(
    ast.expr,
    ("return a + b", "return int(a + b)"),
    ("return a == b", "return a.lower() == b.lower()"),
    ("return a", "import copy\nreturn copy.deepcopy(a)"),
)
def conversion(node: ast.expr, site: Site) -> Iterator[Edit]:
    """Convert, normalise or copy a value."""

    def converted(value: ast.expr, template: str, odds: float) -> Edit:
        code = site.code(value, precedence.ATOM if template[0] == "{" else precedence.CHOICE)
        return with_import(site.replace(value, template.format(code), odds), template)

    if _convertible(node, site):
        is_indexed = isinstance(parent := site.parent(node), ast.Subscript) and parent.value is node
        for template, odds in conversions(site, node).items():
            yield converted(node, template, odds / 5 if is_indexed else odds)
    # What one side of a comparison or one argument needs, the others often need too.
    together = [each for each in _side_by_side(node) if _convertible(each, site)]
    if len(together) < 2:
        return
    for template, odds in conversions(site, together[0]).items():
        if not _WITH_MODULE.match(template):
            splices = tuple(converted(each, template, 1).splices[0] for each in together)
            yield Edit(site, splices, odds if isinstance(node, ast.Compare) else odds / 2)


def _side_by_side(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.Call):
        return [*node.args, *(each.value for each in node.keywords)]
    return [node.left, *node.comparators] if isinstance(node, ast.Compare) else []


@kind(ast.expr, ("b = self.clean(b)\nreturn a", "b = self.clean(b)\nreturn self.clean(a)"))
def wrap_in_call(node: ast.expr, site: Site) -> Iterator[Edit]:
    """Pass a value through a function that nearby code uses."""
    if not _convertible(node, site) or site.is_tested(node) or isinstance(site.parent(node), ast.Attribute):
        return
    for wrapper, odds in shared(site.wrappers, 0.3, most=10):
        yield site.replace(node, f"{wrapper}({site.code(node)})", odds)
    methods: dict[str, float] = {}
    for type_name in sorted(site.types(node)):
        for name in site.about(type_name).methods:
            if any(map(_needs_only_self, site.known.functions.get(name, ()))):
                methods[name] = 1 if name in site.source.calls else 0.3
    for method, odds in shared(methods, 0.2, most=8):
        yield site.replace(node, f"{site.code(node, precedence.ATOM)}.{method}()", odds)


def _needs_only_self(method: Function) -> bool:
    return len(method.args.args) - len(method.args.defaults) == 1


@kind(ast.Call, ("return int(a)", "return a"), ("return a.strip()", "return a"))
def unwrap(node: ast.Call, site: Site) -> Iterator[Edit]:
    """Drop a conversion."""
    if isinstance(site.parent(node), ast.Expr):
        return
    if node.args and not isinstance(node.args[0], ast.Starred | ast.Constant):
        yield site.replace(node, site.source.code(node.args[0]), 0.12 if len(node.args) == 1 else 0.04)
    if isinstance(node.func, ast.Attribute) and site.is_value(node.func.value):
        yield site.replace(node, site.source.code(node.func.value), 0.1)


@kind(ast.Name | ast.Attribute | ast.Call | ast.Subscript, ("return len(a)", "return len(a or [])"))
def fallback(node: ast.expr, site: Site) -> Iterator[Edit]:
    """Fall back on a default where a value is None."""
    if site.is_value(node) and not site.is_tested(node):
        odds = 0.2 * site.fits(node, "none") ** 3
        for default in (site.source.literal(""), "0", "[]", "{}"):
            yield site.replace(node, f"{site.code(node)} or {default}", odds)
