"""Bubblewrap's work, inside the namespaces that `unshare` made. Run as `mounting.py PLAN COMMAND...`."""

import ctypes
import fcntl
import json
import os
import socket
import stat
import struct
import sys

_BIND_ALL = 0x1000 | 0x4000  # MS_BIND | MS_REC
_MOUNT_SETATTR, _AT_FDCWD, _AT_RECURSIVE, _READ_ONLY = 442, -100, 0x8000, 1
_CAPBSET_DROP, _SET_NO_NEW_PRIVS = 24, 38
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1
_DEVICES = tuple(f"/dev/{name}" for name in ("null", "zero", "full", "random", "urandom"))
_libc = ctypes.CDLL(None, use_errno=True)


def _check(result: int, action: str) -> None:
    if result != 0:
        sys.exit(f"could not {action}: {os.strerror(ctypes.get_errno())}")


def _set_read_only(path: str, read_only: bool) -> None:
    changes = struct.pack("4Q", _READ_ONLY * read_only, _READ_ONLY * (not read_only), 0, 0)
    scope = _AT_RECURSIVE * read_only
    size = ctypes.c_size_t(len(changes))
    _check(
        _libc.syscall(_MOUNT_SETATTR, _AT_FDCWD, os.fsencode(path), scope, changes, size), f"protect {path}"
    )


def _mount(access: str, path: str, source: int | None) -> None:
    if source is None or stat.S_ISDIR(os.fstat(source).st_mode):
        os.makedirs(path, exist_ok=True)
    elif not os.path.exists(path):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        os.close(os.open(path, os.O_CREAT))
    origin, flags = (b"tmpfs", 0) if source is None else (b"/proc/self/fd/%d" % source, _BIND_ALL)
    _check(_libc.mount(origin, os.fsencode(path), b"tmpfs", ctypes.c_ulong(flags), None), f"mount {path}")
    if access == "writable":
        _set_read_only(path, False)


def _arrange(mounts: list[tuple[str, str]]) -> None:
    _set_read_only("/", True)
    mounts = [("hidden", "/dev"), *(("readable", device) for device in _DEVICES), *mounts]
    # Opened first: once a folder is hidden, what is in it can't be named.
    sources = {path: os.open(path, os.O_PATH) for access, path in mounts if access != "hidden"}
    for access, path in mounts:
        _mount(access, path, sources.get(path))
    # A tmpfs is sticky, and there only a device's owner may open it with O_CREAT, as `>/dev/null` does.
    os.chmod("/dev", 0o755)
    for name, target in (("fd", ""), ("stdin", "0"), ("stdout", "1"), ("stderr", "2")):
        os.symlink(f"/proc/self/fd/{target}", f"/dev/{name}")
    os.makedirs("/dev/shm", exist_ok=True)
    os.mkdir("/dev/pts")
    if _libc.mount(b"devpts", b"/dev/pts", b"devpts", ctypes.c_ulong(0), b"newinstance,ptmxmode=0666") == 0:
        os.symlink("pts/ptmx", "/dev/ptmx")
    for source in sources.values():
        os.close(source)


def _drop_privileges() -> None:
    """With any capability left, the command could take the mounts away again."""
    with open("/proc/sys/kernel/cap_last_cap") as last:
        for capability in range(int(last.read()) + 1):
            _check(_libc.prctl(_CAPBSET_DROP, capability, 0, 0, 0), "drop a capability")
    _check(_libc.prctl(_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "forbid new privileges")


def main(plan_text: str, *command: str) -> None:
    plan = json.loads(plan_text)
    if not plan["network"]:
        with socket.socket() as handle:  # tests start servers of their own on the private loopback
            fcntl.ioctl(handle, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    _arrange(plan["mounts"])
    os.chdir(plan["cwd"])
    _drop_privileges()
    # A shell stays as process 1, which ignores signals that would end any other.
    os.execv("/bin/sh", ["sh", "-c", '"$@"; exit $?', "sh", *command])


if __name__ == "__main__":
    main(*sys.argv[1:])
