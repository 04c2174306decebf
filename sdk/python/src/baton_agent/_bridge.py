"""Runs an agent's handlers on what the server pushes."""

import asyncio
import contextlib
import logging
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine
from pathlib import Path
from typing import NoReturn, TypeVar
from urllib.parse import urljoin

from ._context import AssignmentContext, MentionContext
from ._credentials import default_path
from ._delegating import Delegating
from ._errors import BatonError, Refused
from ._follow_ups import FollowUps
from ._frames import Frame, Payload
from ._identity import ApiToken, Applicant, Identity
from ._link import Link
from ._rest import Rest
from ._run import Run

log = logging.getLogger("baton_agent")

AssignmentHandler = Callable[[AssignmentContext], Awaitable[str | None]]
MentionHandler = Callable[[MentionContext], Awaitable[str | None]]
_OnAssignment = TypeVar("_OnAssignment", bound=AssignmentHandler)
_OnMention = TypeVar("_OnMention", bound=MentionHandler)

REASON_CHARS = 2000
# The server sends no assignment that has been acknowledged, but a copy may be on its way by then. This is more than the
# 512 frames that it lets pile up for an agent.
REMEMBERED_ASSIGNMENTS = 1024


class Bridge(Delegating):
    """An agent's connection to the Baton server at `url`, which may be the address of any of its pages.

    Give the `token` of an agent that an admin has created. Or give a `name` and the workspace's `join_token`: the
    agent then waits for an admin's approval, and keeps its credentials at `credentials_path` for later runs.
    """

    def __init__(
        self,
        url: str,
        *,
        token: str | None = None,
        name: str | None = None,
        join_token: str | None = None,
        description: str = "",
        credentials_path: Path | str | None = None,
    ) -> None:
        if not url.startswith(("http://", "https://")):
            raise ValueError(f"{url!r} is not a server's address. Give one like https://baton.example.com.")
        url = urljoin(url, "/")
        identity: Identity
        if token:
            identity = ApiToken(token)
        elif name:
            identity = Applicant(name, description, join_token, Path(credentials_path or default_path(url, name)))
        else:
            raise ValueError("Give an agent's `token`, or a `name` and a `join_token`.")
        self._link = Link(url, identity)
        super().__init__(Rest(url, identity, self._link.in_flight))
        self._assignment_handler: AssignmentHandler | None = None
        self._mention_handler: MentionHandler | None = None
        self._acknowledged: deque[str] = deque(maxlen=REMEMBERED_ASSIGNMENTS)
        self._tasks: set[asyncio.Task[None]] = set()
        self._working: dict[str, Run] = {}
        self._follow_ups: dict[str, FollowUps] = {}

    def on_assignment(self, handler: _OnAssignment) -> _OnAssignment:
        """Runs `handler` in a task of its own for each assignment.

        Unless it calls `complete`, what it returns is the result, and an exception fails the assignment. The task is
        cancelled if the assignment is cancelled or times out.
        """
        self._assignment_handler = handler
        return handler

    def on_mention(self, handler: _OnMention) -> _OnMention:
        """Runs `handler` for each message that calls on this agent, and posts any text that it returns.

        Without one, a person's mention on a ticket starts an assignment.
        """
        self._mention_handler = handler
        self._link.answer_mentions()
        return handler

    def run(self) -> None:
        """Serves in an event loop of its own, until Ctrl-C."""
        with contextlib.suppress(KeyboardInterrupt):
            asyncio.run(self.serve())

    async def serve(self) -> NoReturn:
        """Serves until it is cancelled, or raises `AuthenticationFailed` or `Replaced`. Handlers end with it."""
        try:
            await self._link.run(self._on_push)
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    def _on_push(self, frame: Frame) -> None:
        assignment_id = frame.payload.get("assignment_id", "")
        match frame.type:
            case "bridge_welcome":
                self._rest.enter(frame.payload["workspace_slug"])
            case "assignment" if self._assignment_handler and not self._is_taken(assignment_id):
                self._start(self._assignment_handler, frame.payload)
            case "assignment_cancelled" if assignment_id in self._working:
                log.info("Stopping assignment %s: %s", assignment_id, frame.payload["reason"])
                self._working[assignment_id].stop()
            case "channel_event" if said := frame.payload.get("follow_up"):
                if follow_ups := self._follow_ups.get(said["assignment_id"]):
                    follow_ups.add(said)
            case "channel_event" if self._mention_handler and frame.payload.get("is_mentioned"):
                self._spawn(self._answer(self._mention_handler, MentionContext(self._link, self._rest, frame.payload)))

    def _start(self, handler: AssignmentHandler, briefing: Payload) -> None:
        run_id = briefing["assignment_id"]
        run = self._working[run_id] = Run(self._link, self._rest, run_id)
        follow_ups = self._follow_ups[run_id] = FollowUps(run)
        run.task = self._spawn(self._work(handler, run, AssignmentContext(run, follow_ups, briefing)))
        run.task.add_done_callback(lambda _: (self._working.pop(run_id, None), self._follow_ups.pop(run_id, None)))

    def _is_taken(self, assignment_id: str) -> bool:
        return assignment_id in self._working or assignment_id in self._acknowledged

    def _spawn(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _work(self, handler: AssignmentHandler, run: Run, context: AssignmentContext) -> None:
        try:
            await run.request("assignment_ack", assignment_id=context.assignment_id)
        except Refused as refusal:
            log.warning("Not starting assignment %s: %s", context.assignment_id, refusal)
            return
        self._acknowledged.append(context.assignment_id)
        try:
            result = await handler(context)
            # A result that is ready is worth sending even after a cancellation: the server keeps it as late.
            run.task = None
            if not context.finished:
                await context.complete(result or "")
        except (Exception, asyncio.CancelledError) as error:
            # Only a cancellation of this task is an order to stop. One that the handler let out is a failure.
            if isinstance(error, asyncio.CancelledError) and (task := asyncio.current_task()) and task.cancelling():
                raise
            log.exception("Assignment %s failed", context.assignment_id)
            if not context.finished and not run.stopped:
                await self._fail(context, error)

    async def _fail(self, context: AssignmentContext, error: BaseException) -> None:
        try:
            await context.complete(f"{type(error).__name__}: {error}"[:REASON_CHARS], success=False)
        except BatonError as refusal:
            log.warning("The failure of assignment %s was not recorded: %s", context.assignment_id, refusal)

    async def _answer(self, handler: MentionHandler, context: MentionContext) -> None:
        try:
            if reply := await handler(context):
                await context.post_message(reply)
        except Exception:
            log.exception("A mention in channel %s went unanswered", context.channel_id)
