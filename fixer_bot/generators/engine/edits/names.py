"""The wrong variable, attribute or function."""

import ast
import builtins
from collections.abc import Iterator

from fixer_bot.generators.engine.edits import precedence
from fixer_bot.generators.engine.edits.kinds import kind, likeness, shared
from fixer_bot.generators.engine.edits.site import Edit, Site
from fixer_bot.python.missing_imports import imports_for, standard_import
from fixer_bot.python.names import last_name
from fixer_bot.python.syntax import Function

_CONFUSED = [
    group.split()
    for group in (
        "min max",
        "any all",
        "int float round",
        "floor ceil round",
        "str repr",
        "list tuple set sorted",
        "sorted reversed",
        "zip zip_longest",
        "copy deepcopy",
        "isinstance issubclass",
        "strip lstrip rstrip",
        "lstrip removeprefix",
        "rstrip removesuffix",
        "split rsplit",
        "partition rpartition",
        "find rfind index",
        "index rindex",
        "startswith endswith",
        "lower upper casefold",
        "title capitalize",
        "isdigit isdecimal isalnum isalpha",
        "ljust rjust",
        "encode decode",
        "append extend",
        "add update",
        "remove discard",
        "get pop setdefault",
        "keys values items",
        "pop popleft",
        "append appendleft",
        "match search fullmatch",
        "start end",
        "bisect_left bisect_right",
        "union intersection difference",
        "issubset issuperset",
        "quote quote_plus",
        "unquote unquote_plus",
        "dirname basename",
        "abspath realpath normpath",
        "commonprefix commonpath",
        "exists isfile isdir",
        "weekday isoweekday",
        "now utcnow",
        "replace astimezone",
    )
]


def _confused_with(name: str) -> list[str]:
    return [other for group in _CONFUSED if name in group for other in group if other != name]


def _compatible(site: Site, node: ast.expr, name: str) -> float:
    ours, theirs = site.types(node), site.values.get(name, set())
    if not ours or not theirs or "NoneType" in ours | theirs:
        return 0.4
    if site.raises and any(f"'{each}'" in site.known.symptom.message for each in ours - theirs):
        return 1  # the exception complains of this value's type
    if ours & theirs:
        return 1
    return 0.3 if site.families(node) & site.families(name) else 0.05


@kind(
    ast.Name,
    ("return f(a, a)", "return f(a, b)"),
    ("c = lenght(a)", "c = len(a)"),
    message="name 'lenght' is not defined",
)
def variable(node: ast.Name, site: Site) -> Iterator[Edit]:
    """Use another variable."""
    name = node.id
    if name in site.variables or isinstance(node.ctx, ast.Store):
        options = _other_variables(node, site)
    elif f"'{name}'" in site.known.symptom.message:
        options = _for_undefined(name, site)
    else:
        options = _for_global(name, site)
    options.pop(name, None)
    total = 0.2 if isinstance(node.ctx, ast.Store) or name == "self" else 0.7
    yield from (site.replace(node, new, odds) for new, odds in shared(options, total))


def _other_variables(node: ast.Name, site: Site) -> dict[str, float]:
    options = {}
    for other in (*site.variables, *site.loop_variables):
        fit = _compatible(site, node, other)
        if other in site.unused:
            fit = 6 * max(fit, 0.4)
        options[other] = (0.25 + likeness(node.id, other)) * fit
    for field in (f"self.{node.id}", f"self._{node.id}"):
        if field in site.values:
            return options | {field: 1}
    return options


def _for_undefined(name: str, site: Site) -> dict[str, float]:
    known = [*site.variables, *site.source.globals, *dir(builtins)]
    options = {other: 4 * likeness(name, other) ** 2 for other in known}
    if "self" in site.variables:
        options[f"self.{name}"] = 4
    return options


def _for_global(name: str, site: Site) -> dict[str, float]:
    same_case = (other for other in site.source.globals if other[:1].isupper() == name[:1].isupper())
    options = {other: likeness(name, other) for other in same_case if likeness(name, other) > 0.3}
    return options | {other: 1 for other in site.variables if likeness(name, other) > 0.5}


