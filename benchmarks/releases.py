"""Published source releases as git repositories, fetched once from pip's index."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import urllib.request
from html import unescape
from pathlib import Path
from urllib.parse import urljoin

from filelock import FileLock

CACHE = Path(os.environ.get("FIXER_BOT_BENCHMARK_CACHE", Path.home() / ".cache" / "fixer-bot-benchmarks"))


def _pip(*args: str) -> str:
    return subprocess.run([sys.executable, "-m", "pip", *args], capture_output=True, text=True).stdout


def _index() -> str:
    """pip's help shows the index in force, whether that is configured or its default."""
    found = re.search(r"\(default\s+(\S+?://.*?)\)", _pip("download", "--help"), re.DOTALL)
    if not found:
        raise SystemExit("pip did not say which index it uses")
    return "".join(found[1].split()).rstrip("/")


def _plain(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _download(name: str, version: str, folder: Path) -> Path:
    page = f"{_index()}/{_plain(name)}/"
    with urllib.request.urlopen(page, timeout=180) as reply:
        links = re.findall(r'href="([^"#]+)', reply.read().decode())
    for suffix in (".tar.gz", ".zip", ".tar.bz2"):
        for link in links:
            if _plain(link.rpartition("/")[2]) == _plain(f"{name}-{version}{suffix}"):
                return Path(
                    urllib.request.urlretrieve(urljoin(page, unescape(link)), folder / f"sdist{suffix}")[0]
                )
    raise SystemExit(f"the index has no source release of {name} {version}")


def commit_all(top: Path) -> None:
    """Make a folder a repository, with one commit."""
    for command in (
        "init -q",
        "config gc.auto 0",
        "config core.looseCompression 1",
        "config user.name Benchmark",
        "config user.email benchmark@localhost",
        "add -A -f",
        "commit -q -m Release",
    ):
        subprocess.run(["git", *command.split()], cwd=top, check=True, capture_output=True)


def release(requirement: str) -> Path:
    """The cached repository of `name==version`. It is shared: copy it before changing it."""
    name, version = requirement.split("==")
    target = CACHE / "releases" / f"{_plain(name)}-{version}"
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"), tempfile.TemporaryDirectory(dir=target.parent) as temporary:
        if not target.exists():
            shutil.unpack_archive(_download(name, version, Path(temporary)), Path(temporary, "unpacked"))
            (top,) = (each for each in Path(temporary, "unpacked").iterdir() if each.is_dir())
            for file in (top, *top.rglob("*")):
                os.chown(file, os.getuid(), os.getgid(), follow_symlinks=False)
            commit_all(top)
            top.rename(target)
    return target


def copy_of(requirement: str, folder: Path) -> Path:
    """A repository of the release that the caller may change."""
    return shutil.copytree(release(requirement), folder, symlinks=True)
