"""ixview.torch's prepared indices: that they are used, and never once they are out of date."""

import importlib
from operator import methodcaller

import pytest
from checks import fault_of, side_stream, stalls
from torch_checks import DST, REDUCTIONS, SRC, assert_agree, on_a_gpu, plain_propagate, plain_scatter

import ixview as ix
from ixview import _raw
from ixview._library import lib


@pytest.fixture
def torch(torch_here):
    return torch_here


@pytest.fixture
def used(ixt, monkeypatch):
    """For each index that a kernel is given, whether it serves as a prepared one."""
    kernels, used = importlib.import_module("ixview.torch._kernels"), []
    make = kernels.Edges

    def spy(*arguments):
        edges = make(*arguments)
        used.extend(lib.ixv_array_kind(end) == _raw.IXV_KIND_PREPARED for end in (edges._src, edges._dst) if end)
        return edges

    monkeypatch.setattr(kernels, "Edges", spy)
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
    prepared = importlib.import_module("ixview.torch._prepared")._prepared_by_storage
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
        for reduce in REDUCTIONS:
            ours = ixt.scatter(ixt.gather(x, convert(dst)), convert(dst), 5, reduce=reduce).as_subclass(torch.Tensor)
            assert_agree(torch, ours, plain_scatter(x[dst], dst, 5, reduce), [x])
        assert any(used) == ixt.is_prepared(convert(dst)) == (convert is not make)


def test_padding_can_be_prepared_and_is_still_a_fault_when_checked(torch, ixt, rand):
    x, index = rand(5, 3), ixt.prepare(torch.tensor([4, -1, 0]), 5, mode="skip")
    assert_agree(torch, ixt.gather(x, index, mode="skip"), x[index] * (index >= 0)[:, None], [x])
    assert fault_of(ix.BoundsError, lambda: ixt.gather(x, index)).index == -1


@pytest.mark.parametrize("prepared_as", ["skip", "clip", "wrap"])
def test_a_prepared_index_is_read_in_the_mode_of_each_use(torch, ixt, used, prepared_as):
    x = torch.arange(1.0, 6.0)
    good, bad = (ixt.prepare(torch.tensor(values), 5, mode=prepared_as) for values in ([4, 0, 4], [7, 0, -1]))
    for mode, expected in {"skip": [0, 1, 0], "clip": [5, 1, 1], "wrap": [3, 1, 5]}.items():
        used.clear()
        assert ixt.gather(x, good, mode=mode).tolist() == [5, 1, 5]
        assert ixt.gather(x, bad, mode=mode).tolist() == expected
        assert used == [True, mode == prepared_as]


def test_a_means_counts_are_kept_only_while_they_hold(torch, ixt, rand):
    x, ones, src, dst = rand(5, 3), torch.ones(6), ixt.prepare(torch.tensor(SRC), 5), ixt.prepare(torch.tensor(DST), 5)
    counts = []
    for _ in range(2):
        with ix.explain() as plans:
            ours = ixt.propagate(x, src, dst, reduce="mean")
        counts.append(str(plans).count("add="))
        assert_agree(torch, ours, plain_propagate(x, src, dst, ones, 5, "mean"), [x])
    assert counts == [2, 1]
    assert_agree(torch, ixt.scatter(x[src, 0], dst, 5, reduce="mean"), plain_scatter(x[src, 0], dst, 5, "mean"), [x])
    padding = ixt.prepare(torch.tensor([-1, *SRC[1:]]), 5, mode="skip")
    ours = ixt.propagate(x, padding, dst, reduce="mean", mode="skip")
    assert_agree(torch, ours, plain_propagate(x, src[1:], dst[1:], ones[1:], 5, "mean"), [x])
    assert ixt.is_prepared(dst)
    dst[0] = 0
    assert not ixt.is_prepared(dst)
    assert_agree(torch, ixt.propagate(x, src, dst, reduce="mean"), plain_propagate(x, src, dst, ones, 5, "mean"), [x])


@on_a_gpu
def test_an_index_stays_prepared_in_inductors_code_until_that_writes_to_it(torch, ixt, rand, used):
    x, w, plain = rand(5, 3), rand(6), torch.tensor([SRC, DST]).unbind()
    torch.set_default_device(None)
    compiled = torch.compile(lambda x, src, dst, w: ixt.propagate(x.sin(), src, dst, w).sin(), fullgraph=True)
    compiled(x, *plain, w)
    src, dst = (ixt.prepare(index, 5) for index in plain)
    used.clear()
    for _ in range(2):
        assert_agree(torch, compiled(x, src, dst, w), plain_propagate(x.sin(), *plain, w, 5).sin(), [x, w])
    assert used == [True] * 12
    torch.compile(lambda index: index.clamp_(max=1), fullgraph=True)(src)
    assert not ixt.is_prepared(src)
    assert_agree(torch, compiled(x, src, dst, w), plain_propagate(x.sin(), src, dst, w, 5).sin(), [x, w])


def test_inductors_test_of_alignment_spares_only_a_prepared_index(torch, ixt):
    """As on a GPU, where Inductor makes it."""
    ixt._alignment.spare(ixt._prepared.is_prepared)
    index, misaligned = ixt.prepare(torch.tensor(SRC), 5), torch.arange(3)[1:]
    inputs = [index, misaligned]
    importlib.import_module("torch._inductor.compile_fx").copy_misaligned_inputs(inputs, [0, 1])
    if copy := getattr(torch._C._dynamo.guards, "copy_if_misaligned", None):
        assert (copy(index) is index, copy(misaligned) is misaligned) == (True, False)
    assert (inputs[0] is index, ixt.is_prepared(index), inputs[1].data_ptr() % 16) == (True, True, 0)
