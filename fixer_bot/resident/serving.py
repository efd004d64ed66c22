"""The resident's side: `python serving.py PROGRAM IDLE_SECONDS [MODULE ...]`. Its stdin is the socket.

It may run under the project's Python, 3.8 or later, so it imports only the standard library.
"""

from __future__ import annotations

import array
import fcntl
import gc
import json
import os
import signal
import socket
import struct
import sys
import time

TYPE_CHECKING = False  # `typing` is slow to import, and every caller imports this module
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import NoReturn, TypedDict

    class Request(TypedDict):
        arguments: list[str]
        folder: str
        environment: dict[str, str]
        umask: int
        descriptors: list[int]  # the numbers that the files sent are to have


NUMBER = struct.Struct("i")
MOST_FILES = 64
_CREDENTIALS = struct.Struct("3i")
_NAMESPACES = ("ns/user", "ns/mnt", "ns/net", "ns/pid", "root")
_PRIVILEGES = ("Uid", "Gid", "Groups", "CapEff", "NoNewPrivs", "Seccomp")
_LOOK_EVERY = 20  # seconds between looks at whether the installation is still the same


def confinement(process: int | str) -> str:
    """What a process may see and do. A run in a sandbox must never be handed to a resident outside it."""
    with open(f"/proc/{process}/status") as status:
        privileges = [line for line in status if line.startswith(_PRIVILEGES)]
    namespaces = [os.readlink(f"/proc/{process}/{name}") for name in _NAMESPACES]
    return repr((privileges, namespaces))


def is_peer(connection: socket.socket) -> bool:
    """Whether the other end is the same user, confined in the same way. Anyone may use an abstract socket."""
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
    process, user, _ = _CREDENTIALS.unpack(credentials)
    return user == os.geteuid() and confinement(process) == confinement("self")


def main() -> None:
    import runpy

    listener = socket.socket(fileno=os.dup(0))
    os.dup2(1, 0)  # the null device
    if os.fork():
        return  # so that the caller has no child to wait for
    listener.listen()  # from now on, callers see this process as their peer
    program, idle_seconds = sys.argv[1], float(sys.argv[2])
    started = time.time()
    gc.disable()
    functions = runpy.run_path(program)
    data_files = functions["load"]()
    for module in sys.argv[3:]:
        __import__(module)
    gc.freeze()  # a collection in a copy would touch, and so duplicate, every page
    gc.enable()
    signal.signal(signal.SIGCHLD, _reap)
    for number in (signal.SIGTERM, signal.SIGHUP):  # the first caller may have ignored them
        signal.signal(number, signal.SIG_DFL)
    _serve(listener, functions["main"], _Installation([program, *data_files], started), idle_seconds)


class _Installation:
    """All that was loaded, and the folders that it was found in."""

    def __init__(self, files: list[str], started: float) -> None:
        modules = [getattr(module, "__file__", None) for module in list(sys.modules.values())]
        # Not every folder of `sys.path`: an editable install puts the project's own there.
        sites = [folder for folder in sys.path if folder.endswith("-packages") and os.path.isdir(folder)]
        path_files = [
            f"{site}/{name}" for site in sites for name in os.listdir(site) if name.endswith(".pth")
        ]
        searched = os.environ.get("PYTHONPATH", "").split(os.pathsep)
        self._paths = [sys.executable, *files, *filter(None, modules), *sites, *path_files, *searched]
        self._stamps = self._now()
        self._changed_while_loading = max(self._stamps) > started

    def _now(self) -> list[float]:
        return [os.stat(path).st_ctime if os.path.exists(path) else 0 for path in self._paths]

    def is_current(self) -> bool:
        return not self._changed_while_loading and self._now() == self._stamps


def _serve(
    listener: socket.socket,
    run: Callable[[], object],
    installation: _Installation,
    idle_seconds: float,
) -> None:
    """Returns when idle or out of date. A caller who is left with no answer runs the program itself."""
    listener.settimeout(min(idle_seconds, _LOOK_EVERY))
    last_used = time.time()
    while time.time() - last_used < idle_seconds:
        try:
            connection, _ = listener.accept()
        except socket.timeout:
            if installation.is_current():
                continue
            return
        last_used = time.time()
        if not installation.is_current():
            listener.close()  # before the connection, so that the caller can start the next resident
            return
        # The request holds the caller's environment, so only a fork ever reads it.
        if os.fork() == 0:
            try:
                listener.close()
                _supervise(connection, run)
            finally:
                os._exit(0)
        connection.close()


def _reap(*_: object) -> None:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        pass


def _supervise(connection: socket.socket, run: Callable[[], object]) -> None:
    """Run a copy, and tell the caller how it ended. If the caller ends first, however that is, so does it."""
    import threading

    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if not is_peer(connection):
        return
    request, files = _receive(connection)
    copy = os.fork()
    if copy == 0:
        os.setsid()
        connection.sendall(NUMBER.pack(os.getpid()))
        connection.close()
        _become(request, files)
        _run_to_the_end(run)
    for file in files:
        os.close(file)

    def follow_the_caller() -> None:
        try:
            connection.recv(1)
        finally:
            os.killpg(copy, signal.SIGKILL)

    threading.Thread(target=follow_the_caller, daemon=True).start()
    _, status = os.waitpid(copy, 0)
    code = -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
    connection.sendall(NUMBER.pack(code))


def send(connection: socket.socket, request: Request, files: Sequence[int]) -> None:
    message = json.dumps(request).encode()
    rights = (socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", files))
    connection.sendmsg([NUMBER.pack(len(message))], [rights])
    connection.sendall(message)


def _receive(connection: socket.socket) -> tuple[Request, list[int]]:
    length, rights, _, _ = connection.recvmsg(NUMBER.size, socket.CMSG_SPACE(MOST_FILES * NUMBER.size))
    request: Request = json.loads(connection.recv(NUMBER.unpack(length)[0], socket.MSG_WAITALL))
    return request, list(array.array("i", rights[0][2]))


def _become(request: Request, files: list[int]) -> None:
    """Take on what a child of the caller would have inherited."""
    out_of_the_way = max(*files, *request["descriptors"]) + 1
    moved = [fcntl.fcntl(file, fcntl.F_DUPFD, out_of_the_way) for file in files]
    for file in files:
        os.close(file)
    for file, number in zip(moved, request["descriptors"]):
        os.dup2(file, number)
        os.close(file)
    if os.isatty(1):
        sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    os.chdir(request["folder"])
    os.umask(request["umask"])
    os.environ.clear()
    os.environ.update(request["environment"])
    time.tzset()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.argv = request["arguments"]


def _run_to_the_end(run: Callable[[], object]) -> NoReturn:
    """As the interpreter would, but for freeing every object at the end."""
    code = 1
    try:
        try:
            run()
            code = 0
        except SystemExit as exit:
            if isinstance(exit.code, int) or exit.code is None:
                code = exit.code or 0
            else:
                print(exit.code, file=sys.stderr)
        except BaseException:
            sys.excepthook(*sys.exc_info())
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(code)


if __name__ == "__main__":
    main()
