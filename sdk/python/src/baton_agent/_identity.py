"""Gets a new socket welcomed: joins, authenticates and refreshes."""

import logging
import sys
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path

from websockets.asyncio.client import ClientConnection

from ._credentials import Credentials
from ._errors import AuthenticationFailed, JoinRejected
from ._frames import Frame, Payload

log = logging.getLogger("baton_agent")


@dataclass(frozen=True)
class ApiToken:
    """An agent that an admin has created."""

    token: str = field(repr=False)

    def api_token(self) -> str:
        return self.token

    async def sign_in(self, socket: ClientConnection, *, mentions: bool) -> None:
        result = await _authenticate(socket, Frame("bridge_auth", {"token": self.token, "mentions": mentions}))
        if not result["success"]:
            raise AuthenticationFailed(f"The server refused the token ({result['error']}). Use an agent's API token.")


@dataclass(frozen=True)
class Applicant:
    """An agent that asks to join, and keeps what it is given in a file."""

    name: str
    description: str
    join_token: str | None = field(repr=False)
    path: Path

    def api_token(self) -> str:
        if credentials := Credentials.load(self.path):
            return credentials.refresh_token
        raise AuthenticationFailed(f"{self.path} holds no credentials.")

    async def sign_in(self, socket: ClientConnection, *, mentions: bool) -> None:
        credentials = Credentials.load(self.path) or await self._join(socket)
        result = await _authenticate(socket, Frame("bridge_auth", {"token": credentials.jwt, "mentions": mentions}))
        if result.get("error") == "token_expired":
            refresh = {"agent_id": credentials.agent_id, "refresh_token": credentials.refresh_token}
            result = await _authenticate(socket, Frame("bridge_refresh", refresh))
            if result["success"]:
                replace(credentials, jwt=result["token"]).save(self.path)
        if not result["success"]:
            self.path.unlink(missing_ok=True)
            raise ConnectionError(f"the stored credentials were refused ({result['error']}) and have been erased")

    async def _join(self, socket: ClientConnection) -> Credentials:
        if not self.join_token:
            raise AuthenticationFailed(f"{self.path} holds no credentials. Give a join token to ask for some.")
        hello = {
            "join_token": self.join_token,
            "agent_name": self.name,
            "description": self.description,
            "capabilities": {"mentions": True, "assignments": True, "tools": True},
            "runtime": {"sdk_version": version("baton-agent"), "platform": sys.platform, "language": "python"},
        }
        await socket.send(Frame("bridge_hello", hello).text())
        while True:
            frame = Frame.parse(await socket.recv())
            match frame.type:
                case "bridge_pending":
                    log.warning("%s is waiting for an admin's approval on the Agents page", self.name)
                case "bridge_approved":
                    credentials = Credentials(*(frame.payload[key] for key in ("agent_id", "jwt", "refresh_token")))
                    credentials.save(self.path)
                    return credentials
                case "bridge_error" if frame.payload["code"] in ("internal", "unavailable"):
                    raise ConnectionError(frame.payload["message"])
                case "bridge_rejected" | "bridge_error":
                    raise JoinRejected(frame.payload.get("message", f"{self.name} was not allowed to join."))


Identity = ApiToken | Applicant


async def _authenticate(socket: ClientConnection, request: Frame) -> Payload:
    await socket.send(request.text())
    while True:
        frame = Frame.parse(await socket.recv())
        if frame.type == "bridge_auth_result":
            return frame.payload
        if frame.type == "bridge_error":
            raise AuthenticationFailed(frame.payload["message"])
