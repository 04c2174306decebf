"""Connects a Python agent to Baton. Start with `Bridge`."""

from ._bridge import Bridge
from ._context import AssignmentContext, ChatMessage, MentionContext
from ._errors import (
    AuthenticationFailed,
    AwaitingApproval,
    BatonError,
    DelegationRefused,
    JoinRejected,
    Refused,
    Replaced,
)
from ._follow_ups import FollowUp
from ._handoffs import Contract, Delegation, Handoff, Plan, Receipt

__all__ = [
    "AssignmentContext",
    "AuthenticationFailed",
    "AwaitingApproval",
    "BatonError",
    "Bridge",
    "ChatMessage",
    "Contract",
    "Delegation",
    "DelegationRefused",
    "FollowUp",
    "Handoff",
    "JoinRejected",
    "MentionContext",
    "Plan",
    "Receipt",
    "Refused",
    "Replaced",
]
