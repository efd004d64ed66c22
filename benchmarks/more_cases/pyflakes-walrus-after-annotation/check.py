import ast

from pyflakes.checker import Checker


def found(source):
    return [type(message).__name__ for message in Checker(ast.parse(source)).messages]


assert found("x: int\nprint(x)") == ["UndefinedName"]
assert found("def f():\n    (x := 1)") == ["UnusedVariable"]
assert found("def f(ys):\n    [(x := y) for y in ys]\n    return x") == []
assert found("def f():\n    x = 1\n    print(x)\n    (x := 3)") == []
assert found("def f(ys):\n    x = 0\n    return [(x := x + y) for y in ys]") == []

# The fault
assert found("def f(s):\n    line: str\n    if line := s.readline():\n        return line") == []
assert found("x: int\nprint(x := 3)\nprint(x)") == []
assert found("def f(ys):\n    x: int\n    return [x for y in ys if (x := y)]") == []