@kind(ast.Attribute, ("return a.start, b.stop", "return a.stop, b.stop"))
def attribute(node: ast.Attribute, site: Site) -> Iterator[Edit]:
    """Use another attribute or method."""
    parent, owner = site.parent(node), site.source.code(node.value)
    called = isinstance(parent, ast.Call) and parent.func is node
    names = {each.attr for each in site.scope if isinstance(each, ast.Attribute)}
    seen = [site.about(name) for name in site.types(node.value)]
    if seen:
        names = {name for about in seen for name in (about.methods if called else about.fields)}
    elif owner in site.source.globals:
        names |= site.source.attributes.get(owner, set())
    is_missing = f"'{node.attr}'" in site.known.symptom.message
    options = {}
    for name in sorted(names - {node.attr}):
        closeness = likeness(node.attr, name)
        familiarity = 0.1 if f".{name}" in site.source.text else 0.02
        options[name] = (familiarity + closeness) * _compatible(site, node, f"{owner}.{name}")
        if is_missing:
            options[name] += 4 * closeness**2
    end = site.source.end(node)
    yield from (site.splice(end - len(node.attr), end, new, odds) for new, odds in shared(options, 0.7))
    if {node.attr, node.attr.lstrip("_")} & set(site.variables) and site.is_value(node):
        yield site.replace(node, node.attr.lstrip("_"), 0.5)


@kind(
    ast.Call,
    ("return min(a)", "return max(a)"),
    ("return a.lstrip()", "return a.strip()"),
    ("return a.as_text()", "return str(a)"),
)
def function(node: ast.Call, site: Site) -> Iterator[Edit]:
    """Call a related function."""
    name, end = last_name(node), site.source.end(node.func)
    yield from (site.splice(end - len(name), end, other, 0.4) for other in _confused_with(name))
    match node:
        case ast.Call(ast.Attribute(owner, "split"), [ast.Constant("\n")]):
            yield site.replace(node, f"{site.code(owner, precedence.ATOM)}.splitlines()", 0.4)
        case ast.Call(ast.Attribute(owner, "append"), [item]):
            yield site.replace(node, f"{site.code(owner, precedence.ATOM)}.insert(0, {site.code(item)})", 0.1)
        case ast.Call(ast.Attribute(owner, "insert"), [_, item]):
            yield site.replace(node, f"{site.code(owner, precedence.ATOM)}.append({site.code(item)})", 0.2)
        case ast.Call(ast.Attribute(owner), [], []) if site.is_value(node):
            yield site.replace(node, f"str({site.code(owner)})", 0.15 * site.fits(node, "text"))
    if (owner_class := site.source.class_around(node)) and site.code(node.func) == owner_class.name:
        yield site.replace(node.func, "cls" if "cls" in site.variables else "type(self)", 0.6)


@kind(ast.Constant, ("return f(a, 10)", "return f(a, b)"))
def constant_for_variable(node: ast.Constant, site: Site) -> Iterator[Edit]:
    """Use a variable in place of a constant."""
    parent = site.parent(node)
    if isinstance(parent, ast.Compare) and node.value is None:
        return
    options = {}
    for name in (*site.variables, *site.own_fields):
        options[name] = _compatible(site, node, name) * (4 if name in site.unused else 0.15)
        if isinstance(parent, ast.keyword) and parent.arg == name.rpartition(".")[2].lstrip("_"):
            options[name] += 3
    for new, odds in shared(options, 1.5 if site.unused else 0.3, most=6):
        yield site.replace(node, new, odds)


@kind(ast.Name | ast.Attribute, ("return a.value", "return a"), ("return a.size", "return a.size()"))
def attribute_access(node: ast.Name | ast.Attribute, site: Site) -> Iterator[Edit]:
    """Add or drop an attribute access or a call."""
    parent, code = site.parent(node), site.source.code(node)
    if not isinstance(node.ctx, ast.Load):
        return
    if isinstance(parent, ast.Call) and parent.func is node:
        if not parent.args and not parent.keywords and "not callable" in site.known.symptom.message:
            yield site.replace(parent, code)
        return
    if isinstance(node, ast.Attribute):
        yield site.replace(node, site.source.code(node.value), 0.05)
        yield site.replace(node, f"{code}()", 0.5 if node.attr in site.known.functions else 0.02)
        if node.attr == "seconds":
            yield site.replace(node, f"{site.code(node.value, precedence.ATOM)}.total_seconds()")
    used = {each.attr for each in site.scope if isinstance(each, ast.Attribute)}
    seen = (site.about(name) for name in sorted(site.types(node)))
    fields = {name: 1 if name in used else 0.3 for about in seen for name in about.fields}
    if code != "self" or not isinstance(parent, ast.Attribute):
        yield from (site.replace(node, f"{code}.{new}", odds) for new, odds in shared(fields, 0.2))


