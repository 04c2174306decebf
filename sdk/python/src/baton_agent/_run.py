"""The way to the server for one assignment."""

from ._frames import Payload
from ._link import Link
from ._rest import Rest


class Run:
    """Every frame and REST call that goes through it names the assignment."""

    def __init__(self, link: Link, rest: Rest, assignment_id: str) -> None:
        self.id = assignment_id
        self.rest = rest.under(assignment_id)
        self._link = link

    async def request(self, frame_type: str, **payload: object) -> Payload:
        # A result names its run in the payload alone. As a change under a run that has ended it would be refused,
        # and not kept as late.
        under = None if frame_type == "assignment_complete" else self.id
        return await self._link.request(frame_type, under=under, **payload)
