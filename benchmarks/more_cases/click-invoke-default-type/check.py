from pathlib import Path

import click


def invoked(given=None, **option):
    @click.command()
    @click.option("--value", **option)
    def inner(value):
        return value

    @click.command()
    @click.pass_context
    def outer(ctx):
        return ctx.invoke(inner, **(given or {}))

    return outer([], standalone_mode=False)


assert invoked(default=3) == 3
assert invoked(type=int) is None
assert invoked(type=int, required=True) is None
assert invoked(is_flag=True) is False
assert invoked({"value": "7"}, type=int, default=1) == "7"

# The fault
assert invoked(type=float, default="2.5") == 2.5
assert invoked(type=int, default=lambda: "4") == 4
assert invoked(type=click.Path(path_type=Path), default="out") == Path("out")
assert invoked(type=int, multiple=True, default=["1", "2"]) == (1, 2)
assert invoked(type=(str, int), default=("a", "2")) == ("a", 2)
