"""ixview.torch: values, gradients, compiling, and faults in a training step."""

import importlib
import sys
import weakref
from contextlib import nullcontext
from functools import partial
from operator import methodcaller

import pytest
from checks import STALL_CYCLES, fault_of, next_line, side_stream, stalls

import ixview as ix
from ixview import _indexing, _queues, _raw, _statements
from ixview._library import lib

SRC, DST, EXTENT = [0, 3, 3, 1, 0, 2], [4, 0, 4, 4, 1, 0], 5
on_a_gpu = pytest.mark.parametrize("device", ["cuda"], indirect=True)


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
        options = {"fast_mode": True, "nondet_tol": 1e-12, "check_batched_grad": True}
        assert torch.autograd.gradcheck(ours, inputs, check_forward_ad=True, **options)
        assert torch.autograd.gradgradcheck(ours, inputs, check_fwd_over_rev=True, **options)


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


@pytest.mark.parametrize("name", ["float16", "bfloat16"])
@pytest.mark.parametrize("reduce", ["max", "mean"])
def test_half_precision_derivatives_count_past_the_types_range(torch, ixt, name, reduce):
    values = torch.ones(70_000, dtype=getattr(torch, name), requires_grad=True)
    scatter = partial(ixt.scatter, index=torch.zeros(70_000, dtype=torch.int64), extent=1, reduce=reduce)
    seed, ones = values.new_ones(1).requires_grad_(), torch.ones_like(values)
    (grad,) = torch.autograd.grad(scatter(values), values, seed, create_graph=True)
    assert grad.double().sum().item() == pytest.approx(1, rel=0.01)
    assert torch.autograd.grad(grad, seed, ones)[0].tolist() == [1]
    assert torch.func.jvp(scatter, (ones,), (ones,))[1].tolist() == [1]


def test_half_precision_gradients_do_not_stall(torch, ixt):
    x, w = (torch.ones(shape, dtype=torch.bfloat16, requires_grad=True) for shape in ((1, 512), (512,)))
    index = torch.zeros(512, dtype=torch.int64)
    (ixt.gather(x, index).sum() + ixt.propagate(x, index, index, w).sum()).backward()
    assert (x.grad.unique().tolist(), w.grad.unique().tolist()) == ([1024], [512])


def test_a_nan_is_the_maximum_and_takes_its_gradient(torch, ixt):
    values = torch.tensor([1, torch.nan, 2], requires_grad=True)
    ixt.scatter(values, torch.tensor([0, 0, 1]), 2, reduce="max").backward(torch.ones(2))
    assert values.grad.tolist() == [0, 1, 1]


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


@pytest.fixture
def used(monkeypatch):
    """For each view that is made, whether its index is prepared."""
    take, used = _indexing.take, []
    monkeypatch.setattr(_indexing, "take", lambda *given: used.append(given[2].is_prepared) or take(*given))
    return used


def test_a_prepared_index_is_used_until_it_changes(torch, ixt, rand, used):
    x, w, src, dst = rand(5, 3), rand(6), ixt.prepare(torch.tensor(SRC), 5), ixt.prepare(torch.tensor(DST), 5)
    for propagate in (ixt.propagate, torch.compile(ixt.propagate, backend="aot_eager", fullgraph=True)):
        assert_agree(torch, propagate(x, src, dst, w), plain_propagate(x, src, dst, w, 5), [x, w])
    assert used == [True] * 12
    assert fault_of(ix.BoundsError, lambda: ixt.gather(x[:4], dst)).index == 4
    ixt.gather(x, dst)
    src[0] = 2
    assert torch.equal(ixt.gather(x, src), x[src])
    assert used[12:] == [False, True, False]
    with pytest.raises(ix.BoundsError, match="-1"):
        ixt.prepare(torch.tensor([0, -1]), 5)


