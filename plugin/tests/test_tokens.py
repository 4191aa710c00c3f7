import pytest
from itsdangerous import URLSafeSerializer

from loupe_superset import tokens
from loupe_superset.refusal import UnauthorizedError


def test_a_token_names_its_account() -> None:
    assert tokens.read("secret", tokens.issue("secret", "7-2026", 60)).account == "7-2026"


def test_a_token_expires() -> None:
    with pytest.raises(UnauthorizedError, match=r"expired\. Reload the page"):
        tokens.read("secret", tokens.issue("secret", "7", 0))


@pytest.mark.parametrize(
    "token",
    [
        "",
        "loupe_é.é",
        tokens.issue("another secret", "7", 60),
        tokens.issue("secret", "7", 60)[:-2],
        "loupe_" + URLSafeSerializer("secret").dumps(["7", 2**40]),  # signed with the same secret, for another use
    ],
)
def test_nothing_else_is_a_token(token: str) -> None:
    with pytest.raises(UnauthorizedError, match="did not issue"):
        tokens.read("secret", token)
