"""A settled example as a pytest test."""

import ast
import builtins
import textwrap
from collections.abc import Iterator

from fixer_bot.issue.example.snippets import expression_of, parsed
from fixer_bot.issue.model import Check, Example


def as_test(example: Example, name: str) -> str:
    """Imports and one function `name`. Checks that aren't firm are left out."""
    if example.kind != "code":
        return "" if example.target else f"{example.source}\n"
    checks = {check.step: check for check in example.checks if check.firm}
    compared = {check.other for check in checks.values() if check.relation in ("same", "like")}
    imports, body = [], []
    for index, step in enumerate(example.steps):
        check = checks.get(index, Check(index, "completes"))
        if step.source.startswith(("import ", "from ")) and check.relation != "raises":
            imports.append(step.source)
        elif step.source != "pass" and not (step.shown and "Error" in step.shown and index not in checks):
            source = step.source
            if index in compared and (value := expression_of(source)):
                body.append(f"reference = {ast.unparse(value)}")
                source = "reference"
            body += _statements(source, check)
    code = "\n".join(_indented(each) for each in body)
    imports += ["import pytest"] * ("pytest." in code)
    return "\n".join(dict.fromkeys(imports)) + f"\n\n\ndef {name}({'capsys' * ('capsys' in code)}):\n{code}\n"


def _indented(source: str) -> str:
    module = parsed(source)
    if module and ('"""' in source or "'''" in source):  # indenting would change such a string
        source = ast.unparse(module)
    return textwrap.indent(source, "    ")


def _statements(source: str, check: Check) -> Iterator[str]:
    if check.relation == "raises":
        yield from _raising(source, check.value)
        return
    value = expression_of(source)
    prints = "print(" in source and (value is None or "," in source.rpartition(ast.unparse(value)[:5])[0])
    if check.relation in ("completes", "differs") or (value is None and not prints):
        yield source
    elif prints or check.relation == "prints":
        yield from ["capsys.readouterr()"] * (check.relation != "prints")
        yield source
        operator = {"includes": "in", "excludes": "not in"}.get(check.relation, "==")
        yield f"assert {check.value.strip()!r} {operator} capsys.readouterr().out.strip()"
    elif value is not None:
        target = source.partition(" = ")[0]
        yield from [source] * (target.isidentifier() and target != source)
        subject = target if target.isidentifier() else ast.unparse(value)
        subject = f"({subject})" if isinstance(value, ast.Compare | ast.BoolOp | ast.IfExp) else subject
        yield _assertion(check.part.replace("_", subject, 1) or subject, check, "print(" in source)


def _raising(source: str, wanted: str) -> Iterator[str]:
    """An exception that the example doesn't import is known only by its name."""
    if hasattr(builtins, wanted):
        yield f"with pytest.raises({wanted}):\n{_indented(source)}"
        return
    names = ", ".join(repr(name.rpartition(".")[2]) for name in (wanted or "Exception").split("|"))
    yield f"with pytest.raises(Exception) as raised:\n{_indented(source)}"
    yield f"assert {{kind.__name__ for kind in raised.type.__mro__}} & {{{names}}}"


def _assertion(subject: str, check: Check, printed: bool) -> str:
    wanted = check.value.strip()
    try:
        literal, is_literal = ast.literal_eval(wanted), True
    except (ValueError, SyntaxError):
        literal, is_literal = wanted, False
    if check.relation == "same":
        return f"assert {subject} == reference"
    if check.relation == "like":
        return f"assert type({subject}) is type(reference)"
    if check.relation == "is_a":
        return f"assert {wanted.rpartition('.')[2]!r} in [kind.__name__ for kind in type({subject}).__mro__]"
    if check.relation != "gives":
        return f"assert {str(literal)!r} {'not ' * (check.relation == 'excludes')}in str({subject})"
    if is_literal and not (printed and isinstance(literal, int | float)):
        return f"assert {subject} {'is' if literal is None or isinstance(literal, bool) else '=='} {wanted}"
    is_repr = not printed and wanted.endswith((")", ">", "]", "}"))
    return f"assert {'repr' if is_repr else 'str'}({subject}) == {wanted!r}"
