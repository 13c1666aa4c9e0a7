"""The statements that every binding runs."""

import operator
from pathlib import Path

import numpy as np
import pytest
from checks import assert_same, fault_of

import ixview as ix

LINES = (Path(__file__).parents[3] / "tests" / "bindings.cases").read_text().splitlines()
CASES = [[field.strip() for field in line.split("|")] for line in LINES if line and not line.startswith("#")]
KINDS = {"i": "int", "u": "uint", "f": "float"}

VERBS = {
    "add": operator.iadd,
    "subtract": operator.isub,
    "multiply": operator.imul,
    "divide": operator.itruediv,
    "floor_divide": operator.ifloordiv,
    "xor": operator.ixor,
    "minimum": ix.Array.minimum_,
    "maximum": ix.Array.maximum_,
    # Python has no operator for it. No such case repeats an index, so an assignment does the same.
    "trunc_divide": lambda view, values: ix.trunc_divide(view, values, out=view),
    "assign": lambda view, values: operator.setitem(view, ..., values),
    "gather": lambda view, values: view.copy(out=values),
}
FAULTS = {
    "bounds": (ix.BoundsError, ("index", "position", "extent", "count")),
    "division": (ix.DivisionError, ("position", "count")),
}


@pytest.mark.parametrize("case", CASES, ids=operator.itemgetter(0))
def test_case(put, case):
    _, verb, element, mode, data, index, values, expected, fault = case
    dtype = KINDS[element[0]] + element[1:]
    data, values, expected = (np.array(text.split()).astype(dtype) for text in (data, values, expected))
    x = put(data)
    operand = values.item() if len(values) == 1 and verb != "gather" else put(values)
    view = ix.view(x, put([int(text) for text in index.split()], "int64"), mode=mode)
    if fault:
        kind, *numbers = fault.split()
        exception, fields = FAULTS[kind]
        error = fault_of(exception, lambda: VERBS[verb](view, operand))
        assert [getattr(error, field) for field in fields] == list(map(int, numbers))
    else:
        VERBS[verb](view, operand)
    assert_same(operand if verb == "gather" else x, expected)
