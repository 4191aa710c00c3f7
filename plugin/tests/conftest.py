"""A real Superset in this process, on the databases of the one that `make test-superset` starts."""

import os
import re
from collections.abc import Callable
from typing import Any

import pytest
from flask import Flask
from flask.testing import FlaskClient


@pytest.fixture(scope="session")
def app() -> Flask:
    if "LOUPE_HARNESS" not in os.environ:
        pytest.skip("needs Superset: run make test-superset")
    from superset.app import create_app

    return create_app()


@pytest.fixture
def signed_in(app: Flask) -> Callable[[str], FlaskClient]:
    """Start a session with no password, as single sign-on does."""

    def sign_in(username: str) -> FlaskClient:
        with app.app_context():
            user_id = app.appbuilder.sm.find_user(username).id
        client = app.test_client()
        with client.session_transaction() as session:
            session["_user_id"] = str(user_id)
        return client

    return sign_in


@pytest.fixture
def bearer(signed_in: Callable[[str], FlaskClient]) -> Callable[[str], dict[str, str]]:
    return lambda username: {"Authorization": "Bearer " + signed_in(username).get("/loupe/token").json["token"]}


@pytest.fixture
def urls(app: Flask) -> list[tuple[Any, str]]:
    """Every route of Superset, with a URL that fits it."""
    return [(rule, re.sub(r"<[^>]+>", "1", rule.rule)) for rule in app.url_map.iter_rules()]