WRITES = {
    "data": lambda torch, index: index.data.fill_(2),
    "a slice's data": lambda torch, index: index[1:].data.fill_(2),
    "other data": lambda torch, index: setattr(index, "data", index.flip(0)),
    "other strides": lambda torch, index: setattr(index, "data", index[:1].expand(6)),
    "storage": lambda torch, index: index.untyped_storage().fill_(0),
    "dlpack": lambda torch, index: torch.from_dlpack(index).fill_(2),
    "ixview": lambda torch, index: ix.array(index.data).maximum_(2),
}


@pytest.mark.parametrize("write", WRITES)
def test_a_write_that_leaves_a_prepared_indexs_version_is_noticed(torch, ixt, write):
    x, index = torch.arange(5.0), ixt.prepare(torch.tensor(SRC), 5)
    assert ixt.gather(x, index).tolist() == SRC
    WRITES[write](torch, index)
    assert ixt.gather(x, index).tolist() == index.tolist() != SRC


GROWTHS = {
    "resize_": lambda torch, index: index.resize_(100),
    "resize_as_": lambda torch, index: index.resize_as_(torch.zeros(100, dtype=torch.int64)),
    "an alias": lambda torch, index: index.detach().resize_(100),
    "storage": lambda torch, index: index.untyped_storage().resize_(800),
    "out": lambda torch, index: torch.add(torch.arange(100), 1, out=index.resize_(0)),
}


@pytest.mark.parametrize("values", [SRC, []], ids=["full", "empty"])
@pytest.mark.parametrize("grow", GROWTHS)
def test_a_prepared_index_can_grow(torch, ixt, grow, values):
    x, index = torch.arange(5.0), ixt.prepare(torch.tensor(values, dtype=torch.int64), 5)
    GROWTHS[grow](torch, index)
    assert index.untyped_storage().nbytes() == 800
    assert ixt.gather(x, index.fill_(2)).tolist() == [2] * len(index)


def test_a_prepared_index_is_freed_with_its_last_alias(torch, ixt, used):
    prepared = importlib.import_module("ixview.torch._operands")._prepared_by_storage
    with torch.inference_mode():
        alias = ixt.prepare(torch.tensor(SRC), 5).detach()
    key = alias.untyped_storage()._cdata
    assert (ixt.gather(torch.arange(5.0), alias).tolist(), used) == (SRC, [True])
    del alias
    assert key not in prepared
    assert ixt.gather(torch.ones(5), ixt.prepare(torch.zeros(0, dtype=torch.int64), 5)).tolist() == []


@on_a_gpu
def test_a_prepared_index_is_not_reused_under_a_stream_that_it_records(torch, ixt, used):
    for stall in stalls(torch):
        index = ixt.prepare(torch.tensor(SRC), 5)
        with side_stream(torch) as stream:
            stall()
            read = index + 0
        index.record_stream(stream)
        assert (ixt.gather(torch.arange(5.0), index).tolist(), used[-1]) == (SRC, True)
        del index
        others = [torch.full((len(SRC),), 7) for _ in range(64)]  # one of which would take the same block
        torch.cuda.synchronize()
        assert (read.tolist(), others[0][0].item()) == (SRC, 7)


@on_a_gpu
def test_a_graphs_replay_reads_a_prepared_index_anew(torch, ixt):
    x, index = torch.arange(5.0), ixt.prepare(torch.tensor(SRC), 5)
    for warming in (index, index.clone()):
        ixt.scatter(ixt.gather(x, warming), warming, 5)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        out = ixt.scatter(ixt.gather(x, index), index, 5)
    for values in (SRC, DST):
        index.copy_(torch.tensor(values))
        graph.replay()
        assert out.tolist() == [k * values.count(k) for k in range(5)]


