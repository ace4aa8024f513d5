"""Keeping a bounded number of tasks under way, however many there are in all."""

import queue
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def as_finished(
    items: Iterable[Item], submit: Callable[[Item], Future[Result]], at_once: int
) -> Iterator[tuple[Item, Result]]:
    """Yield each item with its result. An item is read only when there is room for it."""
    finished: queue.SimpleQueue[Future[Result]] = queue.SimpleQueue()
    unfinished: dict[Future[Result], Item] = {}

    def next_finished() -> tuple[Item, Result]:
        future = finished.get()
        return unfinished.pop(future), future.result()

    try:
        for item in items:
            unfinished[future := submit(item)] = item
            future.add_done_callback(finished.put)
            if len(unfinished) >= at_once:
                yield next_finished()
        while unfinished:
            yield next_finished()
    finally:
        for future in unfinished:
            future.cancel()
