"""ix.explain() gives the plans that a thread runs."""

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ixview as ix


def updates(plans):
    return re.findall(r"\b(add|subtract|multiply)[=(]", str(plans))


def test_a_scatter_runs_and_shows_its_strategy_and_steps(put):
    x, index = put([0.0, 0.0, 0.0]), put([2, 0, 2])
    with ix.explain() as plans:
        x[index] += 1.5
    assert x.tolist() == [1.5, 0, 3]
    assert "strategy" in str(plans)
    assert "index r0 of 3 from either end, else fault" in str(plans)
    assert updates(plans) == ["add"]


def test_only_the_block_and_its_thread_are_recorded(put):
    x, other = put([1.0, 2.0]), np.ones(2)
    x += 1
    with ix.explain() as plans, ThreadPoolExecutor(1) as pool:
        assert str(plans) == ""
        x *= 2
        assert updates(plans) == ["multiply"]
        pool.submit(ix.array(other).__iadd__, 1).result()
        x -= 1
    x += 1
    assert updates(plans) == ["multiply", "subtract"]


def test_queues_that_are_first_made_in_the_block_are_recorded(put):
    def work(x):
        host = ix.array(np.ones(2))
        with ix.explain() as plans:
            x *= 3
            host -= 1
            ix.sync()
        return updates(plans)

    x = put([1.0, 2.0])
    ix.sync()
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(work, x).result() == ["multiply", "subtract"]


def test_a_statement_with_a_callable_keeps_its_place():
    x = ix.array(np.ones(2))
    with ix.explain() as plans:
        x += 1
        x *= ix.apply(lambda value: value + 1, x)
        x -= 1
    assert x.tolist() == [5, 5]
    assert "host_function" in str(plans)
    assert updates(plans) == ["add", "multiply", "subtract"]


def test_nesting_is_refused_and_an_exception_ends_the_recording(put):
    x = put([1.0, 2.0])
    with pytest.raises(ix.ArgumentError, match="cannot be nested"), ix.explain() as first, ix.explain():
        pass
    with ix.explain() as second:
        x *= 2
    assert (updates(first), updates(second)) == ([], ["multiply"])
