"""What handlers are given, and what becomes of what they do."""

import asyncio
import json
import os
import sys
from pathlib import Path

import pytest

from baton_agent import Bridge, Refused


@pytest.fixture
async def bridge(workspace, start):
    bridge = Bridge(workspace.url, token=workspace.token)
    start(bridge)
    return bridge


async def test_a_handler_reports_on_its_work_and_returns_the_result(workspace, bridge):
    @bridge.on_assignment
    async def handle(work):
        await work.update("Halfway")
        await work.post_message(work.messages[-1]["content"])
        await work.escalate("@ops has the key")
        await work.report_usage(cost_cents=7, tokens=900)
        return work.description.upper()

    ended = await workspace.ended(await workspace.assign("Open the door"))
    assert (ended["status"], ended["result"]) == ("completed", "OPEN THE DOOR")
    assert (ended["last_update"]["message"], ended["escalation"]["reason"]) == ("Halfway", "@ops has the key")
    assert (ended["cost_cents"], ended["tokens"]) == (7, 900)
    assert "Assignment: Open the door" in await workspace.messages()


async def test_an_exception_fails_the_assignment(workspace, bridge):
    @bridge.on_assignment
    async def handle(work):
        raise ValueError("no such\0 door \udcff" + "!" * 2_000_000)

    ended = await workspace.ended(await workspace.assign())
    assert ended["status"] == "failed"
    assert ended["result"].startswith("ValueError: no such\ufffd door")


async def test_a_cancellation_that_comes_from_inside_the_handler_fails_the_assignment(workspace, bridge):
    @bridge.on_assignment
    async def handle(work):
        step = asyncio.Future()
        step.cancel()
        await step

    assert (await workspace.ended(await workspace.assign()))["status"] == "failed"


async def test_bytes_and_files_become_artifacts(workspace, bridge, tmp_path):
    large = os.urandom(700_000)
    (tmp_path / "large").write_bytes(large)

    @bridge.on_assignment
    async def handle(work):
        return json.dumps([await work.upload_artifact("a.bin", content) for content in (b"small", tmp_path / "large")])

    ids = json.loads((await workspace.ended(await workspace.assign()))["result"])
    assert [(await workspace.http.get(f"/artifacts/{id}/content")).content for id in ids] == [b"small", large]


@pytest.mark.parametrize(
    ("size", "code", "words"),
    [(0, "invalid", "empty"), (300_000, "limit_exceeded", "256 KB"), (2_000_000, "too_large", "1 MB")],
    ids=["empty", "long", "larger than a frame"],
)
async def test_a_refusal_is_raised_with_its_code_and_reason(workspace, bridge, size, code, words):
    @bridge.on_assignment
    async def handle(work):
        try:
            await work.post_message("x" * size)
        except Refused as refusal:
            return f"{refusal.code}: {refusal.message}"

    result = (await workspace.ended(await workspace.assign()))["result"]
    assert result.startswith(f"{code}: ")
    assert words in result


async def test_each_of_the_five_tools_can_be_called_as_a_model_would(workspace, bridge):
    await workspace.call("POST", "/agents", name="other")
    calls = {
        "post_message": {"text": "Hello"},
        "upload_artifact": {"filename": "a.txt", "content_type": "text/plain", "file_size": 2},
        "escalate_assignment": {"reason": "Stuck"},
        "assign_task": {"agent_name": "other", "description": "Take over"},
        "complete_assignment": {"status": "failed", "summary": "Gave up"},
    }
    answers = asyncio.Queue()

    @bridge.on_assignment
    async def handle(work):
        given = {name: await work.call_tool(name, json.dumps(call), content=b"hi") for name, call in calls.items()}
        answers.put_nowait((given, [tool["function"]["name"] for tool in work.tools]))

    ended = await workspace.ended(await workspace.assign())
    given, offered = await answers.get()
    assert given == dict.fromkeys(offered, "Done.")
    assert (ended["status"], ended["result"], ended["escalation"]["reason"]) == ("failed", "Gave up", "Stuck")
    assert "Hello" in await workspace.messages()
    others = await workspace.call("GET", "/assignments?agent=other")
    assert [assignment["description"] for assignment in others["items"]] == ["Take over"]


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("dance", {}, "no tool dance"),
        ("post_message", "{", "not JSON"),
        ("post_message", {"text": 1}, "must fit this schema"),
        ("complete_assignment", {"status": "done", "summary": "x"}, "must fit this schema"),
        ("assign_task", {"agent_name": "nobody", "description": "x"}, "nobody"),
        ("upload_artifact", {"filename": __file__, "content_type": "text/plain", "file_size": 1}, "no content"),
    ],
)
async def test_a_wrong_tool_call_is_answered_with_the_reason(workspace, bridge, name, arguments, words):
    bridge.on_assignment(lambda work: work.call_tool(name, arguments))
    result = (await workspace.ended(await workspace.assign()))["result"]
    assert result.startswith("Error: ")
    assert words in result


