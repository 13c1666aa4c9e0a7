"""An expression costs what its distinct nodes do, however often they are used and however deep they lie."""

import numpy as np
import pytest

import ixview as ix


def fresh_gathers(x, i):
    return sum(x[i + 1] for _ in range(300))


def squarings(x, i):
    y = x[i]
    for _ in range(50):
        y = y * y
    return y


def chain(x, i):
    y = term = x[i]
    for _ in range(4000):
        y = y + term
    return y


@pytest.mark.parametrize("build", [fresh_gathers, squarings, chain])
def test_a_large_graph_is_a_source(put, build):
    values, index = np.array([3, 5, 7, 9], np.uint64), np.array([2, 0, 1])
    expected, y = build(values, index), build(put(values), put(index))
    out, total, repeating = put([0, 0, 0], "uint64"), put([0, 0], "uint64"), put([1, 0, 1])
    out[...] = y
    assert out.tolist() == y.copy().tolist() == expected.tolist()
    assert y.sum().tolist() == expected.sum()
    total[repeating] += y
    assert total.tolist() == [expected[1], expected[::2].sum()]
    ix.maximum(y, 0, out=ix.view(out, put([2, 1, 0])))
    assert out.tolist() == expected[::-1].tolist()


def test_host_memory_is_one_array_however_often_it_is_passed(put):
    x, i, out = np.array([3, 5, 7]), np.array([1, 0]), put([0, 0])
    out[...] = sum(ix.view(x, ix.array(i) + 1) for _ in range(300))
    assert out.tolist() == [2100, 1500]


def test_a_destination_with_repeats_is_found_under_a_large_graph(put):
    v = ix.view(put([1, 2]), put([0, 0]))
    with pytest.raises(ix.ArgumentError, match="its index has repeats"):
        ix.negative(chain(squarings(v, ...), ...), out=v)


@pytest.mark.parametrize("written", range(3))
@pytest.mark.parametrize("midway", [False, True])
def test_every_input_of_a_large_graph_is_watched(written, midway):
    a, b, c = inputs = [ix.array(np.ones(2)) for _ in range(3)]
    y = a + b + c
    if midway:
        inputs[written] += 1
    for _ in range(50):
        y = a * y * y * b * c
    if not midway:
        assert y.tolist() == [np.inf, np.inf]
        inputs[written] += 1
    with pytest.raises(ix.StaleError):
        y.tolist()


def test_a_chain_may_be_made_live_at_each_step():
    y = x = ix.array(np.ones(2))
    for _ in range(4000):
        y = ix.lazy(y + x)
    x += 1
    assert y.tolist() == [8002, 8002]


def test_a_shared_callable_is_called_once_for_each_element():
    seen = []
    y = ix.apply(lambda value: seen.append(value) or value, np.array([-1, 0]))
    assert squarings(y, ...).tolist() == [1, 0]
    assert seen == [-1, 0]


def test_every_tensor_of_a_large_graph_is_checked(any_torch):
    first, second = any_torch.ones(2), any_torch.ones(2)
    y = ix.array(first) * second
    for _ in range(50):
        y = ix.maximum(y * y, y)
    assert y.tolist() == [1, 1]
    second.requires_grad_()
    with pytest.raises(ix.Error, match="grad"):
        y.tolist()
