"""ixview.torch: faults in a training step, and bad arguments."""

import importlib
import sys
from contextlib import nullcontext
from functools import partial

import pytest
from checks import STALL_CYCLES, fault_of, next_line

import ixview as ix
from ixview import _errors, _native, _queues, _raw
from ixview._library import lib


@pytest.fixture
def torch(torch_here):
    return torch_here


USES = {
    "gather": lambda ixt, x, good, bad: ixt.gather(x, bad),
    "sum": lambda ixt, x, good, bad: ixt.scatter(x, bad, 3),
    "mean": lambda ixt, x, good, bad: ixt.scatter(x, bad, 3, reduce="mean"),
    "max": lambda ixt, x, good, bad: ixt.scatter(x, bad, 3, reduce="max"),
    "softmax": lambda ixt, x, good, bad: ixt.softmax(x, bad, 3) * x,
    "src": lambda ixt, x, good, bad: ixt.propagate(x, bad, good, x[:, 0]),
    "dst": lambda ixt, x, good, bad: ixt.propagate(x, good, bad, x[:, 0], reduce="min"),
    "attend": lambda ixt, x, good, bad: ixt.attend(x, bad, good, x[:, 0]),
}


def stall(torch, device):
    """So that the host gets to the end of a step before any of its faults has happened."""
    if device != "cpu":
        torch.cuda._sleep(50_000_000)


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("way", ["checked", "checkpointed", "sync"])
def test_a_bad_step_is_reported_once_and_the_next_is_whole(torch, ixt, rand, device, use, way):
    x, good = rand(3, 2), torch.tensor([2, 0, 0])
    forward = partial(USES[use], ixt)
    if way == "checkpointed":  # which runs the forward pass again inside the backward one
        forward = partial(importlib.import_module("torch.utils.checkpoint").checkpoint, forward, use_reentrant=True)

    def step(index):
        stall(torch, device)
        x.grad = None
        with nullcontext() if way == "sync" else ixt.checked():
            forward(x, good, index).sum().backward()
        if way == "sync":
            ix.sync()
        return x.grad

    expected = step(good)
    for index in (-1, 3):
        with pytest.raises(ix.BoundsError) as caught:
            step(torch.tensor([2, index, 0]))
        assert (caught.value.index, caught.value.position, caught.value.extent) == (index, 1, 3)
        torch.testing.assert_close(step(good), expected)


@pytest.mark.parametrize("use", USES)
def test_an_operation_is_computed_while_a_fault_is_unread(torch, ixt, rand, use):
    x, good, bad = rand(3, 2), torch.tensor([2, 0, 0]), torch.tensor([3])

    def step():
        out = USES[use](ixt, x, good, good)
        return out, torch.autograd.grad(out.square().sum(), x)

    view = ix.view(torch.zeros(3), bad)._node
    queue = _queues.choose(view.origins)[0]

    def fault(error=None):
        if error:
            lib.ixv_clear(error)
        assert not lib.ixv_update(queue.handle, view, _raw.IXV_ADD, view, 0)

    with torch.autograd.set_multithreading_enabled(False):
        expected = step()
        fault()
        _native.connect(check=fault)  # in place of raising one, so that there is always one that is unread
        try:
            computed = step()
        finally:
            _native.connect(check=_errors.check)
    assert fault_of(ix.BoundsError, ix.sync).index == 3
    torch.testing.assert_close(computed, expected)


def test_a_fault_names_the_callers_line(torch, ixt, rand):
    label = next_line()
    fault = fault_of(ix.BoundsError, lambda: ixt.gather(rand(3, 2), torch.tensor([3])))
    assert fault.label == label


def test_checked_runs_the_backward_pass_on_the_calling_thread_and_passes_errors_on(torch, ixt):
    def fail():
        with ixt.checked():
            assert not torch._C._is_multithreading_enabled()
            raise KeyError

    with pytest.raises(KeyError):
        fail()
    assert torch._C._is_multithreading_enabled()


