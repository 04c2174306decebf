"""Makes any text a result that the server accepts."""

import json
import re

from ._frames import FRAME_BYTES

TEXT_BYTES = 256 * 1024
# JSON spends six bytes on a control character, so a text within its limit can still overfill a frame.
ESCAPED_BYTES = FRAME_BYTES - 1024
CUT_MARK = "\n\n[Cut here: the rest was over Baton's size limit.]"


def fit(text: str, most_bytes: int = TEXT_BYTES) -> str:
    """Replaces NULs and lone surrogates with U+FFFD, and cuts what is too long between two characters, with a mark."""
    text = re.sub(r"[\0\ud800-\udfff]", "\ufffd", text)
    if len(encoded := text.encode()) > most_bytes:
        text = encoded[: max(0, most_bytes - len(CUT_MARK))].decode(errors="ignore") + CUT_MARK
    if len(json.dumps(text)) > ESCAPED_BYTES:
        return fit(text, most_bytes * 9 // 10)
    return text


def fit_evidence(evidence: str | list[str]) -> str | list[str]:
    """The limit is on all pieces together. If they are over it, each has an equal share."""
    if isinstance(evidence, str):
        return fit(evidence)
    pieces = [fit(piece) for piece in evidence]
    if len("".join(pieces).encode()) <= TEXT_BYTES:
        return pieces
    return [fit(piece, TEXT_BYTES // len(pieces)) for piece in pieces]
