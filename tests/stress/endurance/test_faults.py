"""Ten thousand rounds of fault and recovery, with bad indices at random positions."""

import numpy as np
import pytest
from model.abi import raw

from .statements import COUNT, EXTENT, REPORT, STATEMENTS, Machine

ROUNDS = 10_000
BAD = np.array([-1, EXTENT, EXTENT + 1, 2**31, 2**32, 2**32 + 1, -(2**32), 2**63 - 1, -(2**63)])


def rounds():
    """Gives an index with 1 to 1,024 bad entries, and the arguments of `Machine.start`."""
    random = np.random.default_rng(1)
    clean = random.integers(EXTENT, size=COUNT)
    for number in range(ROUNDS):
        index = clean.copy()
        places = random.integers(random.integers(COUNT), COUNT, size=4 ** random.integers(6))
        index[places] = BAD[random.integers(len(BAD), size=len(places))]
        yield index, (random.integers(len(STATEMENTS)), b"round %d" % number, int(random.integers(3)))


def cpu_machine():
    def put(array):
        copy = array.copy()
        return copy, copy.ctypes.data

    return Machine(raw.IXV_CPU, put)


def test_each_report_of_the_cpu_is_what_numpy_expects():
    cpu = cpu_machine()
    for index, (statement, label, dropped) in rounds():
        cpu.memory["index"][:] = index
        cpu.start(statement, label, dropped)
        report = cpu.recover()
        del report["message"]

        good = (index >= 0) & (index < EXTENT)
        first, out = np.argmin(good), np.zeros(COUNT, np.int64)
        expected = dict.fromkeys(REPORT, 0) | {"operation": b"assign", "functor_array": -1, "label": label}
        expected |= {"position": first, "count": np.sum(~good), "dropped": dropped}
        assert report == expected | cpu.statements[statement].expect(out, index, good, first)
        assert np.array_equal(cpu.memory["out"], out), label
    assert cpu.read(cpu.later, 1) == ROUNDS


def test_each_report_of_a_gpu_is_the_cpus_and_pytorch_goes_on(gpu):
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    if not torch.cuda.is_available():
        pytest.skip("this PyTorch cannot use the GPU")

    def put(array):
        tensor = torch.from_numpy(array).cuda()
        return tensor, tensor.data_ptr()

    cpu, cuda = cpu_machine(), Machine(raw.IXV_CUDA, put)
    total, expected_total = torch.zeros(COUNT, dtype=torch.int64, device="cuda"), np.zeros(COUNT, np.int64)
    for index, arguments in rounds():
        cpu.memory["index"][:] = index
        cuda.memory["index"].copy_(torch.from_numpy(index))
        cuda.start(*arguments)
        total.add_(cuda.memory["out"])  # on the same stream, while the fault is unread
        cpu.start(*arguments)
        expected_total += cpu.memory["out"]
        assert cuda.recover() == cpu.recover()
        assert np.array_equal(cuda.read(cuda.out, COUNT), cpu.memory["out"]), arguments
    assert cuda.read(cuda.later, 1) == ROUNDS
    assert np.array_equal(total.cpu().numpy(), expected_total)
