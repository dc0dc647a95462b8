"""The bridge from synchronous callers to asynchronous code."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")


def wait_for(awaitable: Awaitable[T]) -> T:
    """Finish an awaitable, even where an event loop is already running, as in a notebook."""

    async def finish() -> T:
        return await awaitable

    if not _loop_is_running():
        return asyncio.run(finish())
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, finish()).result()


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
