"""Moves a hard-coded credential to an environment variable."""

import ast
import re
from collections.abc import Sequence

from fixer_bot import text
from fixer_bot.python.modules import last_part
from fixer_bot.python.roles import roles_of
from fixer_bot.python.source import Source, Splice
from fixer_bot.repo.tree import Tree
from fixer_bot.reviewers.secrets.scanning import Found
from fixer_bot.secrets.detection import Credential
from fixer_bot.secrets.values import role_of, words

_VARIABLE = r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+"
_ASKED_FOR = re.compile(
    rf"(?:(?i:env(?:ironment)?(?:[ -]var(?:iable)?)?)(?:,? (?:called|named|such as|like|e\.g\.))?"
    r"[\s:,(\[`'\"]+|\$\{?)"
    rf"({_VARIABLE})\b|\b({_VARIABLE})[`'\"]? (?i:env)"
)
_REQUIRED = re.compile(
    r"(?i)\b(fail|raise|error|refuse|crash)\w*\b[^.]{0,80}\b(unset|missing|(not|n't) set)|KeyError"
)
_VERIFYING = re.compile(r"[=!]=|compare|hmac|jwt|\bsign|verify|check_?password")
_SIGNING = re.compile(
    r"^(\w+_)?(?<!AWS_)(?<!STRIPE_)SECRET_KEY$|^SECRET$|SIGNING|JWT|HMAC|SESSION|ENCRYPT|WEBHOOK_SECRET"
)


def moved_to_environment(tree: Tree, secrets: Sequence[Found], issue: str) -> tuple[Tree, list[str]]:
    """The tree without those that stand in Python strings, and the variables that now hold them."""
    asked = list(dict.fromkeys("".join(pair) for pair in _ASKED_FOR.findall(issue)))
    asked = asked or [name for name in re.findall(rf"\bfrom `?({_VARIABLE})\b", issue) if role_of(name)]
    only_one = len({found.mark for found in secrets}) == 1
    variables: dict[str, str] = {}
    files = {}
    for path in dict.fromkeys(found.path for found in secrets if found.path.endswith(".py")):
        module, edits = Source.read(path, tree.text(path)), {}
        for found in (each for each in secrets if each.path == path):
            for literal in _literals_holding(module, found):
                target, existing = _replaced(module, literal)
                if found.mark not in variables:
                    own = existing or _own_name(module, literal, found.credential)
                    variables[found.mark] = _unique(_chosen(own, asked, only_one), variables)
                name = variables[found.mark]
                strict = _REQUIRED.search(issue) is not None or _must_be_set(module, target, name, tree)
                edits[target] = _reading(module, target, literal, found, name, strict)
        if edits:
            edited = module.edited(*edits.values()).with_import("os")
            files[path] = text.encode_like(edited.text, tree.read(path))
    return tree.edited(files), list(variables.values())


def _literals_holding(module: Source, found: Found) -> list[ast.expr]:
    """The string where it was found, and any other copy in the file."""
    holding: list[ast.expr] = []
    for node in ast.walk(module.tree):
        is_string = isinstance(node, ast.JoinedStr) or _content(node) is not None
        if is_string and isinstance(node, ast.expr) and set(module.ancestors(node)).isdisjoint(holding):
            start, end = module.start(node), module.end(node)
            here = start <= found.credential.start and found.credential.end <= end
            is_copy = len(found.mark) >= 12 and found.mark in module.code(node)
            # In an f-string that runs over several literals, some may take no field.
            is_split = isinstance(node, ast.JoinedStr) and re.search(r"['\"]\s+['\"]", module.code(node))
            is_value = not isinstance(module.parents[node], ast.Expr | ast.JoinedStr)
            if (here or is_copy) and is_value and not is_split:
                holding.append(node)
    return holding


