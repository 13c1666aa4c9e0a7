"""ixview.torch.scatter_compat, against loops over each group."""

import importlib
import math
import statistics
import sys
from functools import partial
from itertools import pairwise, product

import numpy as np
import pytest

import ixview as ix

INF, NAN = math.inf, math.nan
SHAPE, EXTENT = (2, 7, 3), 4
# The shape of an index into data of SHAPE, and its `dim`.
LAYOUTS = [
    ((7,), 1),
    ((3,), -1),
    ((2,), 0),
    ((2, 7), 1),
    ((1, 7), -2),
    ((2, 1, 3), 1),
    ((1, 7, 3), 1),
    (SHAPE, 0),
    ((), 1),
]
OF_A_GROUP = {
    "sum": sum,
    "mul": math.prod,
    "mean": lambda group: statistics.fmean(group or [0]),
    "min": partial(min, default=0),
    "max": partial(max, default=0),
    "std": lambda group: statistics.stdev(group) if len(group) > 1 else 0,
    "logsumexp": lambda group: math.log(sum(map(math.exp, group))) if group else 0,
}
on_a_gpu = pytest.mark.parametrize("device", ["cuda"], indirect=True)


@pytest.fixture
def torch(torch_here):
    torch_here.manual_seed(0)
    return torch_here


@pytest.fixture
def ixt(torch):
    return importlib.import_module("ixview.torch")


@pytest.fixture
def ts(torch):
    return importlib.import_module("ixview.torch.scatter_compat")


def assert_close(tensor, expected):
    assert tuple(tensor.shape) == np.shape(expected)
    np.testing.assert_allclose(tensor.tolist(), np.asarray(expected).tolist(), rtol=1e-6, atol=1e-9)


def members(index, shape, dim, extent):
    """For each place in the result, the places of its entries in order."""
    index, dim = np.array(index.tolist()), dim % len(shape)
    index = index.reshape((1,) * (dim if index.ndim == 1 else 0) + index.shape)
    index = np.broadcast_to(index.reshape(index.shape + (1,) * (len(shape) - index.ndim)), shape)
    groups = {place: [] for place in np.ndindex(*shape[:dim], extent, *shape[dim + 1 :])}
    for place in np.ndindex(shape):
        groups.get((*place[:dim], index[place], *place[dim + 1 :]), []).append(place)
    return groups


def by_loop(function, src, groups):
    """`function` takes a group's values."""
    src, out = np.array(src.tolist()), np.zeros([last + 1 for last in max(groups)])
    for place, entries in groups.items():
        out[place] = function([src[entry].item() for entry in entries])
    return out


def positions_by_loop(choose, src, groups, dim):
    src, out = np.array(src.tolist()), np.zeros([last + 1 for last in max(groups)], int)
    for place, entries in groups.items():
        out[place] = choose(entries, key=src.__getitem__)[dim] if entries else src.shape[dim]
    return out


def first(result):
    return result[0] if isinstance(result, tuple) else result


def gradient(torch, function, values):
    src = torch.tensor(values, requires_grad=True)
    first(function(src, torch.zeros(len(values), dtype=torch.int64))).sum().backward()
    return src.grad.tolist()


@pytest.mark.parametrize(("layout", "dim"), LAYOUTS)
def test_scatters_follow_the_broadcast_index(torch, ts, layout, dim):
    src, index = torch.randint(-2, 3, SHAPE).double(), torch.randint(EXTENT - 1, layout)  # with ties and zeros
    groups = members(index, SHAPE, dim, EXTENT)
    for name, function in OF_A_GROUP.items():
        result = getattr(ts, f"scatter_{name}")(src, index, dim, dim_size=EXTENT)
        assert_close(first(result), by_loop(function, src, groups))
        assert first(result).is_contiguous()
        if name in ("min", "max"):
            assert result[1].dtype == torch.int64
            assert_close(result[1], positions_by_loop(function.func, src, groups, dim))
            assert ts.scatter(src, index, dim, None, EXTENT, name).equal(result[0])
    logs, totals = np.array(src.tolist()), by_loop(OF_A_GROUP["logsumexp"], src, groups)
    for place, entries in groups.items():
        for entry in entries:
            logs[entry] -= totals[place]
    assert_close(ts.scatter_softmax(src, index, dim), np.exp(logs))
    assert_close(ts.scatter_log_softmax(src, index, dim), logs)
    assert ts.scatter_add(src, index, dim).shape[dim] == index.max() + 1
    assert ts.scatter_sum(src, ts.utils.broadcast(index, src, dim), dim).equal(ts.scatter_sum(src, index, dim))


