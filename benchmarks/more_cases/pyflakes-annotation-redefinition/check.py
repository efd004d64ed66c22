import ast

from pyflakes.checker import Checker


def found(source):
    return [type(message).__name__ for message in Checker(ast.parse(source)).messages]


assert found("from a import b\nb = 1\nprint(b)") == ["RedefinedWhileUnused"]
assert found("from a import b\nb: int = 1\nprint(b)") == ["RedefinedWhileUnused"]
assert found("def f(): pass\ndef f(): pass") == ["RedefinedWhileUnused"]
assert found("b: int\nprint(b)") == ["UndefinedName"]

# The fault
assert found("from settings import TIMEOUT\nTIMEOUT: int\nprint(TIMEOUT)") == []
assert found("import os\nos: object\nprint(os)") == []
assert found("def f(): pass\nf: object") == []
assert found("class C: pass\nC: type") == []
