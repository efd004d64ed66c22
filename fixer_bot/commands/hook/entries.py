"""The hook's entries in an agent's settings file, among whatever else is there."""

import json
import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from fixer_bot import events, text
from fixer_bot.commands.hook.agents import CodingAgent, Json, Moment
from fixer_bot.errors import BadInput
from fixer_bot.repo.git import Git
from fixer_bot.settings.options import MAX_REVISIONS

# Seconds. A review runs the tests; the other events only note the files.
_TIMEOUTS: dict[Moment, int] = {"session": 60, "prompt": 60, "stop": 300}
_OURS = re.compile(r"fixer[-_]bot['\"]? hook \w")


def add_entries(root: Path, agent: CodingAgent, python: str | None, emit: events.Observer) -> Path:
    """Safe to repeat: an entry of ours gets the new command, and keeps what a person has set in it."""
    file = root / agent.file
    settings = _read(file)
    command = _command(root, agent, python, emit)
    if agent.dialect != "claude":
        settings.setdefault("version", 1)
    for moment, event in agent.events.items():
        listed = settings.setdefault("hooks", {}).setdefault(event, [])
        if not isinstance(listed, list):
            raise BadInput(f"{file} was left alone: `{event}` in its `hooks` must be a list")
        wanted = _entry(agent, moment, command)
        if present := list(_our_entries(listed)):
            for entry in present:
                entry["bash" if "bash" in entry else "command"] = command
        else:
            listed.append({"hooks": [wanted]} if agent.dialect == "claude" else wanted)
    _write(file, settings)
    if agent.left_to_do:
        emit(events.Notice(agent.left_to_do))
    return file


def remove_entries(root: Path, agent: CodingAgent) -> Path | None:
    """The file that held entries of ours, if any. It goes too, where they were all that it held."""
    file = root / agent.file
    settings = _read(file)
    hooks = settings.get("hooks", {})
    events_with_ours = [event for event, listed in hooks.items() if any(_our_entries(listed))]
    if not events_with_ours:
        return None
    for event in events_with_ours:
        hooks[event] = _without_ours(hooks[event])
        if not hooks[event]:
            del hooks[event]
    if not hooks:
        del settings["hooks"]
    if settings.keys() - {"version"} or file.is_symlink():
        _write(file, settings)
    else:
        file.unlink()
        with suppress(OSError):  # only an empty folder goes
            file.parent.rmdir()
    return file


def find_entry(root: Path, agent: CodingAgent, moment: Moment) -> Json | None:
    with suppress(BadInput):
        listed = _read(root / agent.file).get("hooks", {}).get(agent.events.get(moment), [])
        return next(_our_entries(listed), None)
    return None


def timeout(root: Path, agent: CodingAgent, moment: Moment) -> float:
    """The seconds that the agent waits for an answer."""
    entry = find_entry(root, agent, moment) or {}
    ticks = entry.get("timeoutSec", entry.get("timeout"))
    if isinstance(ticks, int | float) and ticks > 0:
        return ticks / agent.ticks_per_second
    return agent.default_timeout


def _entry(agent: CodingAgent, moment: Moment, command: str) -> Json:
    ticks = _TIMEOUTS[moment] * agent.ticks_per_second
    if agent.dialect == "claude":
        return {"type": "command", "command": command, "timeout": ticks}
    if agent.dialect == "copilot":
        return {"type": "command", "bash": command, "timeoutSec": ticks}
    if moment == "stop":
        # One more than the hook's own count, so that the last revision is reviewed too.
        return {"command": command, "timeout": ticks, "loop_limit": MAX_REVISIONS + 1}
    return {"command": command, "timeout": ticks}


def _command(root: Path, agent: CodingAgent, python: str | None, emit: events.Observer) -> str:
    words = ["fixer-bot", "hook", agent.name]
    if python:
        words += ["--python", python]
    command = shlex.join(words)
    own_folder = sysconfig.get_path("scripts")
    found = shutil.which("fixer-bot")
    only_while_activated = sys.prefix != sys.base_prefix and os.path.dirname(found or "") == own_folder
    if found and not only_while_activated:
        return command
    if Git(root)("ls-files", "--", f":(literal){agent.file}"):  # other people's machines run it too
        emit(events.Notice(f"{agent.title} must find fixer-bot on its PATH, which is now in {own_folder}."))
        return command
    return f'PATH="$PATH":{shlex.quote(own_folder)} {command}'


def _is_ours(entry: object) -> bool:
    if not isinstance(entry, dict):
        return False
    return bool(_OURS.search(str(entry.get("bash") or entry.get("command"))))


def _group(entry: object) -> list[object]:
    """The entries inside one, where an agent lists them in groups."""
    inner = entry.get("hooks") if isinstance(entry, dict) else None
    return inner if isinstance(inner, list) else []


def _our_entries(listed: object) -> Iterator[Json]:
    for entry in listed if isinstance(listed, list) else ():
        if _is_ours(entry):
            yield entry
        yield from _our_entries(_group(entry))


def _without_ours(listed: list[object]) -> list[object]:
    kept = []
    for entry in listed:
        group = _group(entry)
        was_filled = bool(group)
        group[:] = [inner for inner in group if not _is_ours(inner)]
        emptied = was_filled and not group
        if not (_is_ours(entry) or emptied):
            kept.append(entry)
    return kept


def _read(file: Path) -> Json:
    try:
        settings = json.loads(text.decode_document(file.read_bytes()).strip() or "{}")
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise BadInput(f"can't read {file}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise BadInput(
            f"{file} is not plain JSON ({error}), so it was left alone; mend it or take out its comments"
        ) from None
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(hooks, dict):
        raise BadInput(f"{file} was left alone: it must be an object, and so must its `hooks`")
    return dict(settings)


def _write(file: Path, settings: Json) -> None:
    """Saved the way that the file was, and whole or not at all."""
    file = file.resolve()
    before = file.read_bytes() if file.exists() else b""
    indented = re.search(r'(?m)^([ \t]+)"', text.decode_document(before))
    document = json.dumps(settings, indent=indented[1] if indented else 2, ensure_ascii=False)
    fresh = file.with_name(f".{file.name}.fixer-bot")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        fresh.write_bytes(text.encode_like(document + "\n", before))
        if file.exists():
            shutil.copymode(file, fresh)
        fresh.replace(file)
    except OSError as error:
        with suppress(OSError):
            fresh.unlink()
        raise BadInput(f"can't write {file}: {error.strerror}") from None
