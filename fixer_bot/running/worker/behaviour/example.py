"""Running the issue's example while its calls are recorded, and before each statement, its variations."""

from __future__ import annotations

import ast
import os
from functools import partial
from typing import Any, Callable

from ..channel import Channel
from ..session import open_session
from ..testing.probes import probe_on_import
from .recording import Watcher
from .records import EXAMPLE, ExampleStep, Script
from .replaying import Input


def serve(channel: Channel) -> None:
    request = channel.receive()
    watcher = Watcher(request["folder"])
    plan = watcher.plan
    probe_on_import(plan["root"], {path: file["lines"] for path, file in plan["files"].items()})
    itself = os.getpid()
    steps: list[ExampleStep] = request["steps"]
    with open_session(request["timeout"]) as session:
        for step in steps:
            watcher.listen(EXAMPLE)
            if step["scripts"]:
                watcher.replay_statements(
                    [_input(script, step, session.namespace) for script in step["scripts"]]
                )
            session.run(step["source"])
    if os.getpid() == itself:  # the example may have forked
        channel.send({})


def _input(script: Script, step: ExampleStep, namespace: dict[str, Any]) -> Input:
    def prepare(old_functions: Any) -> tuple[Callable[[], Any], dict[str, Any]]:
        modules = [ast.parse(source) for source in script["sources"]]
        used = {node.id for module in modules for node in ast.walk(module) if isinstance(node, ast.Name)}
        variables = {name: namespace[name] for name in sorted(used & namespace.keys())}
        return partial(_value_of, modules, dict(namespace)), variables

    varied = "" if script is step["scripts"][0] else EXAMPLE
    return Input(prepare, partial("; ".join, script["sources"]), varied, script["nature"])


def _value_of(modules: list[ast.Module], namespace: dict[str, Any]) -> Any:
    """What the last statement computes or assigns."""
    statements = [statement for module in modules for statement in module.body]
    last = statements.pop() if isinstance(statements[-1], (ast.Expr, ast.Assign)) else None
    exec(compile(ast.Module(statements, []), "<example>", "exec"), namespace)
    if not isinstance(last, (ast.Expr, ast.Assign)):
        return None
    return eval(compile(ast.Expression(last.value), "<example>", "eval"), namespace)
