"""ixview.torch: values, gradients, compiling, and faults in a training step."""

import importlib
import weakref
from contextlib import nullcontext
from functools import partial

import pytest
from checks import STALL_CYCLES, fault_of, next_line

import ixview as ix
from ixview import _indexing, _queues, _raw
from ixview._library import lib

SRC, DST, EXTENT = [0, 3, 3, 1, 0, 2], [4, 0, 4, 4, 1, 0], 5


@pytest.fixture
def torch(torch_here):
    torch_here.manual_seed(0)
    return torch_here


@pytest.fixture
def ixt(torch):
    return importlib.import_module("ixview.torch")


@pytest.fixture
def rand(torch):
    return partial(torch.randn, dtype=torch.float64, requires_grad=True)


def plain_scatter(values, index, extent, reduce="sum"):
    spread = index.reshape(-1, *[1] * (values.dim() - 1)).expand_as(values)
    out = values.new_zeros(extent, *values.shape[1:])
    return out.scatter_reduce(0, spread, values, reduce.replace("max", "amax"), include_self=False)


def plain_propagate(x, src, dst, weight, extent):
    return plain_scatter(weight.reshape(*weight.shape, *[1] * (x.dim() - weight.dim())) * x[src], dst, extent)


def assert_agree(torch, ours, theirs, inputs):
    """In value and in gradients."""
    torch.testing.assert_close(ours, theirs)
    grad = torch.randn_like(theirs)
    torch.testing.assert_close(torch.autograd.grad(ours, inputs, grad), torch.autograd.grad(theirs, inputs, grad))


def assert_differentiable(torch, ours, theirs, *inputs):
    assert_agree(torch, ours(*inputs), theirs(*inputs), inputs)
    with torch.device("cpu"):  # for their own random numbers
        assert torch.autograd.gradcheck(ours, inputs, fast_mode=True, nondet_tol=1e-12)
        assert torch.autograd.gradgradcheck(ours, inputs, fast_mode=True, nondet_tol=1e-12)


def test_gather(torch, ixt, rand):
    src = torch.tensor(SRC)
    assert_differentiable(torch, lambda x: ixt.gather(x, src), lambda x: x[src], rand(4, 3))


@pytest.mark.parametrize("reduce", ["sum", "mean", "max"])
def test_scatter(torch, ixt, rand, reduce):
    options = {"index": torch.tensor(DST), "extent": EXTENT, "reduce": reduce}
    assert_differentiable(torch, partial(ixt.scatter, **options), partial(plain_scatter, **options), rand(6, 3))


@pytest.mark.parametrize(("row", "each"), [((3,), ()), ((2, 3), (2,)), ((3,), (3,))])
def test_propagate(torch, ixt, rand, row, each):
    src, dst = torch.tensor(SRC), torch.tensor(DST)
    assert_differentiable(
        torch,
        lambda x, w: ixt.propagate(x, src, dst, w, extent=EXTENT),
        lambda x, w: plain_propagate(x, src, dst, w, EXTENT),
        rand(4, *row),
        rand(6, *each),
    )


def test_propagate_needs_no_weight_and_takes_any_strides(torch, ixt, rand):
    x, (src, dst) = rand(3, 5), torch.tensor([*zip(SRC, DST, strict=True)]).T
    assert_agree(torch, ixt.propagate(x.T, src, dst), plain_scatter(x.T[src], dst, 5), [x])


def test_ties_share_a_maximums_gradient_and_only_an_empty_row_is_zero(torch, ixt):
    values = torch.tensor([-2, -2, -3, -torch.inf], requires_grad=True)
    out = ixt.scatter(values, torch.tensor([0, 0, 0, 2]), 3, reduce="max")
    out.backward(torch.ones(3))
    assert (out.tolist(), values.grad.tolist()) == ([-2, 0, -torch.inf], [0.5, 0.5, 0, 1])


def test_no_edges_give_zeros(torch, ixt, rand):
    x, w, none = rand(4, 3), rand(0), torch.zeros(0, dtype=torch.int64)
    out = ixt.propagate(x, none, none, w) + ixt.scatter(ixt.gather(x, none), none, 4, reduce="max")
    out.sum().backward()
    assert (out.count_nonzero(), x.grad.count_nonzero(), w.grad.shape) == (0, 0, (0,))


def test_half_precision_sums_do_not_stall(torch, ixt):
    ones, index = torch.ones(1024, dtype=torch.bfloat16), torch.zeros(1024, dtype=torch.int64)
    assert ixt.scatter(ones, index, 1).tolist() == [1024]
    assert ixt.propagate(ones[:1], index, index, ones).tolist() == [1024]
    assert ixt.scatter(ones.half() * 100, index, 1, reduce="mean").tolist() == [100]
    assert ixt.propagate(ones[:1], index, index, ones.float()).dtype == torch.float32


def test_skip_mode_leaves_padding_out(torch, ixt, rand):
    x, w, src, dst = rand(5, 3), rand(8), torch.tensor([*SRC, -1, 0]), torch.tensor([*DST, 0, -1])
    ours = ixt.propagate(x, src, dst, w, mode="skip")
    assert_agree(torch, ours, plain_propagate(x, src[:6], dst[:6], w[:6], 5), [x, w])
    for reduce in ("mean", "max"):
        ours = ixt.scatter(ixt.gather(x, dst, mode="skip"), dst, 5, reduce=reduce, mode="skip")
        assert_agree(torch, ours, plain_scatter(x[dst[:7]], dst[:7], 5, reduce), [x])


