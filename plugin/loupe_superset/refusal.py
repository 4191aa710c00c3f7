"""The bridge's errors."""

from flask import Response, jsonify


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
    return jsonify(message=str(error), refused=True), error.status
