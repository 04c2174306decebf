"""Calls the REST API as the agent, for what the bridge has no frame for."""

import asyncio
import copy
from typing import Self
from uuid import uuid4

import httpx

from ._errors import AwaitingApproval, BatonError, Refused, refusal
from ._frames import Payload
from ._identity import Identity
from ._in_flight import InFlight

PAUSES_SECONDS = (0, 0.25, 0.5, 1, 2, 4, 8, 15)
WELCOME_SECONDS = 60


class Rest:
    def __init__(self, url: str, identity: Identity, in_flight: InFlight) -> None:
        self._url = url.rstrip("/")
        self._identity = identity
        self._in_flight = in_flight
        self._workspace = ""
        self._welcomed = asyncio.Event()
        self._headers: dict[str, str] = {}

    def enter(self, workspace: str) -> None:
        """The workspace's slug is learnt from the bridge's welcome."""
        self._workspace = workspace
        self._welcomed.set()

    def under(self, assignment_id: str) -> Self:
        """A client whose calls name the assignment. It keeps the workspace, so make it after the welcome."""
        client = copy.copy(self)
        client._headers = {"baton-assignment": assignment_id}
        return client

    async def get(self, route: str) -> Payload:
        return await self._call("GET", route, None)

    async def post(self, route: str, **body: object) -> Payload:
        return await self._call("POST", route, {name: value for name, value in body.items() if value is not None})

    async def _call(self, method: str, route: str, body: Payload | None) -> Payload:
        async with self._in_flight.call():
            return await self._send(method, route, body)

    async def _send(self, method: str, route: str, body: Payload | None) -> Payload:
        """Every try has the same idempotency key, so a call whose answer was lost takes effect once."""
        try:
            await asyncio.wait_for(self._welcomed.wait(), WELCOME_SECONDS)
        except TimeoutError:
            raise BatonError("The bridge has not connected. Is `serve` or `run` running?") from None
        url = f"{self._url}/api/v1/workspaces/{self._workspace}{route}"
        headers = {"authorization": f"Bearer {self._identity.api_token()}", "idempotency-key": uuid4().hex}
        async with httpx.AsyncClient(headers=headers | self._headers, timeout=30) as http:
            for pause in PAUSES_SECONDS:
                await asyncio.sleep(pause)
                try:
                    response = await http.request(method, url, json=body)
                except httpx.TransportError as cause:
                    error = BatonError(f"{self._url} did not answer, so the call may or may not count: {cause!r}")
                    continue
                if not response.is_server_error and response.status_code != httpx.codes.TOO_MANY_REQUESTS:
                    return _answer(response)
                error = refusal_in(response, "unavailable")
        raise error


def _answer(response: httpx.Response) -> Payload:
    if not response.is_success:
        raise refusal_in(response, "bad_request")
    answer: Payload = response.json()
    if response.status_code == httpx.codes.ACCEPTED:
        raise AwaitingApproval(answer["approval_id"], answer["detail"])
    return answer


def refusal_in(response: httpx.Response, proxys_code: str) -> Refused:
    """`proxys_code` is for an answer that is not Baton's. The URL is left out, since it may hold a signature."""
    if response.headers.get("content-type") != "application/problem+json":
        return Refused(proxys_code, f"The request was answered with {response.status_code}.")
    problem = response.json()
    return refusal(problem["code"], problem["detail"])
