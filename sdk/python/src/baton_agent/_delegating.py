"""Giving work to other agents, and judging what comes back."""

from datetime import datetime
from typing import cast
from urllib.parse import quote

from ._handoffs import Delegation, Handoff, Priority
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
