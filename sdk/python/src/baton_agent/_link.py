"""A connection that outlives its sockets: it reconnects, and sends each request until the server answers it."""

import asyncio
import logging
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn
from uuid import uuid4

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidHandshake

from ._errors import BatonError, Replaced
from ._frames import Frame, Payload
from ._identity import Identity
from ._in_flight import InFlight

log = logging.getLogger("baton_agent")

HEARTBEAT_SECONDS = 30
FIRST_PAUSE_SECONDS = 0.25
# Well inside the 30 seconds that an agent has to acknowledge an assignment.
LONGEST_PAUSE_SECONDS = 5.0


@dataclass
class _Request:
    text: str
    answer_type: str
    answer: asyncio.Future[Payload]


class Link:
    def __init__(self, url: str, identity: Identity) -> None:
        self._url = f"{url.replace('http', 'ws', 1).rstrip('/')}/bridge/ws"
        self._identity = identity
        self._unanswered: dict[str, _Request] = {}
        self._outgoing: asyncio.Queue[str] = asyncio.Queue()
        self._pause = FIRST_PAUSE_SECONDS
        self._answers_mentions = asyncio.Event()
        self.running = False
        self.in_flight = InFlight()

    def answer_mentions(self) -> None:
        self._answers_mentions.set()

    async def request(self, frame_type: str, *, under: str | None = None, **payload: object) -> Payload:
        """Returns once the server has committed the frame, which counts once however often it was sent.

        `under` is the id of the assignment that the change belongs to.
        """
        if not self.running:
            raise BatonError("The bridge has stopped, so nothing more can be sent.")
        frame_id, answer_type = uuid4().hex, "ack"
        if frame_type == "artifact_upload_request":
            payload["request_id"], answer_type = frame_id, "artifact_upload_ready"
        text = Frame(frame_type, payload, frame_id, under).text()
        request = self._unanswered[frame_id] = _Request(text, answer_type, asyncio.Future())
        self._outgoing.put_nowait(text)
        try:
            async with self.in_flight.call():
                return await request.answer
        finally:
            del self._unanswered[frame_id]

    async def run(self, on_push: Callable[[Frame], None]) -> NoReturn:
        """Passes on the frames that answer no request. Raises when connecting again would not help."""
        self.running = True
        try:
            await self._stay_connected(on_push)
        finally:
            self.running = False
            self.in_flight.end()

    async def _stay_connected(self, on_push: Callable[[Frame], None]) -> NoReturn:
        while True:
            try:
                async with connect(self._url, max_size=None) as socket:
                    mentions = self._answers_mentions.is_set()
                    await self._identity.sign_in(socket, mentions=mentions)
                    await self._serve(socket, on_push, mentions=mentions)
            except (OSError, EOFError, ConnectionClosed, InvalidHandshake) as error:
                log.warning("No connection to %s, trying again: %s", self._url, error)
            await asyncio.sleep(self._pause * random.uniform(0.5, 1))
            self._pause = min(2 * self._pause, LONGEST_PAUSE_SECONDS)

    async def _serve(self, socket: ClientConnection, on_push: Callable[[Frame], None], *, mentions: bool) -> NoReturn:
        log.info("Connected to %s", self._url)
        self._pause = FIRST_PAUSE_SECONDS
        self._outgoing = asyncio.Queue()
        for request in self._unanswered.values():
            self._outgoing.put_nowait(request.text)
        senders = [asyncio.create_task(self._send(socket)), asyncio.create_task(self._beat())]
        renewal = [] if mentions else [asyncio.create_task(self._close_to_answer_mentions(socket))]
        try:
            while True:
                self._receive(Frame.parse(await socket.recv()), on_push)
        finally:
            for task in (*senders, *renewal):
                task.cancel()
            await asyncio.gather(*senders, *renewal, return_exceptions=True)

    async def _close_to_answer_mentions(self, socket: ClientConnection) -> None:
        """Only a new connection can tell the server of a handler that is added late."""
        await self._answers_mentions.wait()
        await socket.close()

    async def _send(self, socket: ClientConnection) -> NoReturn:
        while True:
            await socket.send(await self._outgoing.get())

    async def _beat(self) -> NoReturn:
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            self._outgoing.put_nowait(Frame("heartbeat", {}).text())

    def _receive(self, frame: Frame, on_push: Callable[[Frame], None]) -> None:
        if frame.type == "bridge_error" and frame.payload["code"] == "unavailable":
            # The server is busy or has lost its database. Connecting again waits a little, and sends requests again.
            raise ConnectionError(frame.payload["message"])
        request = self._unanswered.get(frame.payload.get("request_id") or frame.payload.get("id", ""))
        if request and not request.answer.done():
            if frame.type == request.answer_type:
                request.answer.set_result(frame.payload)
            elif frame.type == "bridge_error":
                request.answer.set_exception(frame.refusal())
        elif frame.type != "bridge_error":
            on_push(frame)
        elif frame.payload["code"] == "replaced":
            raise Replaced(frame.payload["message"])
        else:
            log.warning("The server says: %s", frame.payload["message"])
