"""Shares a file: announces it, sends its bytes, and publishes it."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator
from pathlib import Path

import httpx

from ._link import Link
from ._rest import refusal_in

CHUNK_BYTES = 256 * 1024


async def upload(
    link: Link, channel_id: str, assignment_id: str, filename: str, content: bytes | Path, content_type: str | None
) -> str:
    size = len(content) if isinstance(content, bytes) else (await asyncio.to_thread(content.stat)).st_size
    content_type = content_type or mimetypes.guess_type(filename)[0] or "application/octet-stream"
    ready = await link.request(
        "artifact_upload_request",
        channel_id=channel_id,
        assignment_id=assignment_id,
        filename=filename,
        content_type=content_type,
        size_bytes=size,
    )
    body = content if isinstance(content, bytes) else _chunks(content)
    async with httpx.AsyncClient(timeout=60) as http:
        response = await http.put(ready["upload_url"], content=body, headers={"content-length": str(size)})
    if not response.is_success:
        raise refusal_in(response, "upload_failed")
    await link.request("artifact_upload_complete", artifact_id=ready["artifact_id"])
    return str(ready["artifact_id"])


async def _chunks(path: Path) -> AsyncIterator[bytes]:
    with await asyncio.to_thread(path.open, "rb") as file:
        while chunk := await asyncio.to_thread(file.read, CHUNK_BYTES):
            yield chunk
