"""How often Python looks for garbage in a run, with or without the resident process."""

import gc

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def collect_seldom() -> None:
    """A run keeps most of what it makes, so collecting at Python's usual 700 objects only costs time."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
