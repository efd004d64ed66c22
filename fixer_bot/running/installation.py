"""What the project's interpreter consists of, and what is lent to it."""

import json
import os
import shlex
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from fixer_bot import processes
from fixer_bot.errors import BadInput

WORKER = Path(__file__).resolve().with_name("worker")
_PYTEST = ("pytest", "_pytest", "pluggy", "iniconfig", "packaging", "pygments", "py")
# A test command such as `PYTHONPATH=src pytest` would drop the hooks and what is lent.
_WRAPPER = """#!/bin/sh
case "$FIXER_BOT_TESTS:$PYTHONPATH" in
    :* | *":$FIXER_BOT_TESTS/site"*) ;;
    *) export PYTHONPATH="$FIXER_BOT_TESTS/site:${PYTHONPATH:+$PYTHONPATH:}$FIXER_BOT_TESTS/lent" ;;
esac
"""
_PROBE = f"""
import sys
sys.path[:] = filter(None, sys.path)
import json, site
from importlib.util import find_spec
print(json.dumps([
    sys.executable, sys.version_info[:2], [sys.prefix, sys.base_prefix], sys.path,
    site.getuserbase() if site.ENABLE_USER_SITE else "", [name for name in {_PYTEST} if not find_spec(name)],
]))
"""


@dataclass(frozen=True)
class Installation:
    executable: Path
    version: tuple[int, ...]
    prefixes: tuple[Path, ...]
    search_path: tuple[Path, ...]
    extra_path: tuple[Path, ...]  # from the user's PYTHONPATH
    user_base: str
    lacks: tuple[str, ...]

    @property
    def borrows_pytest(self) -> bool:
        """Ours is pure Python, and from 3.11 on it needs no backports."""
        return "pytest" in self.lacks and self.version >= min(sys.version_info[:2], (3, 11))

    @property
    def why_no_pytest(self) -> str:
        missing = "pytest" in self.lacks and not self.borrows_pytest
        return f"{self.executable} has no pytest; install it there" if missing else ""

    @property
    def stamp(self) -> str:
        """Changes when a package is installed or removed."""
        times = [
            (str(path), path.stat().st_mtime_ns) for path in self.search_path if "-packages" in path.name
        ]
        return repr((str(self.executable), self.version, times))

    def folders(self, root: Path) -> list[Path]:
        """All that must be readable for it to start and import its packages."""
        homes = (Path.home(), Path.home() / ".local", root)
        prefixes, link = list(self.prefixes), self.executable
        while link.is_symlink():
            link = Path(os.path.normpath(link.parent / link.readlink()))
            prefixes.append(link.parent.parent)
        parts = ("bin", "lib", "lib64", "pyvenv.cfg")
        found = [
            each for top in prefixes for each in ([top / part for part in parts] if top in homes else [top])
        ]
        return [*found, *(path for path in self.search_path if not path.is_relative_to(root)), *self._lent()]

    def _lent(self) -> list[Path]:
        specs = (find_spec(name) for name in self.lacks if self.borrows_pytest)
        origins = [Path(spec.origin) for spec in specs if spec and spec.origin]
        return [origin.parent if origin.name == "__init__.py" else origin for origin in origins]

    def lend(self, folder: Path) -> None:
        """Fill a folder for `sys.path` with any pytest lent, and its `bin` with commands."""
        (folder / "bin").mkdir(parents=True)
        for path in self._lent():
            (folder / path.name).symlink_to(path)
        for name, arguments in (("python", ""), ("python3", ""), ("pytest", "-m pytest")):
            script = folder / "bin" / name
            script.write_text(f'{_WRAPPER}exec {shlex.quote(str(self.executable))} {arguments} "$@"\n')
            script.chmod(0o755)


def inspect_installation(executable: Path, root: Path) -> Installation:
    named = (root / entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry)
    extra = tuple(Path(os.path.abspath(path)) for path in named)
    # None of the repository's code may run yet, and a `sitecustomize.py` on the path would.
    outside = os.pathsep.join(str(path) for path in extra if not path.is_relative_to(root))
    said = processes.run(
        [executable, "-c", _PROBE], cwd=root, timeout=60, env=processes.environment(PYTHONPATH=outside)
    )
    try:
        real, version, prefixes, search_path, user_base, lacks = json.loads(
            said.stdout.strip().split("\n")[-1]
        )
    except (ValueError, TypeError):
        raise BadInput(
            f"{executable} is not a working Python 3; name one with --python\n{said.tail}"
        ) from None
    if version < [3, 8]:
        raise BadInput(f"{executable} is Python {version[0]}.{version[1]}; name 3.8 or later with --python")
    existing = tuple(Path(entry) for entry in search_path if os.path.exists(entry))
    return Installation(
        Path(real), tuple(version), tuple(map(Path, prefixes)), existing, extra, user_base, tuple(lacks)
    )
