"""A settled example as a pytest test.

Step("from shop import double")                     from shop import double
Step("double(5)"), Check(gives 10)          ─►      def test_double():
                                                        assert double(5) == 10
"""

import ast
import builtins
import textwrap

from fixer_bot.issue.example.snippets import expression_of, is_import, parsed
from fixer_bot.issue.model import WORKER_PACKAGE, Check, Example

_FORGET_OUTPUT = "capsys.readouterr()"
_OPERATORS = {"includes": "in", "excludes": "not in"}


def can_be_a_test(example: Example) -> bool:
    """Not one that is a test already, or that needs the terminal or the Django site that it is given."""
    return not example.target and WORKER_PACKAGE not in example.source and "__display__" not in example.source


def as_test(example: Example, name: str) -> str:
    """Imports and one function `name`. Checks that aren't firm are left out."""
    if example.kind != "code":
        return f"{example.source}\n"
    checks = {check.step: check for check in example.checks if check.firm}
    compared = {check.other for check in checks.values() if check.relation in ("same", "like")}
    imports, body = [], []
    for index, step in enumerate(example.steps):
        check = checks.get(index, Check(index, "completes"))
        is_meant_to_fail = "Error" in (step.shown or "") and index not in checks
        if is_import(step.source) and check.relation != "raises":
            imports.append(step.source)
        elif index in compared and (value := expression_of(step.source)):
            body += [f"reference = {ast.unparse(value)}", *_statements("reference", check)]
        elif step.source != "pass" and not is_meant_to_fail:
            body += _statements(step.source, check)
    code = "\n".join(map(_indented, body))
    if "pytest." in code:
        imports.append("import pytest")
    fixture = "capsys" if "capsys" in code else ""
    return "\n".join(dict.fromkeys(imports)) + f"\n\n\ndef {name}({fixture}):\n{code}\n"


def _indented(source: str) -> str:
    module = parsed(source)
    if module and ('"""' in source or "'''" in source):  # indenting would change such a string
        source = ast.unparse(module)
    return textwrap.indent(source, "    ")


def _statements(source: str, check: Check) -> list[str]:
    if check.relation == "raises":
        return _raising(source, check.value)
    if check.relation in ("completes", "differs"):
        return [source]
    value = expression_of(source)
    operator = _OPERATORS.get(check.relation, "==")
    printed = f"assert {check.value.strip()!r} {operator} capsys.readouterr().out.strip()"
    if check.relation == "prints":
        return [source, printed]
    if _prints_more_than_a_value(source):
        return [_FORGET_OUTPUT, source, printed]
    if value is None:
        return [source]
    target, assigns, _ = source.partition(" = ")
    if assigns and target.isidentifier():
        return [source, _assertion(target, check, printed=False)]
    needs_brackets = isinstance(value, ast.Compare | ast.BoolOp | ast.IfExp)
    subject = f"({ast.unparse(value)})" if needs_brackets else ast.unparse(value)
    return [_assertion(subject, check, printed="print(" in source)]


def _prints_more_than_a_value(source: str) -> bool:
    module = parsed(source)
    match module.body if module else []:
        case [ast.Expr(ast.Call(args=[_]))]:
            return False
    return "print(" in source


def _raising(source: str, wanted: str) -> list[str]:
    """An exception that the example doesn't import is known only by its name."""
    if hasattr(builtins, wanted):
        return [f"with pytest.raises({wanted}):\n{_indented(source)}"]
    names = ", ".join(repr(name.rpartition(".")[2]) for name in (wanted or "Exception").split("|"))
    return [
        f"with pytest.raises(Exception) as raised:\n{_indented(source)}",
        f"assert {{kind.__name__ for kind in raised.type.__mro__}} & {{{names}}}",
    ]


def _assertion(subject: str, check: Check, *, printed: bool) -> str:
    subject = check.part.replace("_", subject, 1) or subject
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
    if check.relation in _OPERATORS:
        return f"assert {str(literal)!r} {_OPERATORS[check.relation]} str({subject})"
    if is_literal and not (printed and isinstance(literal, int | float)):
        operator = "is" if literal is None or isinstance(literal, bool) else "=="
        return f"assert {subject} {operator} {wanted}"
    function = "repr" if not printed and wanted.endswith((")", ">", "]", "}")) else "str"
    return f"assert {function}({subject}) == {wanted!r}"
