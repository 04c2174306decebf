"""Ends the calls that are under way when the bridge stops, in whichever task they were made."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from ._errors import BatonError


class InFlight:
    def __init__(self) -> None:
        self._deadlines: set[asyncio.Timeout] = set()

    @contextlib.asynccontextmanager
    async def call(self) -> AsyncIterator[None]:
        """`end` interrupts the block with a `BatonError`. A task that is cancelled as well stays cancelled."""
        deadline = asyncio.timeout(None)
        try:
            async with deadline:
                self._deadlines.add(deadline)
                yield
        except TimeoutError:
            if not deadline.expired():
                raise
            raise BatonError("The bridge stopped during the call, which may or may not count.") from None
        finally:
            self._deadlines.discard(deadline)

    def end(self) -> None:
        while self._deadlines:
            self._deadlines.pop().reschedule(0)
