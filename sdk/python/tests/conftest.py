"""The real `baton` binary, a workspace for each test, and a network that can be cut."""

import asyncio
import contextlib
import json
import os
import subprocess
from pathlib import Path
from uuid import uuid4

import httpx
import pytest

TARGET = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parents[3] / "target"))
BINARY = os.environ.get("BATON_TEST_BINARY", TARGET / "debug" / "baton")
PATIENCE_SECONDS = 30


class Server:
    def __init__(self, data, *options):
        # Without the caller's BATON_* settings, which could point a test at real data.
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("BATON_")}
        self.environment = {**inherited, "BATON_DATA": str(data), "BATON_JSON": "1"}
        command = [BINARY, "serve", "--listen", "127.0.0.1:0", *options]
        self.process = subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE)
        self.url = json.loads(self.process.stdout.readline())["url"]

    def create_owner(self, workspace):
        options = ["--email", f"{workspace}@example.com", "--name", "Ada", "--workspace", workspace]
        command = [BINARY, "admin", "create-user", *options, "--password-stdin"]
        printed = subprocess.check_output(command, env=self.environment, input=b"correct horse battery")
        return json.loads(printed)["token"]


class Workspace:
    """As its owner sees it over REST. It has the agent `bot` and one channel."""

    def __init__(self, url, http):
        self.url, self.http = url, http

    async def call(self, method, route, **body):
        response = await self.http.request(method, route, json=body if method in ("POST", "PATCH") else None)
        assert response.is_success, response.text
        return response.json() if response.content else None

    async def until(self, route, holds):
        async with asyncio.timeout(PATIENCE_SECONDS):
            while not holds(found := await self.call("GET", route)):  # noqa: ASYNC110
                await asyncio.sleep(0.03)
        return found

    async def assign(self, description="Go", agent="bot"):
        made = await self.call("POST", "/assignments", agent=agent, channel_id=self.channel, description=description)
        return made["id"]

    async def ended(self, assignment):
        return await self.until(f"/assignments/{assignment}", lambda found: found["finished_at"])

    async def messages(self):
        page = await self.call("GET", f"/channels/{self.channel}/messages")
        return [message["content"] for message in page["items"]]


class Relay:
    """A way to the server that can be cut, or lose what the server says (`deaf`) or the agent says (`mute`)."""

    def __init__(self, server_url):
        self.port = httpx.URL(server_url).port
        self.deaf = self.mute = False
        self.lost = asyncio.Event()
        self.writers = []
        # Is given each connection's first request head and both its ends, and returns whether it has dealt with it.
        self.intercept = None

    def cut(self):
        self.deaf = self.mute = False
        for writer in self.writers:
            writer.close()

    async def accept(self, near_reader, near_writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.port)
        self.writers += [near_writer, far_writer]
        if self.intercept:
            head = await near_reader.readuntil(b"\r\n\r\n")
            if await self.intercept(head, near_reader, near_writer, far_reader, far_writer):
                return
            far_writer.write(head)
        await asyncio.gather(self.copy(near_reader, far_writer, False), self.copy(far_reader, near_writer, True))

    async def copy(self, reader, writer, from_server):
        with contextlib.closing(writer), contextlib.suppress(ConnectionError):
            while data := await reader.read(65536):
                if self.deaf if from_server else self.mute:
                    self.lost.set()
                else:
                    writer.write(data)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("data"), "--rate-limit", "0")
    with server.process:
        yield server
        server.process.terminate()


@pytest.fixture
async def workspace(server):
    slug = f"w{uuid4().hex[:8]}"
    headers = {"authorization": f"Bearer {server.create_owner(slug)}"}
    async with httpx.AsyncClient(base_url=f"{server.url}/api/v1/workspaces/{slug}", headers=headers) as http:
        workspace = Workspace(server.url, http)
        workspace.token = (await workspace.call("POST", "/agents", name="bot"))["token"]
        workspace.channel = (await workspace.call("POST", "/channels", name="work"))["id"]
        yield workspace


@pytest.fixture
async def relay(server):
    relay = Relay(server.url)
    async with await asyncio.start_server(relay.accept, "127.0.0.1", 0) as listener:
        relay.url = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
        yield relay
        listener.close()
        relay.cut()


@pytest.fixture
async def start():
    """Serves a bridge until the test ends, and gives its task."""
    tasks = []

    def start(bridge):
        tasks.append(asyncio.create_task(asyncio.wait_for(bridge.serve(), 2 * PATIENCE_SECONDS)))
        return tasks[-1]

    yield start
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
