"""A program written against a release keeps working in every later one."""

import pytest

from tests.promises.interface import present, promised


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    return present(tmp_path_factory.mktemp("interface"))


def test_no_route_field_flag_setting_or_public_name_has_gone(names):
    assert sorted(promised() - names) == []


def test_every_new_name_is_recorded(names):
    assert sorted(names - promised()) == [], "run: python -m tests.promises.interface"
