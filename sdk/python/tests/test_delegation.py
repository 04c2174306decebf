"""Delegating, and both ends of a handoff."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from baton_agent import AwaitingApproval, Bridge, DelegationRefused, Refused

TERMS = {"acceptance_criteria": ["Short", "True"], "deadline": "2h", "priority": "high", "task_id": "T-1"}


@pytest.fixture
async def bot(workspace, start):
    bridge = Bridge(workspace.url, token=workspace.token)
    start(bridge)
    return bridge


@pytest.fixture
async def writer(workspace, start):
    bridge = Bridge(workspace.url, token=(await workspace.call("POST", "/agents", name="writer"))["token"])
    start(bridge)
    return bridge


async def test_work_is_delegated_under_the_ticket_in_hand_and_a_guard_is_quoted(workspace, bot, writer):
    heard = asyncio.Queue()
    bot.on_mention(lambda mention: heard.put(mention.content))

    @bot.on_assignment
    async def split(work):
        return (await work.delegate_task("writer", "A part", budget_cents=40))["ticket"]["key"]

    @writer.on_assignment
    async def hand_back(work):
        try:
            await work.delegate_task("bot", "Back to you")
        except DelegationRefused as refusal:
            return f"{refusal.code}: {refusal.message}"

    whole = await workspace.call("POST", "/tickets", title="The whole")
    own = await workspace.call("POST", "/assignments", agent="bot", ticket=whole["key"])
    part = await workspace.call("GET", f"/tickets/{(await workspace.ended(own['id']))['result']}")
    assert (part["parent"], part["budget_cents"]) == (whole["key"], 40)
    assert "delegation_cycle: Delegation refused: bot is in this chain" in await asyncio.wait_for(heard.get(), 30)


async def test_a_receipt_is_rejected_once_and_then_verified_by_the_sender_alone(workspace, bot, writer):
    @writer.on_assignment
    async def write(work):
        result = "Second" if "Too long" in work.description else "First"
        await work.submit_receipt(result, [f"It is {it.lower()}" for it in work.handoff["acceptance_criteria"]])

    deadline = datetime.now(UTC).replace(microsecond=0) + timedelta(hours=1)
    sent = await bot.send_handoff("writer", "Write it", **{**TERMS, "deadline": deadline})
    assert datetime.fromisoformat(sent["deadline"]) == deadline
    await workspace.until("/handoffs/T-1", lambda found: found["receipt"])
    assert (await bot.verify_receipt("T-1", accept=False, reason="Too long"))["attempts"] == 2
    await workspace.until("/handoffs/T-1", lambda found: found["receipt"])

    receipt = (await bot.get_handoff("T-1"))["receipt"]
    assert (receipt["result"], receipt["evidence"]) == ("Second", ["It is short", "It is true"])
    with pytest.raises(Refused, match="you worked on it"):
        await writer.verify_receipt("T-1", accept=True)
    assert (await bot.verify_receipt("T-1", accept=True))["status"] == "complete"


async def test_only_a_handoff_can_be_declined(workspace, bot):
    @bot.on_assignment
    async def refuse(work):
        await work.decline("No access")

    await workspace.call("POST", "/handoffs", agent="bot", task="Write it", **TERMS)
    declined = await workspace.until("/handoffs/T-1", lambda found: found["status"] == "failed")
    assert (declined["failure"], declined["receipt"]) == ("bot: Declined: No access", None)
    assert "not a handoff" in (await workspace.ended(await workspace.assign()))["result"]


async def test_a_change_that_awaits_approval_is_no_refusal(workspace, bot, writer):
    for name in ("bot", "writer"):
        await workspace.call("PATCH", f"/agents/{name}", autonomy="act_with_approval")

    @bot.on_assignment
    async def ask(work):
        return await work.call_tool("assign_task", {"agent_name": "writer", "description": "Help"})

    ended = await workspace.ended(await workspace.assign())
    assert (ended["status"], ended["result"].split(":")[0]) == ("completed", "Nothing has changed yet")
    with pytest.raises(AwaitingApproval, match="Do not send it again") as awaited:
        await bot.delegate_task("writer", "A part")
    assert (await workspace.call("POST", f"/approvals/{awaited.value.approval_id}/approve"))["status"] == "approved"


async def test_a_delegation_whose_answer_is_lost_is_made_once(workspace, writer, relay, start):
    bot = Bridge(relay.url, token=workspace.token)
    start(bot)
    with pytest.raises(Refused, match="no handoff"):
        await bot.get_handoff("not/yet")

    relay.deaf = True
    delegating = asyncio.create_task(bot.delegate_task("writer", "A part"))
    made = await workspace.until("/tickets", lambda page: page["items"])
    relay.cut()
    assert (await delegating)["ticket"]["key"] == made["items"][0]["key"]
    assert len((await workspace.call("GET", "/tickets"))["items"]) == 1


async def test_a_plan_is_run_paused_and_reviewed_and_other_work_waits_for_it(workspace, bot, writer):
    @writer.on_assignment
    async def write(work):
        return "Written"

    async def ticket(title, **fields):
        return (await workspace.call("POST", "/tickets", title=title, **fields))["key"]

    whole, afterwards = await ticket("The whole"), await ticket("Afterwards")
    steps = [await ticket(title, parent=whole, assignee="writer") for title in ("First", "Second")]
    await workspace.call("POST", f"/tickets/{afterwards}/links", type="blockedBy", target=steps[1])

    plan = await bot.run_plan(ticket=whole, max_parallel=1)
    later = await bot.dispatch_ticket(afterwards, "writer", when="ready")
    assert [it["ticket"] for it in later["waits_for"]["tickets"]] == [steps[1]]
    for action, status in (("pause", "paused"), ("resume", "running")):
        assert (await bot.steer_plan(plan["id"], action))["status"] == status
    for key in steps:
        await workspace.until(f"/tickets/{key}", lambda found: found["status"] == "inReview")
        await bot.review_ticket(key, accept=True)
    assert (await bot.get_plan(plan["id"]))["status"] == "finished"
    assert (await workspace.ended(later["id"]))["result"] == "Written"
