"""What a run sends, as a fake server sees it. These tests need no `baton` binary."""

import asyncio
import contextlib

import pytest

from baton_agent import Bridge
from baton_agent._results import CUT_MARK
from fake import Fake, until

LIMIT = 256 * 1024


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


async def result_of(fake, bridge, text):
    bridge.on_assignment(lambda work: asyncio.sleep(0, text))
    await fake.assign("run")
    await until(lambda: fake.bodies("assignment_complete"))
    [sent] = fake.bodies("assignment_complete")
    assert sent["success"], sent["result"]
    return sent["result"]


@pytest.mark.parametrize("text", ["x" * LIMIT, "é" * (LIMIT // 2), '"' * LIMIT], ids=["ascii", "accents", "quotes"])
async def test_a_result_at_the_limit_is_unchanged(fake, bridge, text):
    assert await result_of(fake, bridge, text) == text


@pytest.mark.parametrize(
    "text",
    ["x" * (LIMIT + 1), *("x" * shift + "🎉" * LIMIT for shift in range(4))],
    ids=["one over", *(f"emoji shifted by {shift}" for shift in range(4))],
)
async def test_a_long_result_is_cut_between_characters_and_marked(fake, bridge, text):
    result = await result_of(fake, bridge, text)
    assert LIMIT - 4 < len(result.encode()) <= LIMIT
    assert result.endswith(CUT_MARK)
    assert text.startswith(result.removesuffix(CUT_MARK))


async def test_what_the_server_cannot_store_is_replaced(fake, bridge):
    assert await result_of(fake, bridge, "a\0b\udcffc") == "a\ufffdb\ufffdc"


@pytest.mark.parametrize("character", ["\0", "\x1b"], ids=["when replaced", "when escaped"])
async def test_a_result_that_grows_on_its_way_still_fits(fake, bridge, character):
    result = await result_of(fake, bridge, character * LIMIT)
    assert LIMIT // 2 < len(result.encode()) <= LIMIT
    assert result.count(CUT_MARK) == 1


async def test_a_receipt_and_a_decline_are_made_to_fit(fake, bridge):
    long = "\0" + "x" * LIMIT

    @bridge.on_assignment
    async def handle(work):
        await work.submit_receipt(long, [long, "Short\0", long])
        await work.decline(long)

    await fake.assign("run")
    await until(lambda: fake.bodies("decline"))
    [receipt], [decline] = fake.bodies("receipt"), fake.bodies("decline")
    assert receipt["evidence"][1] == "Short\ufffd"
    for text in (receipt["result"], "".join(receipt["evidence"]), decline["reason"]):
        assert len(text.encode()) <= LIMIT
        assert text.startswith("\ufffdx")
        assert text.endswith(CUT_MARK)
