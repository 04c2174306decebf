"""The shapes of delegations, handoffs and plans. The server's OpenAPI document has all their fields."""

from typing import Any, Literal, TypedDict

Priority = Literal["low", "normal", "high", "urgent"]


class Delegation(TypedDict):
    ticket: dict[str, Any]
    assignment: dict[str, Any]


class Contract(TypedDict):
    task_id: str
    task: str
    acceptance_criteria: str | list[str]
    deadline: str
    priority: Priority
    context: str | None
    output_format: str | None


class Receipt(TypedDict):
    task_id: str
    completed_by: str
    result: str
    evidence: list[str]
    time_taken_seconds: int
    on_time: bool


class Handoff(Contract):
    status: Literal["pending", "acknowledged", "in_progress", "complete", "failed"]
    agent: str
    ticket: str
    attempts: int
    receipt: Receipt | None
    failure: str | None


class Plan(TypedDict):
    id: str
    status: Literal["running", "paused", "stopped", "finished"]
    max_parallel: int
    steps: list[dict[str, Any]]
