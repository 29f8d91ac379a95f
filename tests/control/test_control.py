import inspect
import re

import pytest

from edged.control import OPERATIONS, Control
from edged.core.errors import EdgedError
from tests.control.permissions import TABLE, USERS, check_permissions, site_for


def test_the_table_of_permissions_has_every_operation():
    assert {row[0] for row in TABLE} == OPERATIONS.keys()


@pytest.mark.parametrize("caller", sorted(USERS))
def test_who_may_do_what_over_the_socket(caller, tmp_path, serve):
    def call(name, params):
        try:
            return daemon.ask(name, **params)
        except EdgedError as error:
            return error.message

    daemon = serve(site_for(caller, tmp_path))
    check_permissions(caller, daemon, call)


def test_every_coroutine_of_control_is_guarded():
    coroutines = {name for name, one in vars(Control).items() if inspect.iscoroutinefunction(one)}
    assert coroutines == {name.replace(".", "_") for name in OPERATIONS}


def test_only_users_own_data_is_untyped():
    untyped = {
        (name, key)
        for name, one in OPERATIONS.items()
        for key, hint in inspect.get_annotations(one.method).items()
        if re.search(r"\bAny\b", str(hint))
    }
    assert untyped == {
        *(("run", "inputs"), ("run", "metadata"), ("call", "args"), ("fork", "update")),
        *(
            ("answer", "value"),
            ("approve", "changes"),
            ("resolve", "result"),
            ("simulate", "values"),
            ("simulate", "return"),
        ),
    }
