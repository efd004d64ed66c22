"""What each release offered. Pins are subsets: an addition passes, and a removal fails."""

import json
from pathlib import Path

FOLDER = Path(__file__).with_name("pinned")


def pinned(name):
    return json.loads((FOLDER / f"{name}.json").read_text())


def missing(wanted, found):
    return sorted(set(wanted) - set(found))


def keys_of(value, prefix=""):
    """Every key at any depth, as in `attempts[].findings[].rule`."""
    keys = set()
    if isinstance(value, list):
        for item in value:
            keys |= keys_of(item, f"{prefix}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            path = f"{prefix}.{key}" if prefix else key
            keys |= {path} | keys_of(item, path)
    return keys