@kind(ast.Subscript, ("return a[1][0]", "return a[1]"))
def drop_subscript(node: ast.Subscript, site: Site) -> Iterator[Edit]:
    """Take a value whole instead of a part of it."""
    if isinstance(node.ctx, ast.Load) and not isinstance(node.slice, ast.Slice):
        is_blamed = "subscriptable" in site.known.symptom.message
        yield site.replace(node, site.source.code(node.value), 1 if is_blamed else 0.08)


@kind(
    ast.Subscript | ast.Attribute | ast.Call,
    ("return a[b]", "return a.get(b)"),
    ("return a.name", 'return getattr(a, "name", None)'),
    ("del a[b]", "a.pop(b, None)"),
    ("a[b].append(c)", "a.setdefault(b, []).append(c)"),
    raised="KeyError",
    message="has no attribute 'name'",
)
def lookup(node: ast.expr, site: Site) -> Iterator[Edit]:
    """Allow for a missing key or attribute."""
    symptom, empty = site.known.symptom, site.source.literal("")
    match node:
        case ast.Subscript(owner, key) if symptom.raised == "KeyError" and not isinstance(key, ast.Slice):
            mapping, name = site.code(owner, precedence.ATOM), site.code(key)
            if isinstance(node.ctx, ast.Del):
                yield site.replace(site.statement, f"{mapping}.pop({name}, None)")
            elif isinstance(node.ctx, ast.Load):
                yield site.replace(node, f"{mapping}.get({name})", 0.8)
                for default in ("0", empty, "[]", "{}", name):
                    yield site.replace(node, f"{mapping}.get({name}, {default})", 0.15)
                if isinstance(site.parent(node), ast.Attribute):
                    for default in ("[]", "{}", "set()"):
                        yield site.replace(node, f"{mapping}.setdefault({name}, {default})", 0.6)
        case ast.Attribute(owner, name, ast.Load()) if f"'{name}'" in symptom.message:
            for default, odds in (("None", 0.4), (empty, 0.1), ("False", 0.05), (site.code(owner), 0.1)):
                found = f"getattr({site.code(owner)}, {site.source.literal(name)}, {default})"
                yield site.replace(node, found, odds)
        case ast.Call(ast.Attribute(owner, "get"), [key, *_]) if symptom.wanted_error:
            yield site.replace(node, f"{site.code(owner, precedence.ATOM)}[{site.code(key)}]", 0.4)


@kind(ast.Name, ("return math.pi", "import math\nreturn math.pi"), message="name 'math' is not defined")
def missing_import(node: ast.Name, site: Site) -> Iterator[Edit]:
    """Add a missing import."""
    name = node.id
    if f"name '{name}' is not defined" not in site.known.symptom.message:
        return
    parent, tree = site.parent(node), site.known.tree
    attributes = [parent.attr] if isinstance(parent, ast.Attribute) else []
    is_called = isinstance(parent, ast.Call) and parent.func is node
    found = [standard_import(name, attributes, is_called=is_called)]
    if tree:
        found = [*imports_for(name, tree, near=site.source.path, attributes=attributes, is_called=is_called)]
    for rank, needed in enumerate(filter(None, found), start=1):
        yield Edit(site, (site.source.importing(needed.statement),), 2 / rank)


# Names that Python 3 no longer looks up, and operators that give the same result from either side.
_SPECIAL_NAMES = {
    "__nonzero__": "__bool__",
    "__div__": "__truediv__",
    "__rdiv__": "__rtruediv__",
    "__idiv__": "__itruediv__",
    "__unicode__": "__str__",
    "next": "__next__",
    "__add__": "__radd__",
    "__mul__": "__rmul__",
}


@kind(Function, ("def __nonzero__(self): pass", "def __nonzero__(self): pass\n\n__bool__ = __nonzero__"))
def special_method(node: Function, site: Site) -> Iterator[Edit]:
    """Offer a method under the special name that Python looks for."""
    name = _SPECIAL_NAMES.get(node.name)
    if name and name not in site.source.text:
        yield site.insert_after(f"\n{name} = {node.name}", 2)