def test_deterministic_mode_gives_the_sums_of_a_loop(torch, ixt):
    values, index = torch.randn(5000, dtype=torch.float64), torch.zeros(5000, dtype=torch.int64)
    total = 0.0
    for value in values.tolist():
        total += value
    torch.use_deterministic_algorithms(True)
    try:
        assert ixt.scatter(values, index, 1).item() == total
    finally:
        torch.use_deterministic_algorithms(False)


def test_propagate_makes_no_tensor_of_all_the_messages(torch, ixt, rand):
    x, w, (src, dst) = rand(10, 64), rand(1000), torch.randint(10, (2, 1000))
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU], record_shapes=True) as profile:
        ixt.propagate(x, src, dst, w).sum().backward()
    shapes = [shape for event in profile.events() for shape in event.input_shapes]
    assert [10, 64] in shapes
    assert [1000, 64] not in shapes


def test_an_operation_keeps_no_tensor_alive(torch, ixt, rand):
    x = rand(4, 3).detach()
    tensors = [weakref.ref(x), weakref.ref(ixt.gather(x, torch.tensor(SRC)))]
    del x
    assert [tensor() for tensor in tensors] == [None, None]


def test_a_prepared_index_is_used_until_it_changes(torch, ixt, rand, monkeypatch):
    x, w, src, dst = rand(5, 3), rand(6), ixt.prepare(torch.tensor(SRC), 5), ixt.prepare(torch.tensor(DST), 5)
    take, used = _indexing.take, []
    monkeypatch.setattr(_indexing, "take", lambda *given: used.append(given[2].is_prepared) or take(*given))
    for propagate in (ixt.propagate, torch.compile(ixt.propagate, backend="aot_eager", fullgraph=True)):
        assert_agree(torch, propagate(x, src, dst, w), plain_propagate(x, src, dst, w, 5), [x, w])
    assert used == [True] * 12
    assert fault_of(ix.BoundsError, lambda: ixt.gather(x[:4], dst)).index == 4
    src[0] = 2
    assert torch.equal(ixt.gather(x, src), x[src])
    with pytest.raises(ix.BoundsError, match="-1"):
        ixt.prepare(torch.tensor([0, -1]), 5)


def test_padding_can_be_prepared_and_is_still_a_fault_when_checked(torch, ixt, rand):
    x, index = rand(5, 3), ixt.prepare(torch.tensor([4, -1, 0]), 5, mode="skip")
    assert_agree(torch, ixt.gather(x, index, mode="skip"), x[index] * (index >= 0)[:, None], [x])
    assert fault_of(ix.BoundsError, lambda: ixt.gather(x, index)).index == -1


def test_the_operations_pass_opcheck(torch, ixt, rand):
    x, values, src, dst, ops = rand(5, 3), rand(6, 3), torch.tensor(SRC), torch.tensor(DST), torch.ops.ixview
    cases = [
        (ops.gather, (x, src, False)),
        (ops.scatter_sum, (values, dst, 7, False)),
        (ops.scatter_max, (values, dst, 7, False)),
        (ops.propagate, (x, src, dst, rand(6), 7, False)),
        (ops.row_products, (x, src, rand(5, 3), dst, 1)),
    ]
    torch.set_default_device(None)
    for operation, arguments in cases:
        assert set(torch.library.opcheck(operation.default, arguments).values()) == {"SUCCESS"}


def test_one_compiled_graph_serves_every_size_and_reports_faults(torch, ixt, rand):
    def layer(x, src, dst, w):
        messages = ixt.gather(ixt.propagate(x, src, dst, w), src)
        return sum(ixt.scatter(messages, dst, x.shape[0], reduce=reduce) for reduce in ("mean", "max"))

    compiled = torch.compile(layer, backend="aot_eager", fullgraph=True, dynamic=True)
    for stance, nodes, edges in (("default", 5, 9), ("fail_on_recompile", 7, 20)):
        x, w, src, dst = rand(nodes, 3), rand(edges), torch.randint(nodes, (edges,)), torch.randint(nodes, (edges,))
        with torch.compiler.set_stance(stance):
            assert_agree(torch, compiled(x, src, dst, w), layer(x, src, dst, w), [x, w])
    dst[3] = 7
    with pytest.raises(ix.BoundsError, match="index 7 at position 3"), ixt.checked():
        compiled(x, src, dst, w).sum().backward()


USES = {
    "gather": lambda ixt, x, good, bad: ixt.gather(x, bad),
    "sum": lambda ixt, x, good, bad: ixt.scatter(x, bad, 3),
    "mean": lambda ixt, x, good, bad: ixt.scatter(x, bad, 3, reduce="mean"),
    "max": lambda ixt, x, good, bad: ixt.scatter(x, bad, 3, reduce="max"),
    "src": lambda ixt, x, good, bad: ixt.propagate(x, bad, good, x[:, 0]),
    "dst": lambda ixt, x, good, bad: ixt.propagate(x, good, bad, x[:, 0]),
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
        (lambda: ixt.gather(x, index, mode="wrap"), ix.ArgumentError, "'wrap'"),
        (lambda: ixt.scatter(x, index[:1], 3), ix.ShapeError, "1 indices for 3 rows"),
        (lambda: ixt.scatter(x, index, -1), ix.ShapeError, "extent is -1"),
        (lambda: ixt.scatter(x, index, 3, reduce="prod"), ix.ArgumentError, "'prod'"),
        (lambda: ixt.scatter(index, index, 3, reduce="mean"), ix.DTypeError, "floats"),
        (lambda: ixt.propagate(x, index, index[:1]), ix.ShapeError, "dst has 1"),
        (lambda: ixt.propagate(x, index, index, x[0]), ix.ShapeError, r"weight has shape \(2,\)"),
    ]:
        with pytest.raises(kind, match=message):
            use()
