"""The bridge's frames, as text and back."""

import json
from dataclasses import dataclass
from typing import Any, Self

from ._errors import Refused, refusal

Payload = dict[str, Any]

FRAME_BYTES = 1024 * 1024


@dataclass(frozen=True)
class Frame:
    type: str
    payload: Payload
    id: str | None = None
    assignment_id: str | None = None
    """The run that the change belongs to."""

    @classmethod
    def parse(cls, text: str | bytes) -> Self:
        frame = json.loads(text)
        return cls(frame["type"], frame.get("payload") or {})

    def text(self) -> str:
        """Refuses a frame that the server would hang up on, since that one would be sent again for ever."""
        payload = {name: value for name, value in self.payload.items() if value is not None}
        fields = {"type": self.type, "payload": payload, "id": self.id, "assignment_id": self.assignment_id}
        text = json.dumps({name: value for name, value in fields.items() if value}, ensure_ascii=False, allow_nan=False)
        if (size := len(text.encode())) > FRAME_BYTES:
            raise Refused("too_large", f"The frame has {size} bytes; the limit is 1 MB. Upload an artifact instead.")
        return text

    def refusal(self) -> Refused:
        """The error that a `bridge_error` stands for."""
        return refusal(self.payload["code"], self.payload["message"])
