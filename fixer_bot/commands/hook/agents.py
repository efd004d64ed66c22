"""The coding agents: where each keeps its hooks, what it sends them, and how it must be answered.

All of it is from the makers' documentation.
"""

import json
from dataclasses import dataclass
from typing import Any, Literal

from fixer_bot import text
from fixer_bot.errors import BadInput

Moment = Literal["session", "prompt", "stop"]
Dialect = Literal["claude", "copilot", "cursor"]
Json = dict[str, Any]


@dataclass(frozen=True)
class CodingAgent:
    name: str
    title: str
    file: str  # its settings in the project
    dialect: Dialect
    events: dict[Moment, str]
    default_timeout: float  # seconds, where a hook's entry sets none
    ticks_per_second: int = 1  # in an entry's timeout
    left_to_do: str = ""


_CLAUDE_EVENTS: dict[Moment, str] = {"prompt": "UserPromptSubmit", "stop": "Stop"}
_KNOWN = (
    CodingAgent("claude", "Claude Code", ".claude/settings.json", "claude", _CLAUDE_EVENTS, 600),
    CodingAgent(
        "codex",
        "Codex",
        ".codex/hooks.json",
        "claude",
        _CLAUDE_EVENTS,
        600,
        left_to_do="Codex skips a new hook until you trust it: run /hooks there.",
    ),
    CodingAgent(
        "gemini",
        "Gemini CLI",
        ".gemini/settings.json",
        "claude",
        {"prompt": "BeforeAgent", "stop": "AfterAgent"},
        60,
        ticks_per_second=1000,
    ),
    CodingAgent(
        "copilot",
        "Copilot",
        ".github/hooks/fixer-bot.json",
        "copilot",
        {"session": "sessionStart", "prompt": "userPromptSubmitted", "stop": "agentStop"},
        30,
    ),
    CodingAgent(
        "cursor",
        "Cursor",
        ".cursor/hooks.json",
        "cursor",
        {"session": "sessionStart", "prompt": "beforeSubmitPrompt", "stop": "stop"},
        60,  # Cursor states none
        left_to_do="Cursor shows a hook's words for you only in its Hooks output channel.",
    ),
)
AGENTS = {agent.name: agent for agent in _KNOWN}
# Copilot and Cursor also load Claude Code's settings, so any entry may be sent any agent's events.
_MOMENTS = {name.lower(): moment for agent in _KNOWN for moment, name in agent.events.items()}


@dataclass(frozen=True)
class Event:
    """`moment` is None for an event that is none of ours."""

    dialect: Dialect
    name: str = ""
    moment: Moment | None = None
    session: str = ""
    folders: tuple[str, ...] = ()
    prompt: str = ""
    aborted: bool = False


@dataclass(frozen=True)
class Answer:
    send_back: str = ""  # keeps the agent working
    background: str = ""  # for the agent, as it starts
    for_person: str = ""


def read_event(data: bytes, agent: CodingAgent) -> Event:
    try:
        sent = json.loads(text.decode_document(data))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"stdin is not {agent.title}'s event in JSON: {error}") from None
    if not isinstance(sent, dict):
        raise BadInput(f"stdin is not {agent.title}'s event, which is a JSON object")

    def field(*names: str) -> str:
        return next((sent[name] for name in names if isinstance(sent.get(name), str)), "")

    name = field("hook_event_name", "hookEventName") or _copilot_event(sent)
    roots = sent.get("workspace_roots")
    folders = [field("cwd"), *(roots if isinstance(roots, list) else ())]
    return Event(
        dialect=_dialect(sent, agent),
        name=name,
        moment=_MOMENTS.get(name.lower()),
        session=field("conversation_id", "session_id", "sessionId"),
        folders=tuple(folder for folder in folders if folder and isinstance(folder, str)),
        prompt=field("prompt", "initialPrompt"),
        aborted=field("status") in ("aborted", "error"),
    )


def _dialect(sent: Json, agent: CodingAgent) -> Dialect:
    if "conversation_id" in sent:
        return "cursor"
    if "session_id" in sent and agent.dialect == "copilot":
        return "claude"  # as Copilot speaks in VS Code
    return agent.dialect


def _copilot_event(sent: Json) -> str:
    """Copilot's own events don't carry their name."""
    if "prompt" in sent:
        return "userPromptSubmitted"
    return "sessionStart" if "source" in sent else "agentStop"


def worded(answer: Answer, event: Event) -> Json:
    """The one JSON object that the agent reads."""
    if event.dialect == "cursor":
        return _for_cursor(answer, event)
    if answer.send_back:
        return {"decision": "block", "reason": answer.send_back}
    if event.dialect == "copilot":
        return _for_copilot(answer)
    said: Json = {}
    if answer.background:
        said["hookSpecificOutput"] = {"hookEventName": event.name, "additionalContext": answer.background}
    if answer.for_person:
        said["systemMessage"] = answer.for_person
    return said


def _for_copilot(answer: Answer) -> Json:
    if answer.for_person:
        return {"type": "progress", "message": answer.for_person}
    return {"additionalContext": answer.background} if answer.background else {}


def _for_cursor(answer: Answer, event: Event) -> Json:
    if answer.send_back:
        return {"followup_message": answer.send_back}
    if event.moment == "prompt":
        return {"continue": True}
    return {"additional_context": answer.background} if answer.background else {}
