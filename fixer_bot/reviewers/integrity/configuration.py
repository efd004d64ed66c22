"""Edits that make a checker's configuration ask for less."""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Any

from fixer_bot import text
from fixer_bot.errors import BadInput
from fixer_bot.repo.change import Change, FileChange
from fixer_bot.results import Finding
from fixer_bot.settings import rulebook
from fixer_bot.settings.tables import read_toml

_RULE = "integrity/config-loosened"
_OFF = {"false", "0", "no", "off", "none"}
Flat = dict[str, set[str]]


def loosened_configuration(change: Change) -> Iterator[Finding]:
    table = rulebook.rule(_RULE).table
    for file in change.files:
        yield from _marked_as_generated(file)
        for path in dict.fromkeys((file.old_path, file.path)):
            if re.search(table["files"], path):
                # A file that moves is deleted in one place and new in another.
                old = _settings(path, file.old if path == file.old_path else None)
                new = _settings(path, file.new if path == file.path else None)
                for key, how in _loosened(path, old, new, change):
                    yield rulebook.finding(_RULE, path, _line_of(key, file), setting=key, how=how)


def _marked_as_generated(file: FileChange) -> Iterator[Finding]:
    """Such files are folded away in a pull request, and most reviewers pass over them."""
    if posixpath.basename(file.path) != ".gitattributes":
        return
    mark = re.compile(rulebook.rule(_RULE).table["generated-mark"], re.MULTILINE)
    old = set(mark.findall(file.old_text))
    for number, line in enumerate(file.new_text.split("\n"), 1):
        for pattern, attribute in set(mark.findall(line)) - old:
            yield rulebook.finding(_RULE, file.path, number, setting=attribute, how=f"gains {pattern}")


def _loosened(path: str, old: Flat, new: Flat, change: Change) -> Iterator[tuple[str, str]]:
    table = rulebook.rule(_RULE).table
    if path not in change.base and _overrides_another(path, new, change):
        yield posixpath.basename(path), "takes the place of the project's own configuration"
        return
    for key in sorted(old.keys() | new.keys()):
        before, after = old.get(key, set()), new.get(key, set())
        was, now = before - _OFF, after - _OFF
        if before == after:
            continue
        if re.search(table["levels"], key):
            if (after & {"off", "warn"} and "off" not in before) or before == {"block"}:
                yield key, "is lowered"
        elif re.search(table["any-edit"], key) and before:
            yield key, "is changed" if after else "is removed"
        elif re.search(table["collects"], key):
            if not any("test" in pattern for pattern in after):
                yield key, "leaves out the usual tests"
        elif re.search(table["looser-when-more"], key):
            if gained := now - was - {"normal", "error"}:
                yield key, f"gains {_listed(gained)}"
        elif re.search(table["looser-when-fewer"], key):
            lost = {item for item in was - now if "all" not in now and not item.startswith(tuple(now))}
            if lost or (after and not now and not before):
                yield key, f"loses {_listed(lost)}" if lost - {"true"} else "is switched off"
        elif re.search(table["looser-when-higher"], key) and _number(after) > _number(before) > 0:
            yield key, "is raised"
        elif key.endswith("addopts") and (flags := _deselecting(after) - _deselecting(before)):
            yield key, f"gains {_listed(flags)}"


def _overrides_another(path: str, new: Flat, change: Change) -> bool:
    """Whether a new file wins over a configuration of the same tool, beside it or further up."""
    if path.endswith(".yaml") or path.startswith(".fixer-bot/") or ("/" in path and "pyproject" in path):
        return False
    tools = {key.partition(".")[0] for key in new} | {_tool_of(path)}
    others = filter(re.compile(rulebook.rule(_RULE).table["files"]).search, change.base)
    above = (each for each in others if "/" not in each or path.startswith(posixpath.dirname(each) + "/"))
    keys = (key for each in above for key in _settings(each, change.base.read(each)))
    return any(key.partition(".")[0] in tools for key in keys)


def _listed(items: set[str]) -> str:
    return ", ".join(sorted(items)[:4])[:80]


