"""What can go wrong, in the server's words."""


class BatonError(Exception):
    """The base of every error that this package defines."""


class Refused(BatonError):
    """A request was refused. `code` is stable, and `message` says why and what to do next."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


class AuthenticationFailed(BatonError):
    """The agent has no credentials that the server accepts."""


class JoinRejected(AuthenticationFailed):
    """The join token is wrong, or an admin turned the agent down."""


class Replaced(BatonError):
    """The same agent has connected from elsewhere. Connecting again would only push that one out."""
