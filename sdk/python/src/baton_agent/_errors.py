"""What can go wrong, in the server's words."""


class BatonError(Exception):
    """The base of every error that this package defines."""


class Refused(BatonError):
    """A request was refused. `code` is stable, and `message` says why and what to do next."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


class DelegationRefused(Refused):
    """A guard refused it. `code` is `delegation_` and then `depth`, `cycle`, `autonomy` or `budget`."""


def refusal(code: str, message: str) -> Refused:
    return (DelegationRefused if code.startswith("delegation_") else Refused)(code, message)


class AwaitingApproval(BatonError):
    """No refusal: the change is stored until a person decides, and the agent is then told. Do not send it again."""

    def __init__(self, approval_id: str, message: str) -> None:
        super().__init__(message)
        self.approval_id = approval_id
        self.message = message


class AuthenticationFailed(BatonError):
    """The agent has no credentials that the server accepts."""


class JoinRejected(AuthenticationFailed):
    """The join token is wrong, or an admin turned the agent down."""


class Replaced(BatonError):
    """The same agent has connected from elsewhere. Connecting again would only push that one out."""