@pytest.mark.parametrize(
    "offsets", [[0, 2, 2], [[0, 3, 3, 7]], [[0, 1, 4, 7], [0, 0, 7, 7]], [[1, 3, 3, 6], [2, 2, 4, 5]]], ids=str
)
def test_segments_run_along_the_last_axis_of_their_index(torch, ts, offsets):
    src, indptr = torch.randint(-2, 3, SHAPE).double(), torch.tensor(offsets, dtype=torch.int32)
    dim, extent = indptr.dim() - 1, indptr.shape[-1] - 1
    index = torch.full((*indptr.shape[:-1], SHAPE[dim]), -1)
    for row, bounds in zip(index.view(-1, SHAPE[dim]), indptr.view(-1, extent + 1).tolist(), strict=True):
        for segment, (start, stop) in enumerate(pairwise(bounds)):
            row[start:stop] = segment
    groups, covers = members(index, SHAPE, dim, extent), bool(index.min() >= 0)
    for name in "sum", "mean", "min", "max":
        expected = by_loop(OF_A_GROUP[name], src, groups)
        results = [getattr(ts, f"segment_{name}_csr")(src, indptr)]
        results += [getattr(ts, f"segment_{name}_coo")(src, index, dim_size=extent)] if covers else []
        for result in results:
            assert_close(first(result), expected)
            if name in ("min", "max"):
                assert_close(result[1], positions_by_loop(OF_A_GROUP[name].func, src, groups, dim))
        out = torch.full(expected.shape, 9.0, dtype=torch.float64)
        assert ts.segment_csr(src, indptr, out, name) is out
        assert_close(out, expected)

    rows, spread = torch.rand(expected.shape) + 1, np.full(SHAPE, -1.0)
    for place, entries in groups.items():
        for entry in entries:
            spread[entry] = rows[place].item()
    assert_close(ts.gather_csr(rows, indptr, torch.full(SHAPE, -1.0)), spread)
    assert_close(ts.gather_csr(rows, indptr), spread.clip(0).take(range(indptr.max().item()), dim))
    if covers:
        assert_close(ts.gather_coo(rows, index), spread)
        assert_close(ts.gather_coo(rows, index, torch.empty(SHAPE)), spread)


def test_a_scatter_combines_with_out_in_place(torch, ts):
    src, index, old = torch.tensor([1.0, 5, 2, 2, -1]), torch.tensor([0, 0, 1, 1, 2]), [3.0, 2, 4, 9]
    logs = [math.log(sum(map(math.exp, terms))) for terms in ([3, 1, 5], [2, 2, 2], [4, -1], [9])]
    expected = {
        "sum": [9, 6, 3, 9],
        "mul": [15, 8, -4, 9],
        "mean": [4.5, 3, 3, 9],
        "min": [1, 2, -1, 9],
        "max": [5, 2, 4, 9],
        "std": [11**0.5, 2**0.5, 2, 3],
        "logsumexp": logs,
    }
    for name, values in expected.items():
        out = torch.tensor([old, old]).T.contiguous()[:, 0]  # not contiguous
        result = getattr(ts, f"scatter_{name}")(src, index, out=out, dim_size=1)
        assert first(result) is out
        assert_close(out, values)
        if name in ("min", "max"):
            assert result[1].tolist() == {"min": [0, 5, 4, 5], "max": [1, 5, 5, 5]}[name]
    assert ts.segment_coo(src, index + 1, torch.tensor(old)).tolist() == [3, 8, 8, 8]


@pytest.mark.parametrize("name", [*OF_A_GROUP, "softmax", "log_softmax"])
def test_derivatives_agree_with_differences(torch, ts, name):
    function, draw = getattr(ts, f"scatter_{name}"), partial(torch.rand, dtype=torch.float64, requires_grad=True)
    rows, cells = torch.tensor([2, 0, 2, 2, 0, 3]), torch.randint(EXTENT, (6, 2))
    cases = [(lambda src: first(function(src, cells, 0, dim_size=EXTENT)), [draw(6, 2)])]
    if name in OF_A_GROUP:
        cases.append((lambda src, out: first(function(src, rows, 1, out.clone())), [draw(2, 6), draw(2, EXTENT)]))
    if name == "mul":  # groups with one, two and three zeros
        zeros = torch.tensor([[0, 2, 3, 4], [0, 2, 0, 4], [0, 0, 0, 4]], dtype=torch.float64, requires_grad=True)
        cases.append((partial(function, index=torch.tensor([0]), dim_size=1), [zeros]))
    if name in ("sum", "max"):
        indptr = torch.tensor([1, 1, 4, 5])
        cases.append((lambda src: ts.gather_csr(ts.segment_csr(src, indptr, reduce=name), indptr), [draw(6, 2)]))
    with torch.device("cpu"):  # for their own random numbers
        for call, inputs in cases:
            assert torch.autograd.gradcheck(call, inputs, check_forward_ad=True, fast_mode=True, nondet_tol=1e-12)
            assert torch.autograd.gradgradcheck(call, inputs, fast_mode=True, nondet_tol=1e-12)


