"""An example as plain statements, so that its inputs can be varied.

class TestWait(unittest.TestCase):            from shop import wait
    def setUp(self):                          class TestWait(unittest.TestCase): ...
        self.start = 500                ──►   self = TestWait("test_first")
    def test_first(self):                     self.setUp()
        self.assertEqual(wait(self.start, 1), 500)        wait(self.start, 1)
"""

import ast
import textwrap
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from fixer_bot.issue.model import Example
from fixer_bot.python.modules import module_name
from fixer_bot.python.names import last_name
from fixer_bot.python.source import Source, parameters
from fixer_bot.repo.tree import Tree

_MOST_SCRIPTS = 4  # they share the variations, and each needs a few dozen
_MOST_CASES = 8  # of a parametrised test


@dataclass(frozen=True)
class PlainSteps:
    steps: list[str]
    fixed: frozenset[int] = frozenset()  # those that only set the scene, and are never varied


def scripts_of(examples: Collection[Example], tests: Collection[str], base: Tree) -> list[PlainSteps]:
    """`tests` are the ids of the project's tests that fail as the example."""
    scripts = []
    for example in examples:
        if example.kind == "code":
            fixed = frozenset(
                index for index, step in enumerate(example.steps) if step.prepares or step.command
            )
            scripts.append(PlainSteps([step.source for step in example.steps], fixed))
        elif example.kind == "pytest" and not example.target:
            scripts += _of_the_issues_tests(Source.read("", example.source))
    for test in dict.fromkeys(test.partition("[")[0] for test in tests):
        scripts += _of_a_projects_test(test, base)
    return scripts[:_MOST_SCRIPTS]


def _of_the_issues_tests(source: Source) -> Iterator[PlainSteps]:
    tests = [node for node in source.tree.body if getattr(node, "name", "").startswith("test")]
    preamble = [_code(node, source) for node in source.tree.body if node not in tests]
    for test in tests:
        if isinstance(test, ast.FunctionDef) and (body := _body(test, source)):
            yield PlainSteps([*preamble, *body])


def _of_a_projects_test(test_id: str, base: Tree) -> Iterator[PlainSteps]:
    path, *names = test_id.split("::")
    if path not in base:
        return
    source = Source.read(path, base.text(path))
    for test in source.functions:
        owner = source.class_around(test)
        is_named = [*([owner.name] if owner else []), test.name] == names
        if is_named and isinstance(test, ast.FunctionDef) and (body := _body(test, source)):
            scene = [_loading(path, base), *(_instance(owner, test) if owner else ())]
            yield PlainSteps([*scene, *body], frozenset(range(len(scene))))


def _loading(path: str, base: Tree) -> str:
    """A statement that brings in all the names of a test file, with its folder searched as pytest does."""
    folder, _, file = path.rpartition("/")
    is_in_package = f"{folder}/__init__.py" in base
    module = (module_name(path, base) if is_in_package else None) or file.removesuffix(".py")
    search = "" if is_in_package else f"sys.path.append(os.path.realpath({folder or '.'!r})); "
    return f"import importlib, os, sys; {search}globals().update(vars(importlib.import_module({module!r})))"


def _instance(owner: ast.ClassDef, test: ast.FunctionDef) -> list[str]:
    if not owner.bases:
        return [f"self = {owner.name}()", "getattr(self, 'setup_method', id)(None)"]
    return [f"self = {owner.name}({test.name!r})", "self.setUp()"]


def _body(test: ast.FunctionDef, source: Source) -> list[str]:
    """Its statements, once for each set of parameters. Nothing if it needs a fixture."""
    needed = set(parameters(test)) - {"self"}
    statements = [_asked(node, source) for node in test.body]
    if not needed:
        return statements
    for names, cases in _parameter_sets(test):
        if set(names) == needed:
            settings = [f"{', '.join(names)} = {ast.unparse(case)}" for case in cases[-_MOST_CASES:]]
            return [step for setting in settings for step in (setting, *statements)]
    return []


def _parameter_sets(test: ast.FunctionDef) -> Iterator[tuple[list[str], list[ast.expr]]]:
    for mark in test.decorator_list:
        match mark:
            case ast.Call(_, [listed, ast.List(cases) | ast.Tuple(cases), *_]):
                texts = (node.value for node in ast.walk(listed) if isinstance(node, ast.Constant))
                if last_name(mark) == "parametrize":
                    yield " ".join(map(str, texts)).replace(",", " ").split(), cases


def _asked(node: ast.stmt, source: Source) -> str:
    """Of an assertion, the values that it is about: what it expects holds for its own inputs alone."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(_, method), values)) if method.startswith("assert"):
            if method.startswith("assertRaises") and len(values) > 1:
                return ast.unparse(ast.Call(values[1], values[2:], []))
            return _computed(values[:2]) or _code(node, source)
        case ast.Assert(ast.Compare(left, [ast.Eq() | ast.Is()], [right])):
            return _computed([left, right]) or _code(node, source)
    return _code(node, source)


def _computed(values: list[ast.expr]) -> str:
    """Those that call something, else the first that is not written out."""
    calling = [value for value in values if any(isinstance(part, ast.Call) for part in ast.walk(value))]
    named = [value for value in values if any(isinstance(part, ast.Name) for part in ast.walk(value))]
    return ", ".join(map(ast.unparse, calling or named[:1]))


def _code(node: ast.stmt, source: Source) -> str:
    start, end = source.rows(node)
    return textwrap.dedent(source.text[start:end]).rstrip()