async def test_a_cancellation_cancels_the_handler(workspace, bridge):
    stopped = asyncio.Event()

    @bridge.on_assignment
    async def handle(work):
        try:
            await work.update("Waiting")
            await asyncio.Future()
        except asyncio.CancelledError:
            stopped.set()
            raise

    route = f"/assignments/{await workspace.assign()}"
    await workspace.until(route, lambda found: found["status"] == "running")
    await workspace.call("POST", f"{route}/cancel")
    await asyncio.wait_for(stopped.wait(), 30)


async def test_only_a_mention_is_answered(workspace, bridge):
    @bridge.on_mention
    async def answer(mention):
        return f"{mention.message['name']} said {len(mention.content)} characters"

    route = f"/channels/{workspace.channel}/messages"
    await workspace.until("/agents/bot", lambda agent: agent["online"])
    for content in ("@bot hi", "Not for you", "@bot goodbye"):
        await workspace.call("POST", route, content=content)
    await workspace.until(route, lambda page: "said 12" in str(page))
    replies = [message for message in await workspace.messages() if message.startswith("Ada said")]
    assert replies == ["Ada said 7 characters", "Ada said 12 characters"]


async def test_the_example_works(workspace):
    example = Path(__file__).parents[1] / "examples" / "word_count.py"
    environment = {"BATON_URL": workspace.url, "BATON_TOKEN": workspace.token}
    process = await asyncio.create_subprocess_exec(sys.executable, example, env=environment)
    try:
        ended = await workspace.ended(await workspace.assign("to be or not to be"))
        assert ended["result"] == "6 words, 4 of them different."
    finally:
        process.terminate()
        await process.wait()


async def test_a_question_waits_for_its_answer_and_other_follow_ups_are_kept(workspace, bridge):
    @bridge.on_assignment
    async def handle(work):
        answer = await work.ask("Which colour?")
        return f"{answer}, {[(it.kind, it.text) for it in await work.follow_ups()]}, {await work.follow_ups()}"

    key = (await workspace.call("POST", "/tickets", title="Paint it"))["key"]
    run = (await workspace.call("POST", "/assignments", agent="bot", ticket=key))["id"]
    await workspace.until(f"/assignments/{run}", lambda found: found["escalation"])
    await workspace.call("POST", "/assignments", agent="bot", ticket=key, description="Twice")
    await workspace.call("POST", f"/assignments/{run}/resolve", note="Blue")
    assert (await workspace.ended(run))["result"] == "Blue, [('instruction', 'Twice')], []"
    assert (await workspace.call("GET", f"/tickets/{key}"))["status"] == "inReview"


async def test_the_server_learns_whether_mentions_are_answered_also_of_a_late_handler(workspace, bridge):
    await workspace.until("/agents/bot", lambda found: found.get("ignores_mentions"))
    bridge.on_mention(lambda _: asyncio.sleep(0))
    await workspace.until("/agents/bot", lambda found: found["online"] and not found.get("ignores_mentions"))


async def test_a_reviewer_sends_a_ticket_back(workspace, bridge, start):
    @bridge.on_assignment
    async def handle(work):
        return "blue" if "In blue" in work.description else "red"

    critic = Bridge(workspace.url, token=(await workspace.call("POST", "/agents", name="critic"))["token"])
    start(critic)
    key = (await workspace.call("POST", "/tickets", title="Paint it"))["key"]
    await workspace.call("POST", f"/tickets/{key}/collaborators", principal_id="critic", role="reviewer")
    await workspace.ended((await workspace.call("POST", "/assignments", agent="bot", ticket=key))["id"])
    await critic.review_ticket(key, accept=False, reason="In blue")
    await workspace.until("/assignments", lambda page: page["items"][0]["result"] == "blue")


async def test_a_question_that_is_resolved_without_a_word_has_no_answer(workspace, bridge, monkeypatch):
    monkeypatch.setattr("baton_agent._follow_ups.LOOK_AGAIN_SECONDS", 0.05)

    @bridge.on_assignment
    async def handle(work):
        return repr(await work.ask("Which colour?"))

    run = await workspace.assign()
    await workspace.until(f"/assignments/{run}", lambda found: found["escalation"])
    await workspace.call("POST", f"/assignments/{run}/resolve")
    assert (await workspace.ended(run))["result"] == "None"
