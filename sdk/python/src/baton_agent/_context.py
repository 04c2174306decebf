"""What a handler is given: the work, and the ways to report on it."""

import json
import re
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any, Literal, TypedDict

from . import _artifacts
from ._delegating import Delegating, handoff_route
from ._errors import AwaitingApproval, Refused
from ._follow_ups import FollowUp, FollowUps
from ._frames import Payload
from ._handoffs import Contract
from ._link import Link
from ._rest import Rest
from ._results import fit, fit_evidence
from ._run import Run


class ChatMessage(TypedDict):
    role: Literal["user", "assistant"]
    content: str
    name: str


class _InChannel(Delegating):
    """Each method returns once the server has committed the change, and raises `Refused` if it will not."""

    def __init__(self, link: Link | Run, rest: Rest, payload: Payload) -> None:
        super().__init__(rest, (payload.get("ticket") or {}).get("key"))
        self._link = link
        self.payload = payload
        """The frame's whole payload, with any fields that this version has no attribute for."""
        self.channel_id: str = payload["channel_id"]

    async def post_message(self, text: str) -> None:
        """Posts Markdown in the channel."""
        await self._link.request("message", channel_id=self.channel_id, content=text)

    async def assign_task(self, agent_name: str, description: str) -> AwaitingApproval | None:
        """Gives another agent an independent assignment in the channel. Returns the approval, if it must await one."""
        if not re.fullmatch(r"@?[\w.-]+", agent_name):
            raise Refused("invalid", f"{agent_name!r} cannot be an agent's name.")
        command = f"/assign @{agent_name.removeprefix('@')} {description}"
        ack = await self._link.request("message", channel_id=self.channel_id, content=command)
        return AwaitingApproval(ack["approval_id"], ack["message"]) if "approval_id" in ack else None


class MentionContext(_InChannel):
    """A message that calls on this agent."""

    def __init__(self, link: Link, rest: Rest, payload: Payload) -> None:
        super().__init__(link, rest, payload)
        self.content: str = payload["content"]
        self.message: ChatMessage = payload["message"]


