"""Installing the plain git hook beside whatever hook is already there.

A shell script gets one more line. Any other hook moves to a twin of the hooks folder, and ours calls it:

    .git/hooks/pre-commit                     ours
    .git/hooks.before-fixer-bot/pre-commit    theirs, say a link to ../../tools/hooks.sh
    .git/hooks.before-fixer-bot/lib.sh        a link to ../hooks/lib.sh

So it keeps all that a hook goes by: its own name, its depth in the repository, and its neighbours.
"""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from filelock import FileLock

from fixer_bot.errors import BadInput, CannotFinish
from fixer_bot.processes import uninterrupted
from fixer_bot.repo.git import Git
from fixer_bot.repo.repository import Location

_MARK = "# fixer-bot"
_OUR_LINE = re.compile(rf"^.*{_MARK}\r?\n", re.MULTILINE)
_SHELL = re.compile(r"#![^\n]*\b(sh|bash|dash|zsh|ksh)\b[^\n]*\n")
# The pre-commit framework rewrites its own script at each `install`, but keeps and runs this one.
_LEGACY = "pre-commit.legacy"
_TWIN = ".before-fixer-bot"
# Another hook may be a link to this file, and is then only passed on.
_WRAPPER = """#!/bin/sh
name=${{0##*/}}
case $name in {stem}*)
name={name}
{line}esac
hooks=$(CDPATH= cd -P -- "$(dirname -- "$0")" && pwd) || exit
earlier=$hooks{twin}
[ -x "$earlier/$name" ] || exit 0
for file in "$hooks"/* "$hooks"/.[!.]*; do
    link=$earlier/${{file##*/}}
    [ ! -e "$file" ] || [ -e "$link" ] || [ -h "$link" ] || ln -s "../${{hooks##*/}}/${{file##*/}}" "$link"
done
exec "$earlier/$name" "$@"
"""


def install_hook(location: Location) -> Path:
    """Add one line to a shell hook, or keep any other kind elsewhere and call it. Safe to repeat."""
    hook = _hook(location)
    if not (hook.is_relative_to(location.root) or hook.is_relative_to(location.common_dir)):
        raise BadInput(
            f"core.hooksPath points at {hook.parent}, which other repositories may share; "
            f"to review commits in all of them, add this line to its pre-commit:\n{_line(is_shared=False)}"
        )
    line = _line(is_shared=_is_tracked(hook, location))
    lock = location.common_dir / "fixer-bot" / "write.lock"
    try:
        hook.parent.mkdir(parents=True, exist_ok=True)
        lock.parent.mkdir(mode=0o700, exist_ok=True)
        # Of two runs at once, one could set the other's wrapper aside in place of the person's hook.
        with FileLock(lock), uninterrupted():
            _replace(hook, _script_with(line, hook, location))
    except OSError as error:
        raise CannotFinish(f"could not write {hook}, so it is as it was: {error.strerror}") from error
    return hook


def _script_with(line: str, hook: Path, location: Location) -> str:
    script = "" if hook.is_symlink() else _script(hook)
    if _OUR_LINE.search(script):
        return _OUR_LINE.sub(lambda _: line, script)
    if not os.path.lexists(hook):
        return f"#!/bin/sh\n{line}"
    shebang = _SHELL.match(script)
    if shebang and not _links_to(hook):
        return shebang[0] + line + script[shebang.end() :]
    _copy_aside(hook, location)
    return _WRAPPER.format(stem=hook.stem, name=hook.name, line=line, twin=_TWIN)


def _replace(hook: Path, script: str) -> None:
    """In one step, so that neither a kill nor a full disk leaves half of somebody's hook."""
    new = hook.with_name(f".{hook.name}.new-by-fixer-bot")
    try:
        new.write_bytes(os.fsencode(script))
        like = hook if hook.is_file() else new
        new.chmod(like.stat().st_mode | 0o111)
        os.replace(new, hook)
    finally:
        if os.path.lexists(new):
            new.unlink()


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


def _links_to(hook: Path) -> list[Path]:
    """The other hooks that are links to this one, which then acts by the name that it is called by."""
    links = (file for file in hook.parent.iterdir() if file != hook and file.is_symlink() and file.exists())
    return [link for link in links if hook.exists() and link.samefile(hook)]


def _copy_aside(hook: Path, location: Location) -> None:
    twin = hook.parent.with_name(hook.parent.name + _TWIN)
    kept = twin / hook.name
    if hook.parent == location.root:
        raise BadInput(f"{hook} can't take another line; have it run this:\n{_line(is_shared=True)}")
    if os.path.lexists(kept) and _content(kept) != _content(hook):
        raise BadInput(f"{hook} and {kept} differ; merge or remove one, then run init again")
    twin.mkdir(exist_ok=True)
    # Where the hooks are committed, the earlier one must be too, but not the links that ours makes.
    links = [link.name for link in _links_to(hook)]
    (twin / ".gitignore").write_text(
        "*\n" + "".join(f"!{name}\n" for name in (".gitignore", hook.name, *links))
    )
    for name in links:
        if not os.path.lexists(twin / name):
            (twin / name).symlink_to(hook.name)
    new = twin / ".new"
    new.unlink(missing_ok=True)
    shutil.copy(hook, new, follow_symlinks=False)
    os.replace(new, kept)


def _content(hook: Path) -> bytes:
    return os.fsencode(os.readlink(hook)) if hook.is_symlink() else hook.read_bytes()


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