def test_gradients_at_ties_and_zeros(torch, ts):
    assert gradient(torch, ts.scatter_mul, [2.0, 0, 3]) == [0, 6, 0]
    assert gradient(torch, ts.scatter_max, [1.0, 4, 4]) == [0, 1, 0]
    assert gradient(torch, partial(ts.scatter, reduce="min"), [1.0, 4, 1]) == [1, 0, 0]
    assert gradient(torch, ts.scatter_max, [1.0, NAN, NAN]) == [0, 1, 0]
    assert gradient(torch, ts.scatter_std, [3.0, 3]) == [0, 0]
    assert gradient(torch, ts.scatter_logsumexp, [-INF, 2]) == [0, 1]
    assert gradient(torch, ts.scatter_logsumexp, [-INF, -INF]) == [0, 0]
    greatest = partial(ts.scatter, index=torch.tensor([0, 0]), reduce="max")
    assert torch.func.jvp(greatest, (torch.ones(2),), (torch.tensor([3.0, 5]),))[1].tolist() == [3]


def test_an_extreme_keeps_only_its_positions_for_the_gradient(torch, ts):
    src, saved = torch.rand(5, 2, requires_grad=True), []
    with torch.autograd.graph.saved_tensors_hooks(saved.append, lambda _: None):
        ts.scatter_max(src, torch.tensor([0, 1, 0, 1, 1]), 0)
    assert [(tensor.shape, tensor.dtype) for tensor in saved] == [((2, 2), torch.int64)]


def test_infinities_and_nan_are_values_like_any_other(torch, ts):
    src, index = torch.tensor([-INF, -INF, 1, NAN, INF, 1]), torch.tensor([0, 0, 1, 1, 2, 2])
    values, positions = ts.scatter_max(src, index, dim_size=4)
    assert_close(values, [-INF, NAN, INF, 0])
    assert positions.tolist() == [0, 3, 4, 6]
    assert_close(ts.scatter_min(src, index, out=torch.tensor([NAN, 0, 2]))[0], [NAN, NAN, 1])
    assert_close(ts.scatter_logsumexp(src, index, dim_size=4), [-INF, NAN, INF, 0])
    assert_close(ts.scatter_softmax(src, index)[:4], [0, 0, NAN, NAN])
    assert_close(ts.scatter_log_softmax(src, index)[:4], [-INF, -INF, NAN, NAN])
    least = torch.iinfo(torch.int32).min
    assert [each.tolist() for each in ts.scatter_max(torch.tensor([least]).int(), index[:1])] == [[least], [0]]


def test_narrow_types_neither_stall_nor_overflow(torch, ts):
    index = torch.zeros(3000, dtype=torch.int64)
    for dtype in torch.bfloat16, torch.float16, torch.int8:
        src = torch.full((3000,), 100, dtype=dtype)
        for mean in ts.scatter_mean(src, index), ts.segment_mean_coo(src, index, src.new_zeros(1)):
            assert (mean.dtype, mean.tolist()) == (dtype, [100])
    halves = torch.tensor([512, 512, 1 / 512], dtype=torch.float16)
    assert ts.scatter_mul(halves, index[:3]).tolist() == [512]
    assert ts.scatter_std(halves[1:], index[:2], unbiased=False).tolist() == [256]
    assert ts.scatter_logsumexp(index.bfloat16(), index).tolist() == [8]


def test_a_mean_of_integers_is_rounded_down_by_scatter_and_towards_zero_by_segments(torch, ts):
    src, index = torch.tensor([-1, -2]), torch.tensor([0, 0])
    assert ts.scatter_mean(src, index).tolist() == [-2]
    assert ts.segment_mean_coo(src, index).tolist() == ts.segment_mean_csr(src, torch.tensor([0, 2])).tolist() == [-1]
    assert_close(ts.scatter_std(src, index), [0.5**0.5])