class AssignmentContext(_InChannel):
    """An assignment that this agent has acknowledged. Every call made through it names the assignment."""

    def __init__(self, run: Run, follow_ups: FollowUps, payload: Payload) -> None:
        super().__init__(run, run.rest, payload)
        self._run = run
        self._follow_ups = follow_ups
        self.assignment_id: str = run.id
        self.description: str = payload["description"]
        self.messages: list[ChatMessage] = payload["messages"]
        """The channel's latest events, oldest first, and then the assignment. Ready to pass to a model."""
        self.tools: list[dict[str, Any]] = payload["tools"]
        """Function definitions for a model. `call_tool` carries out its calls."""
        self.ticket: dict[str, Any] | None = payload.get("ticket")
        self.handoff: Contract | None = payload.get("handoff")
        """The contract, if this is an attempt at a handoff. Its long texts are cut short; `description` has more."""
        self.finished = False
        """Whether `complete`, `decline` or `submit_receipt` has succeeded."""

    async def update(self, message: str) -> None:
        """Says how the work is going."""
        await self._report("status_update", status="running", message=message)

    async def report_usage(self, *, cost_cents: int | None = None, tokens: int | None = None) -> None:
        """Adds to what the assignment has cost."""
        await self._report("usage", cost_cents=cost_cents, tokens=tokens)

    async def escalate(self, reason: str) -> None:
        """Flags the assignment for its responsible person. It keeps running. Waits while the agent is paused."""
        await self._run.insist(lambda: self._report("assignment_escalate", reason=reason))

    async def ask(self, question: str) -> str | None:
        """Escalates, and waits for the answer: None if it is resolved without one. The time limit goes on meanwhile."""
        return await self._follow_ups.answer_to(question, self.escalate(question))

    async def follow_ups(self) -> list[FollowUp]:
        """Takes what has been said to this run since the last call, without waiting.

        Whatever is not taken when the assignment ends starts another one.
        """
        return await self._follow_ups.take_all()

    async def upload_artifact(self, filename: str, content: bytes | Path, content_type: str | None = None) -> str:
        """Shares a file in the channel, and returns its id. Its type is guessed from its name unless given.

        A transfer that breaks is tried again, and the file shows once. If every try breaks, it raises `Refused`.
        Waits while the agent is paused.
        """
        return await self._run.insist(
            lambda: _artifacts.upload(self._run, self.channel_id, filename, content, content_type)
        )

    async def complete(self, summary: str, *, success: bool = True) -> None:
        """Ends the assignment with its result, or the reason that it failed. Waits while the agent is paused.

        A text over 256 KB is cut and marked, and NULs are replaced. So it is in `decline` and `submit_receipt`.
        """
        summary = fit(summary)
        await self._finish(lambda: self._report("assignment_complete", success=success, result=summary))

    async def decline(self, reason: str) -> None:
        """Turns the handoff down, which ends the assignment. It goes to its fallback, or back to its sender."""
        reason = fit(reason)
        await self._finish(lambda: self._rest.post(f"{self._handoff_route()}/decline", reason=reason))

    async def submit_receipt(self, result: str, evidence: str | list[str] | None = None) -> None:
        """Completes the handoff's assignment, with evidence for each criterion in their order."""
        route = f"{self._handoff_route()}/receipt"
        result, evidence = fit(result), evidence and fit_evidence(evidence)
        await self._finish(lambda: self._rest.post(route, result=result, evidence=evidence))

    def _handoff_route(self) -> str:
        if self.handoff is None:
            raise Refused("invalid", "This assignment is not a handoff. End it with `complete`.")
        return handoff_route(self.handoff["task_id"])

    async def _finish(self, send: Callable[[], Awaitable[object]]) -> None:
        await self._run.insist(send, is_result=True)
        self.finished = True

    async def call_tool(
        self, name: str, arguments: str | Mapping[str, Any], *, content: bytes | Path | None = None
    ) -> str:
        """Carries out a model's call of one of `tools`, and returns the text to answer the model with.

        A wrong or refused call is answered with `Error: ` and the reason, so that the model can try again.
        `upload_artifact` needs the file as `content`: a name that a model chose is never opened.
        """
        try:
            await self._call(name, json.loads(arguments) if isinstance(arguments, str) else arguments, content)
        except json.JSONDecodeError as error:
            return f"Error: The arguments are not JSON: {error}."
        except Refused as refusal:
            return f"Error: {refusal.message}"
        except AwaitingApproval as awaited:
            return awaited.message
        return "Done."

    async def _call(self, name: str, arguments: object, content: bytes | Path | None) -> None:
        match name, arguments:
            case "post_message", {"text": str(text)}:
                await self.post_message(text)
            case "escalate_assignment", {"reason": str(reason)}:
                await self.escalate(reason)
            case "assign_task", {"agent_name": str(agent_name), "description": str(description)}:
                if awaited := await self.assign_task(agent_name, description):
                    raise awaited
            case "complete_assignment", {"status": "completed" | "failed" as status, "summary": str(summary)}:
                await self.complete(summary, success=status == "completed")
            case "upload_artifact", {"filename": str(filename), "content_type": str(content_type)}:
                if content is None:
                    raise Refused("invalid", f"There is no content for {filename}, so nothing was uploaded.")
                await self.upload_artifact(filename, content, content_type)
            case _:
                schemas = {tool["function"]["name"]: tool["function"]["parameters"] for tool in self.tools}
                if name not in schemas:
                    raise Refused("invalid", f"There is no tool {name}. The tools are {', '.join(schemas)}.")
                raise Refused("invalid", f"The arguments of {name} must fit this schema: {json.dumps(schemas[name])}")

    async def _report(self, frame_type: str, **payload: object) -> None:
        await self._run.request(frame_type, assignment_id=self.assignment_id, **payload)
