"""A stand-in for the server on loopback, which records what an agent sends and refuses what it is told to."""

import asyncio
import contextlib
import json
from dataclasses import dataclass

from websockets.asyncio.server import serve


@dataclass
class Call:
    kind: str
    """A frame's type, or the last part of a request's path."""
    run: str | None
    body: dict | bytes


async def until(holds):
    async with asyncio.timeout(10):
        while not holds():  # noqa: ASYNC110
            await asyncio.sleep(0.005)


class Fake:
    def __init__(self):
        self.accepted, self.refused = [], []
        # The code that each kind of call is refused with.
        self.refusals = {}
        # The kinds of call that get no answer.
        self.ignored = set()
        self.statuses = {}
        self.socket = None

    @contextlib.asynccontextmanager
    async def listening(self):
        async with (
            serve(self.converse, "127.0.0.1", 0) as bridge,
            await asyncio.start_server(self.accept, "127.0.0.1", 0) as front,
        ):
            self.bridge_port = bridge.sockets[0].getsockname()[1]
            self.url = f"http://127.0.0.1:{front.sockets[0].getsockname()[1]}"
            yield self

    def bodies(self, kind):
        return [call.body for call in self.accepted if call.kind == kind]

    async def push(self, kind, **payload):
        await until(lambda: self.socket)
        await self.socket.send(json.dumps({"type": kind, "payload": payload}))

    async def assign(self, run):
        work = {"description": "Go", "messages": [], "tools": [], "handoff": {"task_id": "T-1"}}
        await self.push("assignment", assignment_id=run, channel_id="c", **work)

    async def end(self, run, status):
        self.statuses[run] = status
        await self.push("assignment_cancelled", assignment_id=run, reason="Enough.")

    def judge(self, call):
        code = self.refusals.get(call.kind)
        (self.refused if code else self.accepted).append(call)
        return code

    async def converse(self, socket):
        await socket.recv()
        self.socket = socket
        await self.push("bridge_auth_result", success=True)
        await self.push("bridge_welcome", workspace_slug="acme")
        async for text in socket:
            frame = json.loads(text)
            if code := self.judge(Call(frame["type"], frame.get("assignment_id"), frame["payload"])):
                await self.push("bridge_error", id=frame["id"], code=code, message="No.")
            elif frame["type"] in self.ignored:
                continue
            elif frame["type"] == "artifact_upload_request":
                url = f"{self.url}/upload"
                await self.push("artifact_upload_ready", request_id=frame["id"], artifact_id="file", upload_url=url)
            else:
                await self.push("ack", id=frame["id"])

    async def accept(self, reader, writer):
        """REST and the bridge share one address, so a WebSocket is passed on to its own listener."""
        with contextlib.closing(writer), contextlib.suppress(ConnectionError, asyncio.IncompleteReadError):
            head = await reader.readuntil(b"\r\n\r\n")
            if head.startswith(b"GET /bridge/ws "):
                far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.bridge_port)
                far_writer.write(head)
                await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))
            else:
                writer.write(await self.answer(head, reader))

    async def answer(self, head, reader):
        request, *lines = head.decode().strip().split("\r\n")
        headers = dict(line.lower().split(": ", 1) for line in lines)
        method, path, _ = request.split()
        kind, body = path.rpartition("/")[2], await reader.readexactly(int(headers.get("content-length", 0)))
        code = self.judge(Call(kind, headers.get("baton-assignment"), json.loads(body) if method == "POST" else body))
        if kind in self.ignored:
            return await reader.read()
        text = json.dumps({"code": code, "detail": "No."} if code else {"status": self.statuses.get(kind)})
        status, media = ("403 Forbidden", "problem+json") if code else ("200 OK", "json")
        return f"HTTP/1.1 {status}\r\ncontent-type: application/{media}\r\nconnection: close\r\n\r\n{text}".encode()


async def copy(reader, writer):
    with contextlib.closing(writer):
        while data := await reader.read(65536):
            writer.write(data)
