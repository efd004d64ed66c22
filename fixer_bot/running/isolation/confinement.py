"""Confining a command: no network, no writes but where allowed, no sight of the user's own files."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from fixer_bot import processes

Mechanism = Literal["bubblewrap", "unshare", "none"]
Access = Literal["hidden", "readable", "writable"]

_PRIVATE = ("/home", "/root", "/tmp", "/var/tmp", "/run", "/var/run")
# Name resolution and the usual databases, and not the sockets beside them, such as Docker's.
_SERVICES = ("/run/systemd/resolve", "/run/resolvconf", "/run/postgresql", "/run/mysqld")
_HOME_VARIABLES = (
    "HOME",
    "XDG_CONFIG_HOME",
    "XDG_CACHE_HOME",
    "XDG_DATA_HOME",
    "XDG_RUNTIME_DIR",
    "RUNNER_TEMP",
)


@dataclass(frozen=True)
class Confinement:
    """Whatever isn't named is readable, except for home and temporary folders, which look empty."""

    hidden: tuple[Path, ...] = ()
    readable: tuple[Path, ...] = ()
    writable: tuple[Path, ...] = ()
    network: bool = False

    def mounts(self) -> list[tuple[Access, str]]:
        """Outermost first, so that each stands over the one around it."""
        homes = filter(None, map(os.environ.get, _HOME_VARIABLES))
        private = (*_PRIVATE, *homes, *map(str, self.hidden))
        hidden = {os.path.realpath(path) for path in private if os.path.isdir(path)}
        found: dict[str, Access] = dict.fromkeys(hidden - {"/"}, "hidden")
        for path in _spellings((*self.readable, *map(Path, _SERVICES if self.network else ()))):
            found.setdefault(path, "readable")
        found.update(dict.fromkeys(_spellings(self.writable), "writable"))
        needed: dict[str, Access] = {}
        for path in sorted(found, key=lambda path: Path(path).parts):
            around = next((needed[str(up)] for up in Path(path).parents if str(up) in needed), "readable")
            if found[path] != around:
                needed[path] = found[path]
        return [(access, path) for path, access in needed.items()]


def _spellings(paths: tuple[Path, ...]) -> Iterator[str]:
    """As written and as resolved: a symlink on the way may be in a hidden folder."""
    for path in paths:
        if os.path.exists(path):
            yield from (os.path.abspath(path), os.path.realpath(path))


def confined(mechanism: Mechanism, confinement: Confinement, cwd: Path) -> list[str]:
    """The words to put before a command."""
    if mechanism == "bubblewrap":
        # Docker masks parts of /proc, and the kernel then refuses a new one. An empty one hides as much.
        has_proc = _tried(_bubblewrap(Confinement(), Path("/"), "--proc")).code == 0
        return _bubblewrap(confinement, cwd, "--proc" if has_proc else "--tmpfs")
    if mechanism == "unshare":
        words = [_program("unshare"), "--map-root-user", "--mount", "--ipc"]
        words += [] if confinement.network else ["--net"]
        words += ["--pid", "--fork", "--kill-child", "--mount-proc"]
        plan = json.dumps({"mounts": confinement.mounts(), "network": confinement.network, "cwd": str(cwd)})
        return [*words, sys.executable, "-IS", str(Path(__file__).with_name("mounting.py")), plan]
    return []


def _bubblewrap(confinement: Confinement, cwd: Path, proc_option: str) -> list[str]:
    words = [_program("bwrap"), "--unshare-all", "--cap-drop", "ALL"]
    words += ["--share-net"] if confinement.network else []
    words += ["--ro-bind", "/", "/", "--dev", "/dev", proc_option, "/proc"]
    for access, path in confinement.mounts():
        option = "--bind" if access == "writable" else "--ro-bind"
        words += ["--tmpfs", path] if access == "hidden" else [option, path, path]
    return [*words, "--chdir", str(cwd), "--"]


def _program(name: str) -> str:
    return shutil.which(name) or name


def strongest() -> Mechanism:
    mechanisms: tuple[Mechanism, ...] = ("bubblewrap", "unshare")
    return next(filter(starts, mechanisms), "none")


def starts(mechanism: Mechanism) -> bool:
    """Whether it is installed and really works here: containers and some distributions forbid namespaces."""
    return trial(mechanism).code == 0


def trial(mechanism: Mechanism) -> processes.Exit:
    """How a command that does nothing ends under it."""
    return _tried(confined(mechanism, Confinement(), Path("/")))


def _tried(prefix: list[str]) -> processes.Exit:
    return _ended((*prefix, "/bin/sh", "-c", ":"))


@cache
def _ended(command: tuple[str, ...]) -> processes.Exit:
    return processes.run(command, cwd=Path("/"), timeout=30)


def describe(mechanism: Mechanism, network: bool) -> str:
    if mechanism == "none":
        return "none: a scrubbed environment and limits, but files and the network are in reach"
    reach = "network open" if network else "no network"
    return f"{mechanism}: {reach}, no writes outside the scratch tree, home folder hidden"
