"""Uploads over a network that breaks."""

import contextlib
import json
import os
import re

import pytest

from baton_agent import Bridge, _artifacts

FILE = os.urandom(700_000)


def answer(status, code=None):
    """Answers in the server's place: with a `code` as Baton does, and without one as a proxy does."""

    async def fault(head, body, reader, writer):
        text, kind = json.dumps({"code": code, "detail": "No."}), "application/problem+json" if code else "text/plain"
        return f"HTTP/1.1 {status} No\r\ncontent-type: {kind}\r\ncontent-length: {len(text)}\r\n\r\n{text}".encode()

    return fault


async def cut(head, body, reader, writer):
    writer.write(head + body[: len(body) // 2])
    await writer.drain()
    return b""


async def truncate(head, body, reader, writer):
    """The server sees the body end early, and its answer gets through."""
    writer.write(head + body[: len(body) // 2])
    writer.write_eof()
    return await reader.read()


async def lose_answer(head, body, reader, writer):
    writer.write(head + body)
    assert await reader.readline() == b"HTTP/1.1 200 OK\r\n"
    return b""


@pytest.fixture
def puts(relay, monkeypatch):
    """The address of each PUT. One meets the next of `relay.faults` while any is left, and all else passes."""
    monkeypatch.setattr(_artifacts, "PAUSES_SECONDS", [0.01] * len(_artifacts.PAUSES_SECONDS))
    puts, relay.faults = [], []

    async def intercept(head, near_reader, near_writer, far_reader, far_writer):
        if not head.startswith(b"PUT "):
            return False
        puts.append(head.split()[1])
        if not relay.faults:
            return False
        fault = relay.faults.pop(0)
        with contextlib.closing(near_writer), contextlib.closing(far_writer):
            size = int(re.search(rb"content-length: (\d+)", head, re.IGNORECASE)[1])
            # A cut leaves part of the body unread, so that the agent's socket is reset.
            body = await near_reader.readexactly(size // 2 if fault is cut else size)
            near_writer.write(await fault(head, body, far_reader, far_writer))
        return True

    relay.intercept = intercept
    return puts


@pytest.fixture
def upload(workspace, start, relay, puts):
    async def upload(faults, content=FILE):
        relay.faults, bridge = list(faults), Bridge(relay.url, token=workspace.token)
        bridge.on_assignment(lambda work: work.upload_artifact("a.bin", content))
        start(bridge)
        return await workspace.ended(await workspace.assign())

    return upload


async def shown(workspace):
    page = await workspace.call("GET", f"/channels/{workspace.channel}/timeline")
    return [item for item in page["items"] if item.get("event", {}).get("kind") == "ArtifactPublished"]


async def assert_shared_once(workspace, ended):
    assert ended["status"] == "completed", ended["result"]
    assert (await workspace.http.get(f"/artifacts/{ended['result']}/content")).content == FILE
    assert len(await shown(workspace)) == 1


@pytest.mark.parametrize(
    "fault",
    [cut, truncate, lose_answer, answer(502), answer(503, "unavailable"), answer(429, "rate_limited")],
    ids=["cut", "truncated", "answer lost", "bad gateway", "unavailable", "rate limited"],
)
async def test_a_broken_upload_is_sent_again_to_the_same_url(workspace, upload, puts, fault):
    await assert_shared_once(workspace, await upload([fault]))
    assert puts == [puts[0]] * 2


async def test_a_file_is_read_from_its_start_for_each_try(workspace, upload, puts, tmp_path):
    (tmp_path / "file").write_bytes(FILE)
    await assert_shared_once(workspace, await upload([cut, cut], tmp_path / "file"))
    assert len(puts) == 3


@pytest.mark.parametrize("refusal", [answer(409, "already_exists"), answer(403, "forbidden")], ids=["held", "expired"])
async def test_a_url_that_is_spent_without_a_file_is_replaced(workspace, upload, puts, refusal):
    await assert_shared_once(workspace, await upload([cut, refusal]))
    assert len(puts) == 3
    assert puts[0] == puts[1] != puts[2]


async def test_a_last_try_whose_answer_is_lost_counts(workspace, upload, puts):
    await assert_shared_once(workspace, await upload([answer(502)] * 4 + [lose_answer]))
    assert len(puts) == 5


async def test_an_upload_that_keeps_breaking_is_given_up(workspace, upload, puts):
    ended = await upload([cut] * 20)
    assert (ended["status"], len(puts)) == ("failed", 5)
    assert ended["result"].startswith("Refused: a.bin was not uploaded in 5 tries.")
    assert "/uploads/" not in ended["result"]
    assert not await shown(workspace)


@pytest.mark.parametrize("refusal", [answer(413), answer(403, "forbidden")], ids=["too large", "forbidden"])
async def test_a_refused_upload_is_not_sent_again(upload, puts, refusal):
    ended = await upload([refusal])
    assert (ended["status"], len(puts)) == ("failed", 1)
    assert ended["result"].startswith("Refused: ")
