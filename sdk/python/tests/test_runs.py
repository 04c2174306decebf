"""What a run sends, as a fake server sees it. These tests need no `baton` binary."""

import asyncio
import contextlib

import pytest

from baton_agent import Bridge
from fake import Fake, until


@pytest.fixture
async def fake():
    async with Fake().listening() as fake:
        yield fake


@pytest.fixture
async def bridge(fake):
    bridge = Bridge(fake.url, token="token")
    fake.serving = asyncio.create_task(bridge.serve())
    yield bridge
    fake.serving.cancel()
    with contextlib.suppress(asyncio.CancelledError):
        await fake.serving


async def test_each_of_two_runs_at_once_is_named_by_its_own_calls(fake, bridge):
    in_step = asyncio.Barrier(2)

    @bridge.on_assignment
    async def handle(work):
        run = work.assignment_id
        for call in (
            lambda: work.post_message(run),
            lambda: work.assign_task("other", run),
            lambda: work.call_tool("post_message", {"text": run}),
            lambda: work.update(run),
            lambda: work.report_usage(tokens=1),
            lambda: work.escalate(run),
            lambda: work.upload_artifact(run, b"file"),
            lambda: work.delegate_task("other", run),
            lambda: work.send_handoff("other", run, acceptance_criteria="Done", deadline="2h"),
            lambda: work.get_handoff("T-2"),
            lambda: work.verify_receipt("T-2", accept=False, reason=run),
            lambda: work.submit_receipt(run),
            lambda: work.decline(run),
        ):
            await in_step.wait()
            await call()

    await fake.assign("run-a")
    await fake.assign("run-b")
    await until(lambda: len(fake.bodies("decline")) == 2)
    a, b = ([call for call in fake.accepted if call.run == run] for run in ("run-a", "run-b"))
    assert [call.kind for call in a] == [call.kind for call in b]
    assert "run-b" not in str(a)
    assert "run-a" not in str(b)
    # A file's bytes go to a URL that stands for its announcement.
    assert [call.kind for call in fake.accepted if not call.run] == ["upload"] * 2


async def test_calls_of_the_bridge_and_of_a_mention_name_no_run(fake, bridge):
    @bridge.on_assignment
    async def handle(work):
        await work.update("Waiting")
        await asyncio.Future()

    @bridge.on_mention
    async def answer(mention):
        await mention.delegate_task("other", "A part")
        return "Hello"

    await fake.assign("run")
    await until(lambda: fake.bodies("status_update"))
    await bridge.delegate_task("other", "A part")
    await fake.push("channel_event", channel_id="c", content="Hi", message={}, is_mentioned=True)
    await until(lambda: fake.bodies("message"))
    assert [call.kind for call in fake.accepted if not call.run] == ["delegations", "delegations", "message"]


async def test_a_result_names_its_run_in_the_payload_alone(fake, bridge):
    bridge.on_assignment(lambda work: work.complete("Done"))
    await fake.assign("run")
    await until(lambda: fake.bodies("assignment_complete"))
    assert (fake.accepted[-1].run, fake.accepted[-1].body["assignment_id"]) == (None, "run")
