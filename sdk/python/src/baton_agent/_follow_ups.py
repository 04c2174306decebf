"""What is said to a run while it is under way."""

import asyncio
import contextlib
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Literal

from ._frames import Payload
from ._run import Run

# The server quotes only the start of a long question.
QUOTED_CHARS = 400
LOOK_AGAIN_SECONDS = 5.0


@dataclass(frozen=True)
class FollowUp:
    kind: Literal["instruction", "answer", "changes"]
    text: str
    author: str
    question: str | None
    """What an answer is to."""


class FollowUps:
    """Holds them until the handler takes them. The server starts another run for those that it never does."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._seen: set[str] = set()
        self._waiting: dict[str, FollowUp] = {}
        self._arrived = asyncio.Event()
        self._taking = asyncio.Lock()

    def add(self, said: Payload) -> None:
        """Each new connection brings again what has not been taken."""
        if said["id"] not in self._seen:
            self._seen.add(said["id"])
            author = said["by"]["name"] if said["by"] else "Baton"
            self._waiting[said["id"]] = FollowUp(said["kind"], said["text"], author, said["question"])
            self._arrived.set()

    async def take_all(self) -> list[FollowUp]:
        """If it fails halfway, the next call gives them all: acknowledging one twice does no harm."""
        async with self._taking:
            taken = dict(self._waiting)
            for follow_up_id in taken:
                await self._acknowledge(follow_up_id)
            for follow_up_id in taken:
                self._waiting.pop(follow_up_id, None)
            return list(taken.values())

    async def answer_to(self, question: str, asked: Awaitable[None]) -> str | None:
        """It reads the assignment, because nothing is pushed for a question that is resolved without a word."""
        start, earlier = question.strip()[:QUOTED_CHARS], set(self._seen)
        await asked
        while True:
            self._arrived.clear()
            run = await self._run.rest.get(f"/assignments/{self._run.id}")
            still_open = [*run.get("earlier_escalations", []), *filter(None, [run["escalation"]])]
            if not any(start in escalation["reason"] for escalation in still_open):
                break
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._arrived.wait(), LOOK_AGAIN_SECONDS)
        for said in run.get("follow_ups", []):
            if said["id"] not in earlier and start in (said["question"] or ""):
                await self._acknowledge(said["id"])
                self._seen.add(said["id"])
                self._waiting.pop(said["id"], None)
                return str(said["text"])
        return None

    async def _acknowledge(self, follow_up_id: str) -> None:
        run = self._run
        await run.insist(lambda: run.request("follow_up_ack", assignment_id=run.id, follow_up_id=follow_up_id))