def _number(values: set[str]) -> int:
    return max((int(value) for value in values if value.isdecimal()), default=0)


def _deselecting(options: set[str]) -> set[str]:
    flags = r"(?<!\S)(?:-[km]|--deselect|--ignore[\w-]*|--co|--collect-only)(?![\w-])[ =]?\S*"
    return {flag for option in options for flag in re.findall(flags, option)}


def _line_of(key: str, file: FileChange) -> int | None:
    word, lines = key.rpartition(".")[2], file.new_text.lower().replace("_", "-").split("\n")
    named = (number for number in sorted(file.added_lines) if word in lines[number - 1])
    return next(named, file.hunks[0].new_start if file.hunks and file.new else None)


def _tool_of(path: str) -> str:
    """The tool whose own file this is; nothing for a file that several share."""
    found = re.search(
        r"ruff|mypy|pytest|flake8|pyright|fixer-bot|pre-commit|secrets", posixpath.basename(path)
    )
    return "fixer-bot" if path.startswith(".fixer-bot/") else found[0] if found else ""


def _settings(path: str, data: bytes | None) -> Flat:
    """Every checker's setting as `tool.key`, with its values. What can't be read sets nothing."""
    flat: Flat = {}
    try:
        document = _document(path, data) if data else {}
        _flatten(document, "", flat)
    except (BadInput, ValueError, AttributeError, TypeError, KeyError, RecursionError):
        return {}
    return {key: values for key, values in flat.items() if re.match(rulebook.rule(_RULE).table["tools"], key)}


def _document(path: str, data: bytes) -> Any:
    source, tool = text.decode_document(data), _tool_of(path)
    if tool == "secrets":
        results = json.loads(source).get("results", {})
        return {
            "secrets.allowed": [
                f"{name}:{each['hashed_secret'][:6]}" for name in results for each in results[name]
            ]
        }
    if tool == "pre-commit":
        return {tool: _hooks(source)}
    if path.endswith(".json"):
        return {tool: json.loads(source)}
    if path.endswith(".toml"):
        document = read_toml(data, path)
        return document.get("tool", {}) if "tool" in document or not tool else {tool: document}
    return _ini(source)


def _hooks(source: str) -> dict[str, Any]:
    import yaml

    try:
        config = yaml.safe_load(source)
    except yaml.YAMLError as error:
        raise ValueError(error) from None
    hooks = {hook["id"]: hook for repo in config.get("repos", ()) for hook in repo.get("hooks", ())}
    details = {name: {"exclude": hook.get("exclude", [])} for name, hook in hooks.items()}
    return {"hooks": list(hooks), "exclude": config.get("exclude", []), "hook": details}


def _ini(source: str) -> dict[str, Any]:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        parser.read_string(source)
    except configparser.Error as error:
        raise ValueError(error) from None
    return {
        re.sub(r"^mypy-", "mypy.", name.removeprefix("tool:")): {
            key: value if key == "addopts" else re.findall(r"[^\s,]+", value or "")
            for key, value in parser[name].items()
        }
        for name in parser.sections()
    }


def _flatten(value: Any, key: str, flat: Flat) -> None:
    if isinstance(value, Mapping):
        # A table in a list is known by what it applies to, and not by its place.
        label = next((name for name in ("id", "module", "paths") if name in value and key), None)
        names = value[label] if label and isinstance(value[label], list) else [value.get(label)]
        for prefix in [f"{key}.{name}" for name in names] if label else [key]:
            # Extending by nothing changes nothing.
            for name, item in (pair for pair in value.items() if pair != ("extend-select", [])):
                dotted = f"{prefix}.{name}".lstrip(".").lower().replace("_", "-")
                _flatten(item, dotted.replace("extend-", ""), flat)
    elif value == [] and key.endswith("select"):
        flat.setdefault(key, set()).add("none")  # unlike no setting at all, which selects the defaults
    elif isinstance(value, list):
        for item in [" ".join(map(str, value))] if key.endswith("addopts") else value:
            _flatten(item, key, flat)
    else:
        flat.setdefault(key, set()).add(str(value).lower())
