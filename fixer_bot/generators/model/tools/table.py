"""The tools that every conversation has, and how a reply in plain text asks for them."""

from fixer_bot.generators.model.answer import Answer
from fixer_bot.generators.model.tools import editing, looking, running
from fixer_bot.generators.model.tools.desk import Action, Desk
from fixer_bot.models.chat import Json

_LOOKING_AND_EDITING = (
    Action("search", looking.search, {"pattern": str}, {"path": str}),
    Action("read", looking.read, {"path": str}),
    Action("edit", editing.edit, {"path": str, "old": str, "new": str}),
    Action("apply_patch", editing.apply_patch, {"patch": str}),
    Action("revert", editing.revert, {"path": str}),
)
_TESTS = Action("run_tests", running.run_tests, {"tests": str})
_SHELL = Action("shell", running.shell, {"command": str})
_PYTHON = Action("run_python", running.run_python, {"code": str})

# A tag's tool, and the argument that its text is.
_TAGS = {
    "example": ("example", "code"),
    "grep": ("search", "pattern"),
    "read": ("read", "path"),
    "run": ("run_python", "code"),
    "shell": ("shell", "command"),
    "test": ("run_tests", "tests"),
    "decline": ("decline", "reason"),
}
_TRYING_OUT = ("shell", "test", "review")


def common_actions(desk: Desk) -> list[Action]:
    if desk.context.runner is None:
        return list(_LOOKING_AND_EDITING)
    shell = [_SHELL] if running.has_shell(desk) else []
    return [*_LOOKING_AND_EDITING, *shell, _PYTHON, _TESTS]


def requests_in(answer: Answer) -> list[tuple[str, Json]]:
    """The calls that a reply's tags stand for. An edit is a submission, unless the reply tries it out."""
    verbs = {request.verb for request in answer.requests}
    has_edited = bool(answer.edits) or "revert" in verbs
    is_trying_out = not verbs.isdisjoint(_TRYING_OUT)
    submits = "submit" in verbs or "dispute" in verbs or (has_edited and not is_trying_out)
    requests: list[tuple[str, Json]] = []
    for verb, argument in answer.requests:
        if verb == "review":
            requests.append(("review", {}))
        elif verb == "run" and not argument:
            requests.append(("example", {}))
        elif verb in _TAGS and not (verb == "decline" and has_edited):
            name, parameter = _TAGS[verb]
            requests.append((name, {parameter: argument}))
    if submits:
        summary = "".join(answer.arguments("submit")[:1]) or answer.summary
        dispute = " ".join(answer.arguments("dispute")) or None
        stated = " ".join(answer.arguments("stated")) or None
        requests.append(("submit", {"summary": summary, "dispute": dispute, "stated": stated}))
    return requests
