"""A module offers the names of its `__all__`, and no others."""

import importlib
import inspect

import pytest


@pytest.mark.parametrize("module", ["ixview", pytest.param("ixview.torch", marks=pytest.mark.torch)])
def test_only_the_listed_names_are_public(module, request):
    if module == "ixview.torch":
        request.getfixturevalue("any_torch")
    package = importlib.import_module(module)
    public = {name for name, value in vars(package).items() if not (name.startswith("_") or inspect.ismodule(value))}
    assert public == set(package.__all__)