def _content(node: ast.AST) -> str | None:
    """The text of a literal, or of literals added together."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        left, right = _content(node.left), _content(node.right)
        return None if left is None or right is None else left + right
    value = node.value if isinstance(node, ast.Constant) else None
    return value.decode("latin-1") if isinstance(value, bytes) else value if isinstance(value, str) else None


def _replaced(module: Source, literal: ast.expr) -> tuple[ast.expr, str]:
    """What to replace. For the fallback of a variable that is already read, that is the whole reading."""
    parent = module.parents[literal]
    parent = module.parents[parent] if isinstance(parent, ast.keyword) else parent
    if isinstance(parent, ast.Call | ast.BoolOp):
        reading = r"(?:os\.)?(?:getenv|environ\.get)\('(\w+)'(?:\) or |, (?:default=)?)"
        if found := re.fullmatch(rf"{reading}{re.escape(ast.unparse(literal))}\)?", ast.unparse(parent)):
            return parent, found[1]
    return literal, ""


def _own_name(module: Source, literal: ast.expr, credential: Credential) -> str:
    parent, name = module.parents[literal], credential.name.rpartition(".")[2]
    is_whole = _content(literal) == credential.value or credential.rule != "secrets/hard-coded"
    if isinstance(parent, ast.Assign | ast.AnnAssign) and is_whole:
        target = parent.targets[0] if isinstance(parent, ast.Assign) else parent.target
        name = re.findall(r"\w+", module.code(target))[-1]
    elif isinstance(parent, ast.keyword) and is_whole:
        name = parent.arg or name
    if not name:
        name = "api token" if "header" in credential.kind or "random" in credential.kind else credential.kind
    name = re.sub(r"\W+", "_", re.sub(r"(?<=[a-z])(?=[A-Z][a-z]{3}|Key)", "_", name.replace("Hub", "hub")))
    name = name.strip("_").upper()
    # The shell owns PWD, and these others say nothing of whose they are.
    return f"{last_part(module.path).upper()}_{name}" if name in ("PWD", "KEY", "URL") else name


def _chosen(own: str, asked: list[str], only_one: bool) -> str:
    """The variable that the issue names for this credential, else its own name."""
    others = [name for name in asked if name != own]
    if only_one and len(others) == 1:
        return others[0]
    alike = [name for name in asked if set(words(own)) <= set(words(name))]
    return alike[0] if len(alike) == 1 else own


def _unique(name: str, taken: dict[str, str]) -> str:
    names = (name, *(f"{name}_{number}" for number in range(2, len(taken) + 3)))
    return next(each for each in names if each not in taken.values())


def _must_be_set(module: Source, target: ast.expr, variable: str, tree: Tree) -> bool:
    """Imports and tests shouldn't need a credential, unless an empty one would let anybody in."""
    line = module.lines[target.lineno - 1]
    if _SIGNING.search(variable) or _VERIFYING.search(line):
        return True
    for holder in re.findall(r"(\w+)['\"\]]*\s*[:=]", line[: target.col_offset]):
        users = [path for path in tree.grep([holder], "*.py") if not roles_of(tree).is_test(path)]
        for _, data in tree.read_many(users):
            if any(map(_VERIFYING.search, re.findall(rf"(?m)^.*\b{holder}\b.*", text.decode(data)))):
                return True
    function = module.function_around(target)
    is_read_on_use = function is not None and target.lineno >= function.body[0].lineno
    return is_read_on_use and not any(
        map(roles_of(tree).is_test, tree.grep([last_part(module.path)], "*.py"))
    )


def _reading(
    module: Source, target: ast.expr, literal: ast.expr, found: Found, name: str, strict: bool
) -> Splice:
    def variable(quote: str) -> str:
        key = f"{quote}{name}{quote}"
        return f"os.environ[{key}]" if strict else f"os.environ.get({key}, {quote}{quote})"

    value, code, content = found.credential.value, module.code(literal), _content(literal)
    is_whole_url = found.credential.rule == "secrets/url-password" and role_of(name) is None
    is_whole = content == value or is_whole_url or found.credential.rule == "secrets/private-key"
    if content is None:
        return module.replace(
            literal, code.replace(value, "{" + variable("'" if code[-1] == '"' else '"') + "}")
        )
    reading = variable(module.literal("")[0])
    if not is_whole and target is literal and value in content:
        before, _, after = content.partition(value)
        parts = [*filter(None, (before and module.literal(before), reading, after and module.literal(after)))]
        binds_tighter = isinstance(module.parents[literal], ast.Attribute | ast.BinOp | ast.Subscript)
        reading = f"({' + '.join(parts)})" if binds_tighter or code[0] in "bB" else " + ".join(parts)
    return module.replace(target, f"{reading}.encode()" if code[0] in "bB" else reading)
