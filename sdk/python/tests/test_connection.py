"""Joining, credentials, and sockets that come and go."""

import asyncio
import base64
import hmac
import json
import pathlib
import stat

import pytest

from baton_agent import AuthenticationFailed, Bridge, JoinRejected, Replaced, _bridge
from baton_agent._frames import Frame


def echo(bridge):
    @bridge.on_assignment
    async def handle(work):
        return work.description

    return bridge


async def decide(workspace, decision):
    waiting = await workspace.until("/join-requests", lambda page: page["items"])
    await workspace.call("POST", f"/join-requests/{waiting['items'][0]['id']}/{decision}")


async def newcomer_works(workspace):
    ended = await workspace.ended(await workspace.assign("Echo", agent="newcomer"))
    return ended["result"] == "Echo"


def expired(jwt, server):
    """The JWT as the test's server would have signed it long ago, since its clock cannot be moved from here."""
    secret = pathlib.Path(server.environment["BATON_DATA"], "secret.key").read_text().strip()
    key = hmac.digest(secret.encode(), b"Baton's signing key", "sha256")

    def encode(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=").decode()

    header, claims, _ = jwt.split(".")
    claims = json.loads(base64.urlsafe_b64decode(claims + "==")) | {"exp": 1}
    signed = f"{header}.{encode(json.dumps(claims).encode())}"
    return f"{signed}.{encode(hmac.digest(key, signed.encode(), 'sha256'))}"


@pytest.fixture
def credentials(tmp_path):
    return tmp_path / "agents" / "newcomer.json"


@pytest.fixture
def newcomer(workspace, start, credentials):
    def newcomer(join_token=None):
        return start(echo(Bridge(workspace.url, name="newcomer", join_token=join_token, credentials_path=credentials)))

    return newcomer


@pytest.fixture
async def join_token(workspace):
    return (await workspace.call("POST", "/join-token"))["token"]


@pytest.fixture
async def joined(workspace, newcomer, join_token):
    """The newcomer has been approved, has worked, and has stopped."""
    task = newcomer(join_token)
    await decide(workspace, "approve")
    assert await newcomer_works(workspace)
    task.cancel()
    await asyncio.wait([task])


async def test_an_approved_agent_keeps_private_credentials_and_needs_no_second_approval(
    workspace, joined, newcomer, credentials
):
    assert stat.S_IMODE(credentials.stat().st_mode) == 0o600
    newcomer()
    assert await newcomer_works(workspace)


async def test_an_expired_jwt_is_refreshed(workspace, server, joined, newcomer, credentials):
    stored = json.loads(credentials.read_text())
    stored["jwt"] = expired(stored["jwt"], server)
    credentials.write_text(json.dumps(stored))
    newcomer()
    assert await newcomer_works(workspace)
    renewed = json.loads(credentials.read_text())
    assert renewed["jwt"] != stored["jwt"]
    assert renewed["refresh_token"] == stored["refresh_token"]


async def test_a_revoked_agent_erases_its_credentials(workspace, joined, newcomer, credentials):
    await workspace.call("DELETE", "/agents/newcomer")
    with pytest.raises(AuthenticationFailed, match="join token"):
        await newcomer()
    assert not credentials.exists()


async def test_a_rejected_agent_does_not_ask_again(workspace, newcomer, join_token):
    task = newcomer(join_token)
    await decide(workspace, "reject")
    with pytest.raises(JoinRejected):
        await task


async def test_a_wrong_token_is_final(workspace, start, newcomer):
    with pytest.raises(JoinRejected, match="unknown"):
        await newcomer("wrong")
    with pytest.raises(AuthenticationFailed, match="invalid_token"):
        await start(Bridge(workspace.url, token="wrong"))


async def test_the_address_of_a_page_leads_to_its_server(workspace, start):
    start(echo(Bridge(f"{workspace.url}/w/acme/agents?tab=all#top", token=workspace.token)))
    assert (await workspace.ended(await workspace.assign("Echo")))["result"] == "Echo"


async def test_a_bridge_gives_way_to_a_newer_one(workspace, start):
    older = start(Bridge(workspace.url, token=workspace.token))
    await workspace.until("/agents/bot", lambda agent: agent["online"])
    start(echo(Bridge(workspace.url, token=workspace.token)))
    with pytest.raises(Replaced):
        await older
    assert (await workspace.ended(await workspace.assign("Echo")))["result"] == "Echo"


async def test_a_handler_that_reports_while_it_is_stopped_does_not_hold_up_the_end(workspace, start):
    bridge = Bridge(workspace.url, token=workspace.token)

    @bridge.on_assignment
    async def handle(work):
        try:
            await work.update("Waiting")
            await asyncio.Future()
        finally:
            await work.post_message("Goodbye")

    task = start(bridge)
    await workspace.until(f"/assignments/{await workspace.assign()}", lambda found: found["status"] == "running")
    task.cancel()
    await asyncio.wait([task], timeout=30)
    assert task.cancelled()


async def test_frames_whose_answers_were_lost_count_once(workspace, start, relay):
    bridge = Bridge(relay.url, token=workspace.token)

    @bridge.on_assignment
    async def handle(work):
        relay.deaf = True
        await asyncio.gather(work.post_message("Once"), work.report_usage(tokens=5), work.upload_artifact("a", b"a"))

    start(bridge)
    assignment = await workspace.assign()
    await workspace.until(f"/assignments/{assignment}", lambda found: found["tokens"])
    relay.cut()
    ended = await workspace.ended(assignment)
    assert (ended["status"], ended["tokens"]) == ("completed", 5)
    assert (await workspace.messages()).count("Once") == 1


async def test_an_assignment_that_is_sent_twice_runs_once(workspace, start, relay):
    bridge, runs = Bridge(relay.url, token=workspace.token), []

    @bridge.on_assignment
    async def handle(work):
        runs.append(work.assignment_id)

    start(bridge)
    await workspace.until("/agents/bot", lambda agent: agent["online"])
    relay.mute = True
    assignment = await workspace.assign()
    await asyncio.wait_for(relay.lost.wait(), 30)
    relay.cut()
    assert (await workspace.ended(assignment))["status"] == "completed"
    assert runs == [assignment]


async def test_only_unfinished_and_recent_assignments_are_remembered(workspace, start, monkeypatch):
    monkeypatch.setattr(_bridge, "REMEMBERED_ASSIGNMENTS", 2)
    await workspace.call("PATCH", "/agents/bot", max_parallel=2)
    bridge, runs, release = Bridge(workspace.url, token=workspace.token), [], asyncio.Event()

    @bridge.on_assignment
    async def handle(work):
        runs.append(work)
        if work.description == "Slow":
            await work.update("Waiting")
            await release.wait()

    start(bridge)
    slow = await workspace.assign("Slow")
    await workspace.until(f"/assignments/{slow}", lambda found: found["status"] == "running")
    quick = [(await workspace.ended(await workspace.assign()))["id"] for _ in range(4)]
    await workspace.until("/agents/bot", lambda _: list(bridge._working) == [slow] and len(bridge._tasks) == 1)
    assert list(bridge._acknowledged) == quick[-2:]

    # Late copies, of one that is older than the memory but still runs, and of one that has ended.
    for work in (runs[0], runs[-1]):
        bridge._on_push(Frame("assignment", work.payload))
    release.set()
    await workspace.until("/agents/bot", lambda _: not bridge._tasks)
    assert [work.assignment_id for work in runs] == [slow, *quick]
    assert not bridge._working


async def test_a_forgotten_assignment_does_not_come_back_after_reconnecting(workspace, start, relay, monkeypatch):
    monkeypatch.setattr(_bridge, "REMEMBERED_ASSIGNMENTS", 0)
    bridge, runs = Bridge(relay.url, token=workspace.token), []

    @bridge.on_assignment
    async def handle(work):
        runs.append(work.assignment_id)

    start(bridge)
    first = (await workspace.ended(await workspace.assign()))["id"]
    await workspace.until("/agents/bot", lambda _: not bridge._tasks)
    relay.cut()
    second = (await workspace.ended(await workspace.assign()))["id"]
    assert runs == [first, second]


async def test_a_result_is_kept_while_the_agent_is_paused(workspace, start):
    bridge, refused = Bridge(workspace.url, token=workspace.token), asyncio.Event()

    @bridge.on_assignment
    async def handle(work):
        await workspace.call("POST", "/agents/bot/pause")
        completing = asyncio.create_task(work.complete("Kept"))
        await asyncio.sleep(0)
        # Frames are handled in order, so this refusal comes after that of the result.
        assert "paused" in await work.call_tool("post_message", {"text": "Hello"})
        refused.set()
        await completing

    start(bridge)
    assignment = await workspace.assign()
    await asyncio.wait_for(refused.wait(), 30)
    await workspace.call("POST", "/agents/bot/resume")
    assert (await workspace.ended(assignment))["result"] == "Kept"
