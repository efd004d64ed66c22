"""Where fixer-bot's own files are."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def shipped(name: str) -> Path:
    """A data folder: inside the package when installed from a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name


def _xdg(variable: str, default: str) -> Path:
    value = os.environ.get(variable, "")
    return (Path(value) if os.path.isabs(value) else Path.home() / default) / "fixer-bot"


def cache_folder() -> Path:
    """Scratch trees and caches. It holds copies of the user's code, so only the owner may enter."""
    folder = _xdg("XDG_CACHE_HOME", ".cache")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder.resolve()


@contextmanager
def temporary_folder(parent: Path | None = None) -> Iterator[Path]:
    """`TemporaryDirectory` recurses without end in its clean-up if the parent has become read-only."""
    folder = Path(tempfile.mkdtemp(prefix="fixer-bot-", dir=parent))
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def user_settings_file() -> Path:
    return _xdg("XDG_CONFIG_HOME", ".config") / "config.toml"
