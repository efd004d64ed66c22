"""Installing the plain git hook beside whatever hook is already there."""

import os
import re
import shlex
import sys
from pathlib import Path

from fixer_bot.errors import BadInput
from fixer_bot.repo.git import Git
from fixer_bot.repo.repository import Location

_MARK = "# fixer-bot"
_OUR_LINE = re.compile(rf"^.*{_MARK}\r?\n", re.MULTILINE)
_SHELL = re.compile(r"#![^\n]*\b(sh|bash|dash|zsh|ksh)\b[^\n]*\n")
# The pre-commit framework rewrites its own script at each `install`, but keeps and runs this one.
_LEGACY = "pre-commit.legacy"


def install_hook(location: Location) -> Path:
    """Add one line to a shell hook, or keep any other kind under a new name and call it. Safe to repeat."""
    hook = _hook(location)
    if not (hook.is_relative_to(location.root) or hook.is_relative_to(location.common_dir)):
        raise BadInput(
            f"core.hooksPath points at {hook.parent}, which other repositories may share; "
            f"to review commits in all of them, add this line to its pre-commit:\n{_line(is_shared=False)}"
        )
    line = _line(is_shared=_is_tracked(hook, location))
    hook.parent.mkdir(parents=True, exist_ok=True)
    script = "" if hook.is_symlink() else _script(hook)
    if shebang := _SHELL.match(script):
        script = shebang[0] + line + _OUR_LINE.sub("", script[shebang.end() :])
    else:
        script = f"#!/bin/sh\n{line}{_set_aside(hook) if os.path.lexists(hook) else ''}"
    hook.write_bytes(os.fsencode(script))
    hook.chmod(hook.stat().st_mode | 0o111)
    return hook


def is_hooked(location: Location) -> bool:
    """Whether commits are reviewed: by our line, or by pre-commit with our hook in its configuration."""
    hook, config = _hook(location), location.root / ".pre-commit-config.yaml"
    configured = hook.name == _LEGACY and config.is_file() and b"fixer-bot" in config.read_bytes()
    return configured or _MARK in _script(hook)


def _line(*, is_shared: bool) -> str:
    # A full path, as an editor's PATH may lack the command, unless other people's machines run it too.
    # -P, so that the repository can't shadow us.
    program = "fixer-bot" if is_shared else f"{shlex.quote(sys.executable)} -P -m fixer_bot"
    return f"{program} review --staged || exit $?  {_MARK}\n"


def _set_aside(hook: Path) -> str:
    """Rename a hook that can't take our line, and return the lines that call it."""
    kept = hook.with_name(f"{hook.name}.before-fixer-bot")
    if os.path.lexists(kept):
        raise BadInput(
            f"{hook.parent} has both {hook.name} and {kept.name}; merge or remove one, then run init again"
        )
    hook.rename(kept)
    return f'earlier="$(dirname "$0")/{kept.name}"\nif [ -x "$earlier" ]; then exec "$earlier" "$@"; fi\n'


def _script(hook: Path) -> str:
    """Empty where git would not run it."""
    return os.fsdecode(hook.read_bytes()) if os.access(hook, os.X_OK) else ""


def _is_tracked(hook: Path, location: Location) -> bool:
    is_inside = hook.is_relative_to(location.root)
    return is_inside and bool(Git(location.root)("ls-files", "--", f":(literal){hook}"))


def _hook(location: Location) -> Path:
    hook = _hooks_folder(location) / "pre-commit"
    return hook.with_name(_LEGACY) if "hook-impl" in _script(hook) else hook


def _hooks_folder(location: Location) -> Path:
    found = Git(location.root).fields("config", "-z", "--show-scope", "--path", "--get-all", "core.hooksPath")
    # The `command` scope is our own: every git call of ours turns hooks off.
    named = [value for scope, value in zip(found[::2], found[1::2], strict=True) if scope != "command"]
    return (location.root / named[-1] if named else location.common_dir / "hooks").resolve()
