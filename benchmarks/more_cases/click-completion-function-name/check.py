import click
from click.shell_completion import ZshComplete


def name(program):
    return ZshComplete(click.Command("cli"), {}, program, "_COMPLETE").func_name


assert name("tool") == "_tool_completion"
assert name("My-Tool_2.py") == "_My_Tool_2py_completion"
assert name("a b+c") == "_abc_completion"

# The fault
assert name("café-tool.py") == "_caf_toolpy_completion"
assert name("工具x") == "_x_completion"
assert name("größe٣") == "_gre_completion"
