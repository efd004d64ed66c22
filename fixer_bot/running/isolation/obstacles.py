"""Why a machine can't isolate code, and what would let it."""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from fixer_bot.running.isolation import confinement

# A kernel setting, the value at which it forbids user namespaces, and one that allows them.
_SWITCHES = (
    ("user.max_user_namespaces", "0", "15000"),
    ("kernel.unprivileged_userns_clone", "0", "1"),
    ("kernel.apparmor_restrict_unprivileged_userns", "1", "0"),
)
_CONTAINER_MARKS = (".dockerenv", "run/.containerenv")
_DOCKER_OPTIONS = "--security-opt seccomp=unconfined --security-opt apparmor=unconfined"


def why_no_isolation(top: Path = Path("/")) -> str:
    """`top` is the root of the file system."""
    if sys.platform != "linux":
        return "isolation needs Linux, so use a Linux machine or container"
    has_bubblewrap = shutil.which("bwrap") is not None
    cures = _cures(top)
    if not has_bubblewrap:
        return "; ".join(["install bubblewrap", *cures])
    said = confinement.trial("bubblewrap").tail or "it gives no reason"
    return "; ".join([f"bubblewrap is installed but can't start ({said})", *cures])


def _cures(top: Path) -> list[str]:
    cures = []
    if _is_container(top) and _is_filtered(top):
        cures.append(f"this container's profile forbids namespaces, so start it with `{_DOCKER_OPTIONS}`")
    for name, forbidding, allowing in _SWITCHES:
        if _read(top / "proc/sys" / name.replace(".", "/")) == forbidding:
            cures.append(
                f"the kernel forbids user namespaces, so run `sysctl -w {name}={allowing}` on the host"
            )
    return cures


def _is_container(top: Path) -> bool:
    return "KUBERNETES_SERVICE_HOST" in os.environ or any((top / mark).exists() for mark in _CONTAINER_MARKS)


def _is_filtered(top: Path) -> bool:
    """By seccomp, which refuses the namespaces, or by AppArmor, which refuses the mounts in them."""
    return "Seccomp:\t2" in _read(top / "proc/self/status") or "(enforce)" in _read(
        top / "proc/self/attr/current"
    )


def _read(file: Path) -> str:
    with suppress(OSError):
        return file.read_text().strip()
    return ""