@on_a_gpu
def test_a_compiled_graphs_replay_reads_a_prepared_index_anew(torch, ixt):
    x, index = torch.arange(5.0), ixt.prepare(torch.tensor(SRC), 5)
    torch._dynamo.mark_static_address(index)
    compiled = torch.compile(lambda x, index: ixt.gather(x, index), mode="reduce-overhead", fullgraph=True)
    torch.set_default_device(None)
    for _ in range(3):  # a warm-up, the capture and a replay
        assert compiled(x, index).tolist() == SRC
    index.copy_(torch.tensor(DST))
    assert compiled(x, index).tolist() == DST


def wrapper_of(torch):
    """A subclass with no memory of its own."""

    class Wrapper(torch.Tensor):
        __torch_function__ = torch._C._disabled_torch_function_impl

        def __new__(cls, inner):
            wrapper = torch.Tensor._make_wrapper_subclass(cls, inner.shape, dtype=inner.dtype, device=inner.device)
            wrapper.inner = inner
            return wrapper

        @classmethod
        def __torch_dispatch__(cls, function, types, args=(), kwargs=None):
            result = function(*[each.inner if isinstance(each, cls) else each for each in args], **kwargs or {})
            return cls(result) if function in (torch.ops.aten.clone.default, torch.ops.aten.detach.default) else result

    return Wrapper


SUBCLASSES = {
    "plain": lambda torch: methodcaller("as_subclass", type("Tagged", (torch.Tensor,), {})),
    "wrapper": wrapper_of,
    "PyG": lambda torch: pytest.importorskip("torch_geometric", reason="PyTorch Geometric is not installed").Index,
}


@pytest.mark.parametrize("kind", SUBCLASSES)
def test_an_index_may_be_a_subclass(torch, ixt, rand, used, kind):
    make, x, w, src, dst = SUBCLASSES[kind](torch), rand(5, 3), rand(6), torch.tensor(SRC), torch.tensor(DST)
    for convert in (make, lambda index: ixt.prepare(make(index), 5)):
        used.clear()
        ours = ixt.propagate(x, convert(src), dst, w).as_subclass(torch.Tensor)
        assert_agree(torch, ours, plain_propagate(x, src, dst, w, 5), [x, w])
        for reduce in ("sum", "mean", "max"):
            ours = ixt.scatter(ixt.gather(x, convert(dst)), convert(dst), 5, reduce=reduce).as_subclass(torch.Tensor)
            assert_agree(torch, ours, plain_scatter(x[dst], dst, 5, reduce), [x])
        assert any(used) == (convert is not make)


def test_an_older_pytorch_is_refused_by_name(any_torch, monkeypatch):
    monkeypatch.setattr(any_torch, "__version__", "2.3.1+cu121")
    for name in ("ixview.torch", "ixview.torch._version"):
        monkeypatch.delitem(sys.modules, name, raising=False)
    with pytest.raises(ImportError, match=r"needs PyTorch 2\.4 or later, but this is 2\.3\.1"):
        importlib.import_module("ixview.torch")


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
    for is_second, nodes, edges in ((False, 5, 9), (True, 7, 20)):
        x, w, src, dst = rand(nodes, 3), rand(edges), torch.randint(nodes, (edges,)), torch.randint(nodes, (edges,))
        with torch._dynamo.config.patch(error_on_recompile=is_second):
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


@pytest.mark.parametrize("use", USES)
def test_an_operation_is_computed_while_a_fault_is_unread(torch, ixt, rand, monkeypatch, use):
    x, good, bad = rand(3, 2), torch.tensor([2, 0, 0]), torch.tensor([3])

    def step():
        out = USES[use](ixt, x, good, good)
        return out, torch.autograd.grad(out.square().sum(), x)

    view = ix.view(torch.zeros(3), bad)._node
    queue = _queues.choose(view.origins)[0]
    with torch.autograd.set_multithreading_enabled(False), monkeypatch.context() as patch:
        expected = step()
        patch.setattr(_statements, "_poll", lambda queue: None)  # as if the host had not seen it yet
        assert not lib.ixv_update(queue.handle, view, _raw.IXV_ADD, view, 0)
        computed = step()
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
