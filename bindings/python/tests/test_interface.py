"""The public interface only grows."""

import importlib
import inspect

import interface
import pytest


@pytest.fixture(params=["ixview", pytest.param("ixview.torch", marks=pytest.mark.torch)])
def module(request):
    if request.param == "ixview.torch":
        request.getfixturevalue("any_torch")
    return request.param


def test_nothing_recorded_is_gone_or_changed(module):
    assert interface.recorded(module) - interface.current(module) == set()


def test_everything_public_is_recorded(module):
    assert interface.current(module) - interface.recorded(module) == set(), "run interface.py to append these"
    package = importlib.import_module(module)
    public = {name for name, value in vars(package).items() if not (name.startswith("_") or inspect.ismodule(value))}
    assert public == set(package.__all__)
