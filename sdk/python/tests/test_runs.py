"""What a run sends, as a fake server sees it. These tests need no `baton` binary."""

import asyncio
import contextlib

import pytest

from baton_agent import BatonError, Bridge, _run
from baton_agent._results import CUT_MARK
from fake import Fake, until

LIMIT = 256 * 1024


@pytest.fixture
async def fake():
    async with Fake().listening() as fake:
        yield fake


@pytest.fixture
async def bridge(fake, monkeypatch):
    monkeypatch.setattr(_run, "FIRST_PAUSE_SECONDS", 0.005)
    monkeypatch.setattr(_run, "LONGEST_PAUSE_SECONDS", 0.02)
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


# What a handler does, by the kind of call that meets the pause.
PATIENT = {
    "assignment_escalate": lambda work: work.escalate("Stuck"),
    "artifact_upload_request": lambda work: work.upload_artifact("a", b"file"),
    "upload": lambda work: work.upload_artifact("a", b"file"),
    "artifact_upload_complete": lambda work: work.upload_artifact("a", b"file"),
    "assignment_complete": lambda work: work.complete("Done"),
    "receipt": lambda work: work.submit_receipt("Done"),
    "decline": lambda work: work.decline("No"),
}


async def held(fake, bridge, kind, handler, code="agent_paused"):
    fake.refusals[kind] = code
    bridge.on_assignment(handler)
    await fake.assign("run")
    await until(lambda: len(fake.refused) >= 2)


@pytest.mark.parametrize("kind", PATIENT)
async def test_a_call_waits_out_a_pause_and_counts_once(fake, bridge, kind):
    await held(fake, bridge, kind, PATIENT[kind])
    # More tries than a broken upload gets.
    await until(lambda: len(fake.refused) > 5)
    fake.refusals.clear()
    await until(lambda: not bridge._tasks)
    assert len(fake.bodies(kind)) == 1
    assert fake.bodies("upload") == ([b"file"] if "upload" in kind else [])
    assert all(result["success"] for result in fake.bodies("assignment_complete"))


@pytest.mark.parametrize("kind", PATIENT)
@pytest.mark.parametrize("ending", ["cancelled", "stopped"])
async def test_a_wait_ends_with_the_run_or_the_bridge_even_in_a_task_of_its_own(fake, bridge, kind, ending):
    waiting = []

    async def handle(work):
        waiting.append(asyncio.create_task(PATIENT[kind](work)))
        await asyncio.Future()

    await held(fake, bridge, kind, handle)
    if ending == "cancelled":
        await fake.end("run", "cancelled")
    else:
        fake.serving.cancel()
    await until(waiting[0].done)
    assert isinstance(waiting[0].exception(), BatonError)


UNANSWERED = PATIENT | {
    "message": lambda work: work.post_message("Hello"),
    "delegations": lambda work: work.delegate_task("other", "A part"),
}


@pytest.mark.parametrize("kind", UNANSWERED)
async def test_a_call_that_is_on_its_way_ends_with_the_bridge(fake, bridge, kind):
    waiting = []

    @bridge.on_assignment
    async def handle(work):
        waiting.append(asyncio.create_task(UNANSWERED[kind](work)))
        await asyncio.Future()

    fake.ignored.add(kind)
    await fake.assign("run")
    await until(lambda: fake.bodies(kind))
    fake.serving.cancel()
    await until(waiting[0].done)
    with pytest.raises(BatonError, match="The bridge stopped"):
        waiting[0].result()


@pytest.mark.parametrize("kind", ["assignment_escalate", "upload", "receipt"])
async def test_a_handler_that_awaits_a_call_is_cancelled_with_the_bridge(fake, bridge, kind):
    fake.ignored.add(kind)
    bridge.on_assignment(PATIENT[kind])
    await fake.assign("run")
    await until(lambda: fake.bodies(kind))
    (handler,) = bridge._tasks
    fake.serving.cancel()
    await until(fake.serving.done)
    assert handler.cancelled()


@pytest.mark.parametrize(("status", "kept"), [("cancelled", []), ("timed_out", ["Done"])])
async def test_a_returned_result_outwaits_a_time_out_but_not_a_cancellation(fake, bridge, status, kept):
    await held(fake, bridge, "assignment_complete", lambda work: asyncio.sleep(0, "Done"))
    await fake.end("run", status)
    await until(lambda: fake.bodies("run"))
    tries = len(fake.refused)
    await until(lambda: len(fake.refused) > tries + 2 or not bridge._tasks)
    fake.refusals.clear()
    await until(lambda: not bridge._tasks)
    assert [sent["result"] for sent in fake.bodies("assignment_complete")] == kept
    assert all(call.body["success"] for call in fake.refused)
    # How the run ended is asked once, and not under the run, which is over.
    assert [call.run for call in fake.accepted if call.kind == "run"] == [None]


async def test_a_returned_result_is_kept_while_the_server_cannot_say_how_the_run_ended(fake, bridge):
    await held(fake, bridge, "assignment_complete", lambda work: asyncio.sleep(0, "Done"))
    fake.refusals["run"] = "internal"
    await fake.end("run", "timed_out")
    await until(lambda: any(call.kind == "run" for call in fake.refused))
    fake.refusals.clear()
    await until(lambda: not bridge._tasks)
    assert [sent["result"] for sent in fake.bodies("assignment_complete")] == ["Done"]


async def test_a_failure_waits_out_a_pause(fake, bridge):
    async def handle(work):
        raise ValueError("No door")

    await held(fake, bridge, "assignment_complete", handle)
    fake.refusals.clear()
    await until(lambda: not bridge._tasks)
    (sent,) = fake.bodies("assignment_complete")
    assert (sent["success"], sent["result"]) == (False, "ValueError: No door")


async def test_a_result_waits_out_a_fault(fake, bridge):
    await held(fake, bridge, "assignment_complete", PATIENT["assignment_complete"], "internal")
    fake.refusals.clear()
    await until(lambda: fake.bodies("assignment_complete"))


@pytest.mark.parametrize(
    ("kind", "code", "handler"),
    [
        ("assignment_escalate", "internal", PATIENT["assignment_escalate"]),
        ("message", "agent_paused", lambda work: work.post_message("Hello")),
        ("delegations", "agent_paused", lambda work: work.delegate_task("other", "A part")),
    ],
)
async def test_other_refusals_are_raised_at_once(fake, bridge, kind, code, handler):
    fake.refusals[kind] = code
    bridge.on_assignment(handler)
    await fake.assign("run")
    await until(lambda: fake.bodies("assignment_complete"))
    assert (len(fake.refused), fake.accepted[-1].body["result"]) == (1, "Refused: No.")
