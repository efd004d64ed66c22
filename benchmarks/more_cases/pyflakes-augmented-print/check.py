import ast

from pyflakes.checker import Checker


def found(source):
    return [type(message).__name__ for message in Checker(ast.parse(source)).messages]


assert found("import sys\nprint >>sys.stderr, 'x'") == ["InvalidPrintSyntax"]
assert found("print('x')") == []
assert found("n += 1") == ["UndefinedName"]
assert found("import os\nn = 0\nn += os.sep") == []

# The fault
assert found("print += 1") == []
assert found("print *= 2") == []
assert found("print -= missing") == ["UndefinedName"]
assert found("import os\nif True:\n    print |= 1") == ["UnusedImport"]
