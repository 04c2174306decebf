"""The way to the server for one assignment."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import TypeVar

from ._errors import BatonError, Refused
from ._frames import Payload
from ._link import Link
from ._rest import Rest

log = logging.getLogger("baton_agent")

_Answer = TypeVar("_Answer")

FIRST_PAUSE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 5.0
# A fault may have left its change behind, so only a result, which is harmless to repeat, is sent again after one.
FAULTS = ("internal", "unavailable")


class Run:
    """Every frame and REST call that goes through it names the assignment."""

    def __init__(self, link: Link, rest: Rest, assignment_id: str) -> None:
        self.id = assignment_id
        self.rest = rest.under(assignment_id)
        self.task: asyncio.Task[None] | None = None
        """What `stop` cancels."""
        self.stopped = False
        self._link = link
        self._rest_outside = rest
        self._ended_as: str | None = None

    def stop(self) -> None:
        """The assignment has been cancelled or has timed out."""
        self.stopped = True
        if self.task:
            self.task.cancel()

    async def request(self, frame_type: str, **payload: object) -> Payload:
        # A result names its run in the payload alone. As a change under a run that has ended it would be refused,
        # and not kept as late.
        under = None if frame_type == "assignment_complete" else self.id
        return await self._link.request(frame_type, under=under, **payload)

    async def insist(self, send: Callable[[], Awaitable[_Answer]], *, is_result: bool = False) -> _Answer:
        """Sends until the agent is no longer paused. Raises the refusal if the run ends first."""
        pause = FIRST_PAUSE_SECONDS
        async with self._link.in_flight.call():
            while True:
                try:
                    return await send()
                except Refused as refusal:
                    passing = refusal.code == "agent_paused" or (is_result and refusal.code in FAULTS)
                    if not passing or not await self._is_wanted(is_result):
                        raise
                    if pause == FIRST_PAUSE_SECONDS:
                        log.warning("Assignment %s is waiting: %s", self.id, refusal)
                await asyncio.sleep(pause)
                pause = min(2 * pause, LONGEST_PAUSE_SECONDS)

    async def _is_wanted(self, is_result: bool) -> bool:
        if not self._link.running:
            return False
        if not self.stopped:
            return True
        # Time limits run on through a pause, and the server keeps a late result for a person to accept.
        return is_result and await self._may_have_timed_out()

    async def _may_have_timed_out(self) -> bool:
        """The frame that stops a run has no status, so that is asked for until the server gives it."""
        if self._ended_as is None:
            try:
                self._ended_as = (await self._rest_outside.get(f"/assignments/{self.id}"))["status"]
            except BatonError as error:
                log.warning("How assignment %s ended is not known: %s", self.id, error)
        return self._ended_as in (None, "timed_out")
