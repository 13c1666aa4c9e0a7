"""Assertions that the test files share."""

import sys

import numpy as np
import pytest

import ixview as ix


def assert_same(actual, expected):
    """The same shape, type and values."""
    np.testing.assert_array_equal(actual.to_numpy(), np.asarray(expected), strict=True)


def fault_of(kind, operation):
    """The fault of an operation. A GPU raises it there or at the wait, depending on when the kernel runs."""

    def run_and_wait():
        operation()
        ix.sync()

    with pytest.raises(kind) as caught:
        run_and_wait()
    return caught.value


def next_line():
    """The label of the line after the caller's."""
    frame = sys._getframe(1)
    return f"{frame.f_code.co_filename}:{frame.f_lineno + 1}"