def test_data_may_be_empty(torch, ts):
    none = torch.zeros(0, dtype=torch.int64)
    for name, (shape, index) in product(OF_A_GROUP, [((0, 2), none), ((0, 2), none.view(0, 2))]):
        src = torch.zeros(shape, requires_grad=True)
        assert first(getattr(ts, f"scatter_{name}")(src, index, 0)).shape == (0, 2)
        out = first(getattr(ts, f"scatter_{name}")(src, index, 0, dim_size=1))
        assert out.tolist() == [[name == "mul"] * 2]
        assert torch.autograd.grad(out.sum(), src)[0].shape == shape
    assert ts.segment_csr(src, none).shape == ts.gather_csr(src, none).shape == ts.gather_coo(src, none).shape == (0, 2)
    assert ts.segment_max_csr(src, torch.tensor([0, 0]))[1].tolist() == [[0, 0]]


@pytest.mark.parametrize("name", [*OF_A_GROUP, "softmax", "log_softmax"])
def test_a_bad_index_is_raised_once_with_its_position(torch, ts, ixt, name):
    src = torch.ones(2, 3, requires_grad=True)
    for index, position, bad in ([0, -1, 1], 1, -1), ([[0, 1, 2], [0, 1, 1]], 2, 2), ([[0, 1, 1], [-1, 0, 0]], 3, -1):
        with pytest.raises(ix.BoundsError) as raised, ixt.checked():
            first(getattr(ts, f"scatter_{name}")(src, torch.tensor(index), dim_size=2)).sum().backward()
        fault = raised.value
        assert (fault.position, fault.index, fault.extent, fault.later_count) == (position, bad, 2, 0)


def test_bad_offsets_are_refused(torch, ts, ixt):
    refusals = {
        r"indptr\[0\] is -1, but must be from 0 to 3": [-1, 1, 3],
        r"indptr\[2\] is 4, but there are only 3 entries": [0, 1, 4],
        r"must not fall, but indptr\[2\] is 1, after 2": [0, 2, 1],
        r"must not fall, but indptr\[1, 2\] is 3, after 9223372036854775807": [[0, 1, 3], [0, 2**63 - 1, 3]],
    }
    for message, offsets in refusals.items():
        indptr = torch.tensor(offsets)
        out = torch.ones(*indptr.shape[:-1], 3)
        with pytest.raises(ix.RangeError, match=message):
            ts.segment_csr(out, indptr)
        with pytest.raises(ix.RangeError, match=message):
            ts.gather_csr(out[..., :2], indptr, out)
        with pytest.raises(ix.BoundsError), ixt.checked():
            torch.func.vmap(ts.segment_csr)(out[None], indptr[None])
    with pytest.raises(ix.BoundsError), ixt.checked():
        ts.gather_coo(torch.ones(2, 2), torch.tensor([[0, 2], [0, 1]]))


def test_bad_arguments_are_named(torch, ts):
    src, index = torch.ones(2, 3), torch.tensor([0, 1, 1])
    refusals = [
        (ix.ArgumentError, "reduce is 'prod'", lambda: ts.scatter(src, index, reduce="prod")),
        (ix.ArgumentError, "reduce is 'mul'", lambda: ts.segment_coo(src, index[:2], reduce="mul")),
        (ix.ArgumentError, "must hold floats", lambda: ts.scatter_softmax(index, index)),
        (ix.DTypeError, "index must hold integers", lambda: ts.scatter(src, src)),
        (ix.DTypeError, "must hold real numbers", lambda: ts.scatter_std(src * 1j, index)),
        (ix.DTypeError, "index must be a torch.Tensor", lambda: ts.scatter(src, [0, 1, 1])),
        (ix.DTypeError, "src must be a torch.Tensor", lambda: ts.segment_csr([1], index)),
        (ix.DTypeError, "out holds torch.float64", lambda: ts.scatter(src, index, out=src.double())),
        (ix.ShapeError, "dim is 2", lambda: ts.scatter(src, index, 2)),
        (ix.ShapeError, "dim_size is -1", lambda: ts.scatter(src, index, dim_size=-1)),
        (ix.ShapeError, r"taken as \(3, 1\)", lambda: ts.scatter(src, index, 0)),
        (ix.ShapeError, r"out has shape \(1, 2\)", lambda: ts.scatter(src, index, out=torch.ones(1, 2))),
        (ix.ShapeError, "with 2 along axis 0", lambda: ts.segment_csr(src, index, torch.ones(3, 3))),
        (ix.ShapeError, "index has 2 axes", lambda: ts.gather_coo(src[0], index[None])),
        (ix.ShapeError, "first axes do not broadcast", lambda: ts.segment_csr(src, index.expand(3, 3))),
        (ix.ShapeError, "indptr has 1 segments", lambda: ts.gather_csr(src, index[:2])),
    ]
    for kind, message, call in refusals:
        with pytest.raises(kind, match=message):
            call()


