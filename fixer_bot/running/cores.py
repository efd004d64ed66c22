"""Spreading runs of foreign code over the machine's cores."""

import contextvars
import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_CORES = 8  # each needs a scratch copy of the project


def usable_cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MOST_CORES)


def side_by_side(
    work: Callable[[Item], Result], items: Sequence[Item], *, at_once: bool = True
) -> list[Result]:
    """In daemon threads, as a pool's are joined at exit and would outlast Ctrl-C."""
    if len(items) == 1 or not at_once:
        return [work(item) for item in items]
    answers: list[Future[Result]] = [Future() for _ in items]

    def answer(item: Item, future: Future[Result]) -> None:
        try:
            future.set_result(work(item))
        except BaseException as error:
            future.set_exception(error)

    # The context carries the family of processes that an interrupt ends.
    threads = [
        Thread(target=contextvars.copy_context().run, args=(answer, item, future), daemon=True)
        for item, future in zip(items, answers, strict=True)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return [future.result() for future in answers]
