"""What only the data can show."""

import ctypes
import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from checks import STALL_CYCLES, fault_of, next_line

import ixview as ix


def test_a_bad_index_is_reported_and_recovered_from(put):
    x, labels = put(np.zeros(10)), []

    def update():
        labels.append(next_line())
        ix.view(x, put([0, 1, 1, 12, -11]))[...] += 1.0

    error = fault_of(ix.BoundsError, update)
    assert isinstance(error, IndexError)
    assert (error.index, error.position, error.axis, error.extent, error.count) == (12, 3, 0, 10, 2)
    assert (error.operation, error.label, error.dropped) == ("update(add)", labels[0], 0)
    assert "index 12 at position 3 is out of bounds for axis 0 with size 10" in str(error)
    assert labels[0] in str(error)
    x[put([9])] += 1.0
    assert x.tolist() == [1, 2, 0, 0, 0, 0, 0, 0, 0, 1]


def test_the_fault_flag_is_set_while_a_fault_is_unread(torch, cupy):
    x, index = torch.zeros(2, device="cuda"), torch.tensor([0, 7], device="cuda")
    v = ix.view(x, index)
    assert fault_of(ix.BoundsError, lambda: v.__iadd__(1.0)).index == 7  # and the kernel is loaded
    memory = cupy.cuda.UnownedMemory(ix.fault_flag(x), 4, None, 0)
    flag = cupy.ndarray((), "u4", cupy.cuda.MemoryPointer(memory, 0))
    assert flag.item() == 0
    torch.cuda._sleep(STALL_CYCLES)
    v += 1.0
    assert flag.item() != 0
    with pytest.raises(ix.BoundsError):
        ix.sync()


def test_the_fault_flag_of_the_cpu_is_clear_once_the_fault_is_raised():
    x = np.zeros(2)
    fault_of(ix.BoundsError, lambda: ix.view(x, [7]).copy())
    assert ctypes.c_uint32.from_address(ix.fault_flag(x)).value == 0


def test_the_cpu_raises_at_the_faulting_line():
    x = ix.array(np.zeros(2))
    x[[0]] += 1
    with pytest.raises(ix.BoundsError) as caught:  # noqa: PT012
        label = next_line()
        x[[2]].maximum_(1)
    assert caught.value.label == label


def test_an_update_through_a_list_faults_only_once(put):
    x = put([0, 0])

    def update():
        x[[0, 5]] += 1

    assert fault_of(ix.BoundsError, update).dropped == 0
    assert x.tolist() == [1, 0]


def test_strict_writes_nothing(put):
    x = put([1.0, 2.0])
    assert fault_of(ix.BoundsError, lambda: ix.view(x, [0, 2], mode="strict").maximum_(9)).index == 2
    assert x.tolist() == [1, 2]


def test_an_index_is_tested_when_it_is_used(put):
    idx = put([0])
    v = ix.view(put([5, 6]), idx)
    idx[0] = 5
    for read in (v.copy, v.tolist, v.item, v.to_numpy):
        assert fault_of(ix.BoundsError, read).index == 5


@pytest.mark.parametrize(("index", "dtype"), [(2**64 - 1, "uint64"), (2**32 + 1, "int64"), (-4, "int8")])
def test_the_index_is_reported_as_written(put, index, dtype):
    assert fault_of(ix.BoundsError, put([1, 2, 3])[put([index], dtype)].copy).index == index


def test_the_axis_is_counted_as_in_the_key(put):
    error = fault_of(ix.BoundsError, put(np.zeros((2, 3, 4)))[None, 1, [0, 2], [3, 4]].copy)
    assert (error.axis, error.extent, error.position) == (2, 4, 1)


def test_arithmetic_faults(put):
    assert fault_of(ZeroDivisionError, (put([8, 8]) // put([2, 0])).copy).position == 1
    cast = fault_of(ValueError, put([1.0, 1e30]).astype("int32").copy)
    assert (type(cast), cast.value, cast.position) == (ix.CastError, 1e30, 1)
    power = fault_of(ValueError, (put([2]) ** put([-3])).copy)
    assert (type(power), power.exponent) == (ix.PowerError, -3)


def test_a_fault_can_be_sent_to_another_process(put):
    error = fault_of(ix.BoundsError, put([1])[[4]].copy)
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), copy.index) == (ix.BoundsError, str(error), 4)


def test_each_thread_gets_its_own_faults(put):
    def work(number):
        x, reported = put([0, 0]), set()
        for _ in range(20):
            reported.add(fault_of(ix.BoundsError, x[[10 + number]].copy).index)
            x[[1]] += number
        return reported, x.tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [({10 + n}, [0, 20 * n]) for n in range(4)]


def test_each_line_keeps_its_own_label(put):
    x, labels = put([0, 0]), set()

    def first(index):
        labels.add(next_line())
        x[[index]].copy(out=x[:1])

    def second(index):
        labels.add(next_line())
        x[[index]].copy(out=x[:1])

    reported = [fault_of(ix.BoundsError, partial(function, 2)).label for function in (first, second, first)]
    assert reported[0] == reported[2] != reported[1]
    assert set(reported) == labels
