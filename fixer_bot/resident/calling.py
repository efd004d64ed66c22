"""The caller's side. Whatever goes wrong before a run has begun, the caller runs the program itself."""

from __future__ import annotations

import os
import socket
import sys
from zlib import crc32

from fixer_bot.resident import serving

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

SWITCH = "FIXER_BOT_RESIDENT"
IDLE_SECONDS = 1800  # longer than most pauses between the commits of one sitting
# Python and the loader read these once, so a fork can't be given others.
_READ_AT_START = ("LANG", "LC_ALL", "LC_CTYPE", "LD_")
# Libraries look at these as they are imported. Nothing else of the environment stays in a resident.
_NEEDED_TO_LOAD = ("PATH", "HOME")
_PATIENCE = 20  # seconds for a resident to load, which takes under one


def idle_seconds() -> int:
    """How long a resident waits for its next run. With 0 there is none."""
    setting = os.environ.get(SWITCH) or str(IDLE_SECONDS)
    # Elsewhere a process can't see how its peer is confined.
    return int(setting) if setting.isdecimal() and sys.platform == "linux" else 0


class Run:
    """A run that has begun. It leads the process group `process`, and is killed by `close`."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self.process = self._number()

    def wait(self, timeout: float | None = None) -> int:
        """The exit code, or minus the signal that ended it. Raises OSError if that is never told."""
        self._connection.settimeout(timeout)
        return self._number()

    def close(self) -> None:
        self._connection.close()

    def _number(self) -> int:
        data = self._connection.recv(serving.NUMBER.size, socket.MSG_WAITALL)
        if len(data) < serving.NUMBER.size:
            raise ConnectionError("the resident process has ended")
        return int(serving.NUMBER.unpack(data)[0])


class Resident:
    """The one that runs `program` under `python`, a command such as `["/usr/bin/python3", "-I"]`.

    It keeps `modules` loaded too.
    """

    def __init__(
        self, python: Sequence[str], program: str, environment: Mapping[str, str], modules: Sequence[str] = ()
    ) -> None:
        self._command = [*python, serving.__file__, program, str(idle_seconds()), *modules]
        self._environment = dict(environment)
        read = _READ_AT_START if "-I" in python else (*_READ_AT_START, "PYTHON")
        self._start_up = {name: value for name, value in environment.items() if name.startswith(read)}
        if searched := self._start_up.get("PYTHONPATH"):
            self._start_up["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, searched.split(os.pathsep)))

    def run(self, arguments: list[str], folder: str, files: Mapping[int, int]) -> Run | None:
        """Begin a run, whose descriptor `n` is our `files[n]`. None means that nothing has run."""
        if not idle_seconds() or len(files) > serving.MOST_FILES:
            return None
        for _ in range(2):  # a resident that is out of date ends at the first call
            connection = socket.socket(socket.AF_UNIX)
            try:
                self._start()
                connection.settimeout(_PATIENCE)
                connection.connect(self._address())
                if serving.is_peer(connection):
                    serving.send(connection, self._request(arguments, folder, files), list(files.values()))
                    return Run(connection)
            except TimeoutError:
                connection.close()
                break
            except OSError:
                pass
            connection.close()
        return None

    def _request(self, arguments: list[str], folder: str, files: Mapping[int, int]) -> serving.Request:
        return {
            "arguments": arguments,
            "folder": folder,
            "environment": self._environment,
            "umask": _umask(),
            "descriptors": list(files),
        }

    def _start(self) -> None:
        """Unless it is running: only one process can hold an address. Calls wait there while it loads."""
        with socket.socket(socket.AF_UNIX) as listener:
            try:
                listener.bind(self._address())
            except OSError:
                return
            listener.listen()
            import subprocess

            needed = {name: value for name, value in self._environment.items() if name in _NEEDED_TO_LOAD}
            subprocess.run(
                self._command,
                cwd="/",
                env=self._start_up | needed,
                stdin=listener.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

    def _address(self) -> str:
        """An abstract socket, which leaves no file. Its name stands for all that a fork inherits."""
        with open("/proc/self/limits") as limits:
            resources = (limits.read(), os.nice(0), os.sched_getaffinity(0))
        parts = (self._command, sorted(self._start_up.items()), serving.confinement("self"), resources)
        return "\0fixer-bot-" + "".join(f"{crc32(ascii(part).encode()):08x}" for part in parts)


def _umask() -> int:
    """`os.umask` reads it only by setting it, which other threads would notice."""
    with open("/proc/self/status") as status:
        return next((int(line.split()[1], 8) for line in status if line.startswith("Umask")), 0o022)
