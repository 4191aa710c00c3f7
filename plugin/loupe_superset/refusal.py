"""The bridge's errors."""

from flask import Response, jsonify, request

_MOST_UNREAD_BYTES = 1 << 20


class RefusalError(Exception):
    """A request that the bridge turns down. Its message is fit for the user and the model."""

    status = 422


class UnauthorizedError(RefusalError):
    status = 401


class ForbiddenError(RefusalError):
    status = 403


class NotFoundError(RefusalError):
    """What does not exist and what the user may not read look the same."""

    status = 404

    def __init__(self, what: str) -> None:
        super().__init__(f"There is no {what} that you may read in Superset.")


def reply(error: RefusalError) -> tuple[Response, int]:
    # Left to discard the body after the reply, gunicorn can swallow the connection's next request with it.
    request.stream.read(_MOST_UNREAD_BYTES)
    return jsonify(message=str(error), refused=True), error.status
