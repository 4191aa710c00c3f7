from collections.abc import Iterator
from typing import Any

import pytest
from flask import Flask


@pytest.fixture
def manager(app: Flask) -> Iterator[Any]:
    """Superset's security manager. The permission's holders are put back afterwards."""
    from loupe_superset import permission

    with app.app_context():
        manager = app.appbuilder.sm
        before = holders(manager)
        yield manager
        permission.create()
        for name in before:
            manager.add_permission_role(manager.find_role(name), grant(manager))


def grant(manager: Any) -> Any:
    return manager.find_permission_view_menu("can_use", "AIAssistant")


def holders(manager: Any) -> set[str]:
    return {role.name for role in manager.get_all_roles() if grant(manager) in role.permissions}


def test_superset_init_keeps_it_for_admin_and_alpha(manager: Any) -> None:
    from superset import db

    manager.sync_role_definitions()
    db.session.commit()
    assert holders(manager) & {"Admin", "Alpha", "Gamma", "Public", "sql_lab"} == {"Admin", "Alpha"}
    assert "Assistant" in holders(manager)


def test_a_start_takes_it_back_from_gamma_and_public(manager: Any) -> None:
    from loupe_superset import permission

    for name in ("Gamma", "Public"):
        manager.add_permission_role(manager.find_role(name), grant(manager))
    assert {"Gamma", "Public"} <= holders(manager)
    permission.create()
    assert not holders(manager) & {"Gamma", "Public"}


def test_uninstall_leaves_nothing_and_a_start_creates_it_without_init(app: Flask, manager: Any) -> None:
    from loupe_superset import permission

    assert app.test_cli_runner().invoke(args=["loupe", "uninstall"]).exit_code == 0
    assert manager.find_view_menu("AIAssistant") is None
    assert manager.find_permission("can_use") is None
    permission.create()
    assert holders(manager) == {"Admin", "Alpha"}


@pytest.mark.parametrize(("user", "words"), [("gamma", "AIAssistant"), ("nobody", "no user named")])
def test_the_command_gives_no_token_without_it(app: Flask, user: str, words: str) -> None:
    result = app.test_cli_runner().invoke(args=["loupe", "token", user])
    assert result.exit_code == 1
    assert words in result.output
