"""Giving work to other agents, and judging what comes back."""

from datetime import datetime
from typing import Any, Literal, cast
from urllib.parse import quote

from ._handoffs import Delegation, Handoff, Plan, Priority
from ._rest import Rest


def handoff_route(task_id: str) -> str:
    return f"/handoffs/{quote(task_id, safe='')}"


class Delegating:
    """A guard's refusal raises `DelegationRefused`, and a change that a person must approve `AwaitingApproval`."""

    def __init__(self, rest: Rest, own_ticket: str | None = None) -> None:
        self._rest = rest
        self._own_ticket = own_ticket

    async def delegate_task(
        self,
        agent: str,
        title: str,
        description: str | None = None,
        *,
        parent: str | None = None,
        budget_cents: int | None = None,
    ) -> Delegation:
        """Makes a ticket under `parent`, or the one being worked on, and dispatches it. The result is a mention."""
        delegation = await self._rest.post(
            "/delegations",
            agent=agent,
            title=title,
            description=description,
            parent=parent or self._own_ticket,
            budget_cents=budget_cents,
        )
        return cast(Delegation, delegation)

    async def send_handoff(
        self,
        agent: str,
        task: str,
        *,
        acceptance_criteria: str | list[str],
        deadline: str | datetime,
        priority: Priority = "normal",
        task_id: str | None = None,
        context: str | None = None,
        output_format: str | None = None,
        fallback_agent: str | None = None,
        ack_timeout_minutes: int | None = None,
        time_zone: str | None = None,
        parent: str | None = None,
        budget_cents: int | None = None,
    ) -> Handoff:
        """Delegates with a contract. `deadline` may be relative, like `2h`. The receipt is announced by a mention."""
        handoff = await self._rest.post(
            "/handoffs",
            agent=agent,
            task=task,
            acceptance_criteria=acceptance_criteria,
            deadline=deadline.isoformat() if isinstance(deadline, datetime) else deadline,
            priority=priority,
            task_id=task_id,
            context=context,
            output_format=output_format,
            fallback_agent=fallback_agent,
            ack_timeout_minutes=ack_timeout_minutes,
            time_zone=time_zone,
            parent=parent or self._own_ticket,
            budget_cents=budget_cents,
        )
        return cast(Handoff, handoff)

    async def get_handoff(self, task_id: str) -> Handoff:
        """A handoff as it stands, with any receipt that awaits verification."""
        return cast(Handoff, await self._rest.get(handoff_route(task_id)))

    async def verify_receipt(self, task_id: str, *, accept: bool, reason: str | None = None) -> Handoff:
        """Accepting completes the handoff. Rejecting needs a reason, and starts another attempt if one is left."""
        return cast(Handoff, await self._rest.post(f"{handoff_route(task_id)}/verify", accept=accept, reason=reason))

    async def review_ticket(self, key: str, *, accept: bool, reason: str | None = None) -> None:
        """Accepting closes a ticket in review as done. Otherwise its agent gets a new run with the reason."""
        await self._rest.post(f"/tickets/{quote(key, safe='')}/review", accept=accept, reason=reason)

    async def dispatch_ticket(
        self, key: str, agent: str, description: str | None = None, *, when: Literal["now", "ready"] = "now"
    ) -> dict[str, Any]:
        """Has an agent start on a ticket: at once, or when nothing blocks it. Returns the assignment."""
        return await self._rest.post("/assignments", ticket=key, agent=agent, description=description, when=when)

    async def run_plan(
        self,
        *,
        ticket: str | None = None,
        project: str | None = None,
        max_parallel: int | None = None,
        budget_cents: int | None = None,
    ) -> Plan:
        """Queues each unfinished leaf for its agent assignee. By default those are below the ticket being worked on."""
        ticket = ticket or (None if project else self._own_ticket)
        plan = await self._rest.post(
            "/plans", ticket=ticket, project=project, max_parallel=max_parallel, budget_cents=budget_cents
        )
        return cast(Plan, plan)

    async def get_plan(self, plan_id: str) -> Plan:
        """A plan as it stands, with the latest assignment of each ticket."""
        return cast(Plan, await self._rest.get(f"/plans/{quote(plan_id, safe='')}"))

    async def steer_plan(self, plan_id: str, action: Literal["pause", "resume", "stop"]) -> Plan:
        """For a plan that this agent started. Stopping it cancels all of its work."""
        return cast(Plan, await self._rest.post(f"/plans/{quote(plan_id, safe='')}/{quote(action, safe='')}"))