@pytest.mark.parametrize(
    ("error", "raised"), [(None, ix.BoundsError), (KeyError, ix.BoundsError), (SystemExit, SystemExit)]
)
def test_checked_clears_every_queue_however_it_ends(torch, ixt, device, error, raised):
    x, good, bad = torch.zeros(3), torch.tensor([0]), torch.tensor([3])

    def leave_faults(index):
        if device == "cpu":  # where only a call below the package leaves one unread
            view = ix.view(x, index)._node
            assert not lib.ixv_update(_queues.queue_of(None).handle, view, _raw.IXV_ADD, view, 0)
            return
        for each in streams:
            with torch.cuda.stream(each):
                torch.cuda._sleep(STALL_CYCLES if index is bad else 1)
                ixt.gather(x, index)

    def step():
        with ixt.checked():
            leave_faults(bad)
            if error:
                raise error

    streams = [] if device == "cpu" else [torch.cuda.Stream(), torch.cuda.default_stream()]
    if streams:
        torch.cuda.synchronize()
    leave_faults(good)  # loads the kernels, which may wait
    with pytest.raises(raised):
        step()
    ix.sync()


def test_a_tensor_whose_storage_was_freed_is_refused(torch, ixt):
    x, index = torch.ones(4, 2)[1:], torch.tensor([0, 1])[1:]
    x.untyped_storage().resize_(0)
    with pytest.raises(ix.ArgumentError, match="needs 32 bytes of storage, but has 0"):
        ixt.gather(x, index)
    index.untyped_storage().resize_(0)
    with pytest.raises(ix.ArgumentError, match="needs 16 bytes of storage, but has 0"):
        ixt.gather(torch.ones(4, 2), index)


def test_bad_arguments_are_refused(torch, ixt):
    x, index = torch.zeros(3, 2), torch.tensor([0, 1, 2])
    for use, kind, message in [
        (lambda: ixt.gather(x, [0]), ix.DTypeError, "index must be a torch.Tensor, not list"),
        (lambda: ixt.gather(x, index > 0), ix.DTypeError, "integers, not torch.bool"),
        (lambda: ixt.gather(x, index[None]), ix.ShapeError, "one axis"),
        (lambda: ixt.gather(x[0, 0], index), ix.ShapeError, "no rows"),
        (lambda: ixt.gather(x.to_sparse(), index), ix.ArgumentError, "dense"),
        (lambda: ixt.gather(x, index.to("meta")), ix.DeviceError, "index is on meta"),
        (lambda: ixt.gather(x, index, mode="raise"), ix.ArgumentError, "'raise'"),
        (lambda: ixt.gather(x, index, dim=2), ix.ShapeError, r"dim is 2, but x has shape \(3, 2\)"),
        (lambda: ixt.scatter(x, index, 3, dim=1), ix.ShapeError, "3 indices for 2 rows"),
        (lambda: ixt.scatter(x, index[:1], 3), ix.ShapeError, "1 indices for 3 rows"),
        (lambda: ixt.scatter(x, index, -1), ix.ShapeError, "extent is -1"),
        (lambda: ixt.scatter(x, index, 3, reduce="prod"), ix.ArgumentError, "'prod'"),
        (lambda: ixt.scatter(x > 0, index, 3, reduce="mean"), ix.DTypeError, "not torch.bool"),
        (lambda: ixt.scatter(x * 1j, index, 3, reduce="max"), ix.DTypeError, "not torch.complex64"),
        (lambda: ixt.softmax(index, index, 3), ix.DTypeError, "floats for a softmax, not torch.int64"),
        (lambda: ixt.propagate(x, index, index, x * 1j), ix.DTypeError, "weight must hold real numbers"),
        (lambda: ixt.propagate(x, index, index, x[..., None]), ix.ShapeError, "cannot be broadcast"),
        (lambda: ixt.attend(x, index, index, x[:1]), ix.ShapeError, "3 edges, but scores has 1"),
        (lambda: ixt.propagate(x, index, index[:1]), ix.ShapeError, "dst has 1"),
        (lambda: ixt.propagate(x, index, index, x[0]), ix.ShapeError, r"weight has shape \(2,\)"),
    ]:
        with pytest.raises(kind, match=message):
            use()


def test_an_older_pytorch_is_refused_by_name(any_torch, monkeypatch):
    monkeypatch.setattr(any_torch, "__version__", "2.3.1+cu121")
    for name in ("ixview.torch", "ixview.torch._version"):
        monkeypatch.delitem(sys.modules, name, raising=False)
    with pytest.raises(ImportError, match=r"needs PyTorch 2\.4 or later, but this is 2\.3\.1"):
        importlib.import_module("ixview.torch")