def test_a_prepared_index_reaches_the_kernels(torch, ts, ixt, monkeypatch):
    registry, found = importlib.import_module("ixview.torch._prepared"), []
    find = registry.find
    monkeypatch.setattr(registry, "find", lambda index: found.append(find(index)) or found[-1])
    src, index = torch.rand(2, 3, requires_grad=True), ixt.prepare(torch.tensor([1, 0, 1]), 2)
    for name, each in product([*OF_A_GROUP, "softmax"], [index, ts.utils.broadcast(index, src, 1)]):
        first(getattr(ts, f"scatter_{name}")(src, each)).sum().backward()
    ts.segment_csr(src, torch.tensor([0, 1])).sum().backward()
    assert found
    assert all(found)


def test_it_works_under_vmap_and_compile(torch, ts):
    def model(src, index):
        greatest, positions = ts.scatter_max(src, index, 0, dim_size=EXTENT)
        return greatest * positions + ts.scatter_mul(src, index, 0, dim_size=EXTENT)

    def with_gradient(function, src, index):
        out = function(src, index)
        return out, torch.autograd.grad(out.square().sum(), src)

    def looped(srcs, indices):
        return torch.stack([model(*pair) for pair in zip(srcs, indices, strict=True)])

    srcs, close = torch.rand(3, 5, 2, requires_grad=True), torch.testing.assert_close
    for indices in torch.randint(EXTENT, (3, 5)), torch.randint(EXTENT, (3, 5, 2)):
        close(with_gradient(torch.func.vmap(model), srcs, indices), with_gradient(looped, srcs, indices))
        close(torch.func.vmap(model, (0, None))(srcs, indices[0]), looped(srcs, [indices[0]] * 3))
    hessian = torch.func.hessian(lambda src: ts.scatter_max(src, torch.tensor([0, 0, 2]))[0].square().sum())
    assert hessian(torch.tensor([1.0, 3, 2])).tolist() == [[0, 0, 0], [0, 2, 0], [0, 0, 2]]
    compiled = torch.compile(model, fullgraph=True, backend="aot_eager")
    src = srcs[0].detach().requires_grad_()
    close(with_gradient(compiled, src, indices[0]), with_gradient(model, src, indices[0]))


def test_it_can_stand_in_under_the_name_torch_scatter(ts, monkeypatch):
    for name in "utils", "composite":
        monkeypatch.setattr(ts, name, getattr(ts, name))  # which the imports rebind
    monkeypatch.setitem(sys.modules, "torch_scatter", ts)
    try:
        assert importlib.import_module("torch_scatter.utils").broadcast.__doc__ == ts.utils.broadcast.__doc__
        assert importlib.import_module("torch_scatter.composite").scatter_std.__name__ == "scatter_std"
    finally:
        for name in "utils", "composite":
            sys.modules.pop(f"torch_scatter.{name}", None)


@on_a_gpu
def test_csr_sums_have_the_same_bits_on_every_run(torch, ts):
    src, indptr = torch.randn(200_000, 4), torch.tensor([5, 150_000, 150_000, 199_000])
    sums = ts.segment_csr(src, indptr)
    expected = torch.stack([src[start:stop].double().sum(0) for start, stop in pairwise(indptr.tolist())])
    torch.testing.assert_close(sums.double(), expected, rtol=0, atol=0.05)
    assert all(ts.segment_csr(src, indptr).equal(sums) for _ in range(5))


@on_a_gpu
def test_a_graph_reads_the_offsets_at_each_replay(torch, ts, ixt):
    src, indptr, graph = torch.tensor([1.0, 2, 4]), torch.tensor([0, 1, 3]), torch.cuda.CUDAGraph()
    stream = torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream), ixt.checked():
        ts.segment_csr(src, indptr)
    with torch.cuda.graph(graph, stream=stream):
        out = ts.segment_csr(src, indptr)
    indptr.copy_(torch.tensor([0, 2, 3]))
    graph.replay()
    assert out.tolist() == [3, 4]
    indptr.copy_(torch.tensor([0, 2, 1]))

    def replay():
        graph.replay()
        torch.cuda.synchronize()  # it is not on the stream of the capture

    with pytest.raises(ix.BoundsError), ixt.checked():
        replay()


def test_a_softmax_may_be_changed_in_place(torch, ts):
    src = torch.randn(3, requires_grad=True)
    shares = ts.scatter_softmax(src, torch.tensor([0, 0, 0])).mul_(2), 2 * src.softmax(0)
    torch.testing.assert_close(*(torch.autograd.grad(each[0], src) for each in shares))
