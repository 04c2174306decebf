"""Connects a Python agent to Baton. Start with `Bridge`."""

from ._bridge import Bridge
from ._context import AssignmentContext, ChatMessage, MentionContext
from ._errors import AuthenticationFailed, BatonError, JoinRejected, Refused, Replaced

__all__ = [
    "AssignmentContext",
    "AuthenticationFailed",
    "BatonError",
    "Bridge",
    "ChatMessage",
    "JoinRejected",
    "MentionContext",
    "Refused",
    "Replaced",
]
