"""The official Python client of MCP drives a whole story."""

import contextlib

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


@contextlib.asynccontextmanager
async def connect(workspace, name, mode):
    agent = await workspace.call("POST", "/agents", name=name, delivery="pull")
    async with (
        httpx2.AsyncClient(headers={"authorization": f"Bearer {agent['token']}"}) as http,
        Client(streamable_http_client(f"{workspace.url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


@pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
async def test_agents_claim_delegate_finish_and_verify(workspace, mode, version):
    await workspace.call("POST", "/tickets", title="Add export", description="As CSV.")
    async with connect(workspace, "planner", mode) as planner, connect(workspace, "coder", mode) as coder:
        assert planner.protocol_version == version
        assert "delegate_task" in [tool.name for tool in (await planner.list_tools()).tools]

        [ready] = (await call(planner, "list_tickets", ready=True))["items"]
        assert "As CSV." in (await call(planner, "claim_ticket", ticket=ready["key"]))["description"]

        part = await call(planner, "delegate_task", agent="coder", title="Write the exporter", parent=ready["key"])
        assert (await call(coder, "acknowledge_assignment"))["ticket"] == part["ticket"]["key"]
        assert (await refusal(coder, "delegate_task", agent="planner", title="Yours")).startswith("Delegation refused:")
        await call(coder, "complete_assignment", status="completed", summary="Written.")

        contract = {"task": "Test it", "acceptance_criteria": "Covers commas", "deadline": "2h", "priority": "high"}
        handoff = await call(planner, "send_handoff", agent="coder", parent=ready["key"], **contract)
        verdict = {"task_id": handoff["task_id"], "accept": True}
        await call(coder, "acknowledge_assignment")
        await call(coder, "submit_receipt", task_id=handoff["task_id"], result="Tested.")
        assert "you worked on it" in await refusal(coder, "verify_receipt", **verdict)
        assert (await call(planner, "verify_receipt", **verdict))["status"] == "complete"
        await call(planner, "complete_assignment", status="completed", summary="Export works.")

    assert (await workspace.call("GET", f"/tickets/{handoff['ticket']}"))["status"] == "done"
    [work] = (await workspace.call("GET", "/assignments?agent=planner"))["items"]
    assert work["status"] == "completed"
