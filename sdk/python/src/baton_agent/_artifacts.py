"""Shares a file: announces it, sends its bytes, and publishes it."""

import asyncio
import contextlib
import logging
import mimetypes
from collections.abc import AsyncGenerator
from pathlib import Path

import httpx

from ._errors import Refused
from ._frames import Payload
from ._rest import refusal_in
from ._run import Run

log = logging.getLogger("baton_agent")

CHUNK_BYTES = 256 * 1024
PAUSES_SECONDS = (0, 0.5, 2, 8, 20)
# Baton answers 400 to a body that broke off.
PASSING_STATUSES = (httpx.codes.BAD_REQUEST, httpx.codes.REQUEST_TIMEOUT, httpx.codes.TOO_MANY_REQUESTS)
# The refusals of a URL that has been used, or has expired.
SPENT = ("already_exists", "forbidden")


class _Broken(Refused):
    """A transfer that is worth another try."""


async def upload(run: Run, channel_id: str, filename: str, content: bytes | Path, content_type: str | None) -> str:
    """Only one announcement is ever published, so the file shows once however often it was sent."""
    size = len(content) if isinstance(content, bytes) else (await asyncio.to_thread(content.stat)).st_size
    content_type = content_type or mimetypes.guess_type(filename)[0] or "application/octet-stream"
    ready: Payload | None = None
    for pause in PAUSES_SECONDS:
        await asyncio.sleep(pause)
        repeated = ready is not None
        ready = ready or await run.request(
            "artifact_upload_request",
            channel_id=channel_id,
            assignment_id=run.id,
            filename=filename,
            content_type=content_type,
            size_bytes=size,
        )
        artifact_id = str(ready["artifact_id"])
        try:
            await _put(ready["upload_url"], content, size)
        except _Broken as broken:
            log.warning("A try at uploading %s failed: %s", filename, broken)
            failure = broken
            continue
        except Refused as refusal:
            if not repeated or refusal.code not in SPENT:
                raise
            # An earlier try may have arrived and lost its answer. If not, this URL is of no more use.
            if not await _publish_if_stored(run, artifact_id):
                ready = None
                continue
        else:
            await _publish(run, artifact_id)
        return artifact_id
    if ready and await _publish_if_stored(run, artifact_id):
        return artifact_id
    raise Refused(failure.code, f"{filename} was not uploaded in {len(PAUSES_SECONDS)} tries. {failure}") from failure


async def _put(url: str, content: bytes | Path, size: int) -> None:
    async with httpx.AsyncClient(timeout=60) as http, contextlib.aclosing(_chunks(content)) as body:
        try:
            response = await http.put(url, content=body, headers={"content-length": str(size)})
        except (httpx.NetworkError, httpx.TimeoutException, httpx.RemoteProtocolError, httpx.ProxyError) as cause:
            raise _Broken("upload_failed", f"The connection failed: {cause!r}") from cause
    if response.is_success:
        return
    refusal = refusal_in(response, "upload_failed")
    if response.is_server_error or response.status_code in PASSING_STATUSES:
        raise _Broken(refusal.code, refusal.message)
    raise refusal


async def _publish(run: Run, artifact_id: str) -> None:
    """A pause is waited out here, since starting over would store the file twice."""
    await run.insist(lambda: run.request("artifact_upload_complete", artifact_id=artifact_id))


async def _publish_if_stored(run: Run, artifact_id: str) -> bool:
    try:
        await _publish(run, artifact_id)
    except Refused as refusal:
        if refusal.code != "invalid":
            raise
        return False
    return True


async def _chunks(content: bytes | Path) -> AsyncGenerator[bytes, None]:
    if isinstance(content, bytes):
        yield content
        return
    with await asyncio.to_thread(content.open, "rb") as file:
        while chunk := await asyncio.to_thread(file.read, CHUNK_BYTES):
            yield chunk
