"""ixview.torch: values, gradients and compiling."""

import importlib
import math
import weakref
from functools import partial

import numpy as np
import pytest
from torch_checks import (
    DST,
    EXTENT,
    REDUCTIONS,
    SRC,
    assert_agree,
    plain_attend,
    plain_propagate,
    plain_scatter,
    plain_softmax,
)

import ixview as ix

USES = [
    *(f"{name} {reduce}" for name in ("scatter", "propagate") for reduce in REDUCTIONS),
    "gather",
    "softmax",
    "attend",
]
# Between them these take every path. A GPU compiles several kernels for each case, so most tests use no more.
KINDS = ["gather", "scatter mean", "softmax", "propagate max", "attend"]
HALVES = ["float16", "bfloat16"]


@pytest.fixture
def torch(torch_here):
    return torch_here


def both(ixt, use, **options):
    """Ours and PyTorch's, as functions of x, w, src and dst. A scatter and a softmax take w as their values."""
    name, _, reduce = use.partition(" ")
    return {
        "gather": (lambda x, w, src, dst: ixt.gather(x, src, **options), lambda x, w, src, dst: x[src]),
        "scatter": (
            lambda x, w, src, dst: ixt.scatter(w, dst, EXTENT, reduce=reduce, **options),
            lambda x, w, src, dst: plain_scatter(w, dst, EXTENT, reduce),
        ),
        "softmax": (
            lambda x, w, src, dst: ixt.softmax(w, dst, EXTENT, **options),
            lambda x, w, src, dst: plain_softmax(w, dst, EXTENT),
        ),
        "propagate": (
            lambda x, w, src, dst: ixt.propagate(x, src, dst, w, extent=EXTENT, reduce=reduce, **options),
            lambda x, w, src, dst: plain_propagate(x, src, dst, w, EXTENT, reduce),
        ),
        "attend": (
            lambda x, w, src, dst: ixt.attend(x, src, dst, w, extent=EXTENT, **options),
            lambda x, w, src, dst: plain_attend(x, src, dst, w, EXTENT),
        ),
    }[name]


def inputs_of(use, x, w):
    return [x] if use == "gather" else [w] if use.startswith("s") else [x, w]


@pytest.fixture(params=["plain", "prepared"])
def edges(request, torch, ixt):
    """Makes src and dst, for 4 sources."""

    def make(src=SRC, dst=DST, mode="checked"):
        pairs = (torch.as_tensor(src, dtype=torch.int64), 4), (torch.as_tensor(dst, dtype=torch.int64), EXTENT)
        return [index if request.param == "plain" else ixt.prepare(index, size, mode=mode) for index, size in pairs]

    return make


@pytest.mark.parametrize("use", USES)
def test_first_and_second_derivatives(torch, ixt, rand, use):
    inputs, (src, dst) = (rand(4, 2, 3), rand(6, 2)), torch.tensor([SRC, DST])
    ours, theirs = (partial(each, src=src, dst=dst) for each in both(ixt, use))
    assert_agree(torch, ours(*inputs), theirs(*inputs), inputs_of(use, *inputs))
    with torch.device("cpu"):  # for their own random numbers
        options = {"fast_mode": True, "nondet_tol": 1e-12, "check_batched_grad": True}
        assert torch.autograd.gradcheck(ours, inputs, check_forward_ad=True, **options)
        assert torch.autograd.gradgradcheck(ours, inputs, check_fwd_over_rev=True, **options)


@pytest.mark.parametrize("use", ["propagate sum", "propagate max"])
def test_values_and_gradients_for_every_shape_of_weight(torch, ixt, rand, edges, use):
    shapes = [((), (6,)), ((3,), (6, 1)), ((3,), (6, 3)), ((2, 3), (6, 2, 1)), ((2, 3), (6, 1, 3)), ((2, 40), (6, 2))]
    for row, shape in [*shapes, ((2, 3), (1, 2))]:
        x, w, indices = rand(4, *row), rand(shape), edges()
        assert_agree(torch, *[each(x, w, *indices) for each in both(ixt, use)], inputs_of(use, x, w))


@pytest.mark.parametrize("use", KINDS)
def test_rows_may_lie_along_any_axis(torch, ixt, rand, edges, use):
    for dim, shape in (1, (6,)), (-2, (6, 2, 1)), (-1, (6, 1, 3)):
        x, w = rand(4, 2, 3), rand((6, 2, 3) if use.startswith("s") else shape)
        ours, theirs = both(ixt, use, dim=dim)
        moved = ours(x.movedim(0, dim).contiguous(), w.movedim(0, dim) if w.dim() > 1 else w, *edges())
        assert moved.is_contiguous()
        assert_agree(torch, moved.movedim(dim, 0), theirs(x, w, *edges()), inputs_of(use, x, w))


@pytest.mark.parametrize("use", ["propagate mean", "attend"])
@pytest.mark.parametrize("mode", ["clip", "wrap"])
def test_clip_and_wrap_move_an_index_into_range(torch, ixt, rand, edges, use, mode):
    x, w, indices = rand(4, 3), rand(6), edges([0, 7, -1, 1, 4, 2], [9, 0, 4, -3, 1, -5], mode)
    ours, theirs = both(ixt, use, mode=mode)
    moved = [i.clamp(0, size - 1) if mode == "clip" else i % size for i, size in zip(indices, (4, EXTENT), strict=True)]
    assert_agree(torch, ours(x, w, *indices), theirs(x, w, *moved), inputs_of(use, x, w))


@pytest.mark.parametrize("use", [*KINDS, "scatter max", "propagate mean"])
def test_skip_mode_leaves_padding_out_whatever_it_holds(torch, ixt, rand, edges, use):
    x, w, (ours, theirs) = rand(4, 3), rand(8), both(ixt, use, mode="skip")
    w.detach()[6:] = torch.nan
    src, dst = edges([*SRC, -1, 4 * (use == "gather")], [*DST, 5 * use.startswith("s"), -1], "skip")
    padded, expected = ours(x, w, src, dst), theirs(x, w[:6], src[:6], dst[:6])
    if use in ("gather", "softmax"):
        expected = torch.cat([expected, torch.zeros_like(padded[6:])])

    def with_gradients(out):
        gradients = torch.autograd.grad(out.square().sum(), inputs_of(use, x, w), create_graph=True)
        return torch.cat([each.flatten() for each in (out, *gradients)])

    assert_agree(torch, with_gradients(padded), with_gradients(expected), inputs_of(use, x, w))


@pytest.mark.parametrize("use", USES)
def test_no_edges_and_no_width_give_zeros(torch, ixt, rand, edges, use):
    for x, w, indices in (rand(4, 3), rand(0), edges([], [])), (rand(4, 0), rand(6, 0), edges()):
        out = both(ixt, use)[0](x, w, *indices)
        gradients = torch.autograd.grad(out.sum(), inputs_of(use, x, w))
        assert len(out) == (len(w) if use in ("gather", "softmax") else EXTENT)
        assert not any(each.any() for each in (out, *gradients))


@pytest.mark.parametrize("use", [*KINDS, "propagate mean"])
@pytest.mark.parametrize("name", ["float32", *HALVES])
def test_a_narrow_type_is_rounded_once_under_autocast_too(torch, ixt, rand, edges, device, use, name):
    dtype, (ours, theirs) = getattr(torch, name), both(ixt, use)
    indices = edges(torch.randint(4, (300,)), torch.randint(EXTENT - 1, (300,)))
    x, w = (each.detach().to(dtype).requires_grad_() for each in (rand(4, 2, 8), rand(300, 2)))
    expected = theirs(x.double(), w.double(), *indices)
    grad = torch.randn(expected.shape).to(dtype)
    with torch.autocast(torch.device(device).type, torch.bfloat16):
        out = ours(x, w, *indices)
        results = out, *torch.autograd.grad(out, inputs_of(use, x, w), grad)
    exact = expected.to(dtype), *torch.autograd.grad(expected, inputs_of(use, x, w), grad.double())
    ulp = torch.finfo(dtype).eps  # as in torch.softmax, the gradient starts from the rounded result
    torch.testing.assert_close(results, exact, rtol=ulp, atol=1e-4 + ulp / 20 * (use == "softmax"))


@pytest.mark.parametrize("use", ["propagate mean", "propagate max", "attend"])
def test_types_are_promoted_and_each_gradient_has_its_own(torch, ixt, rand, edges, use):
    x, w = rand(4, 3).detach().bfloat16().requires_grad_(), rand(6).detach().float().requires_grad_()
    ours, theirs = both(ixt, use)
    assert_agree(torch, ours(x, w, *edges()), theirs(x.float(), w, *edges()), [x, w])
    assert_agree(torch, ours((x * 9).int(), w, *edges()), theirs((x * 9).int().float(), w, *edges()), [w])


@pytest.mark.parametrize("reduce", REDUCTIONS)
@pytest.mark.parametrize("name", ["int8", "int64"])
def test_integers_are_exact_and_their_mean_is_rounded_down(torch, ixt, edges, reduce, name):
    dtype, (src, dst) = getattr(torch, name), edges()
    x = torch.tensor([-1, 127, 2**62 // 3, -2]).to(dtype)
    combine = {"sum": sum, "mean": lambda group: sum(group) // len(group), "min": min, "max": max}[reduce]
    groups = [[x[j].item() for j, i in zip(SRC, DST, strict=True) if i == k] or [0] for k in range(EXTENT)]
    expected = torch.tensor([*map(combine, groups)]).to(dtype)
    torch.testing.assert_close(ixt.scatter(ixt.gather(x, src), dst, EXTENT, reduce=reduce), expected)
    for ones in x.new_ones(6), x.new_ones(1):
        torch.testing.assert_close(ixt.propagate(x, src, dst, ones, extent=EXTENT, reduce=reduce), expected)


def test_complex_numbers_are_summed(torch, ixt, edges):
    x, (src, dst) = torch.randn(4, 3, dtype=torch.complex128, requires_grad=True), edges()
    assert_agree(torch, ixt.propagate(x.conj(), src, dst, extent=5), plain_scatter(x.conj()[src], dst, 5), [x])


def test_propagate_needs_no_weight_and_takes_any_strides(torch, ixt, rand):
    x, (src, dst) = rand(3, 5), torch.tensor([*zip(SRC, DST, strict=True)]).T
    for reduce in REDUCTIONS:
        assert_agree(torch, ixt.propagate(x.T, src, dst, reduce=reduce), plain_scatter(x.T[src], dst, 5, reduce), [x])


@pytest.mark.parametrize(("reduce", "sign"), [("max", 1), ("min", -1)])
def test_ties_share_a_gradient_a_nan_wins_and_only_an_empty_row_is_zero(torch, ixt, edges, reduce, sign):
    inf, nan, dst = torch.inf, torch.nan, edges(dst=[0, 0, 0, 2, 2, 3, 3, 4, 4])[1]
    values = (sign * torch.tensor([0, 0, -3, -inf, -inf, inf, nan, 1, inf])).requires_grad_()
    for out in (
        ixt.scatter(values, dst, 5, reduce=reduce),
        ixt.propagate(values, torch.arange(9), dst, torch.ones(9), extent=5, reduce=reduce),
    ):
        torch.testing.assert_close(out, sign * torch.tensor([0, 0, -inf, nan, inf]), equal_nan=True)
        (grad,) = torch.autograd.grad(out, values, torch.tensor([1, 1, 1, 1, inf]))
        assert grad.tolist() == [0.5, 0.5, 0, 0.5, 0.5, 0, 1, 0, inf]


def test_a_softmax_of_extreme_values(torch, ixt, edges):
    inf, nan, dst = torch.inf, torch.nan, edges(dst=[0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4])[1]
    values = torch.tensor([-inf, -inf, -inf, -3e38, inf, 0, nan, 0, 3e38, 3e38, -3e38], requires_grad=True)
    out = ixt.softmax(values, dst, 5)
    (grad,) = torch.autograd.grad(out, values, torch.arange(11.0))
    expected = torch.tensor([[0, 0, 0, 1, *[nan] * 4, 0.5, 0.5, 0], [0, 0, 0, 0, *[nan] * 4, -0.25, 0.25, 0]])
    torch.testing.assert_close(torch.stack([out, grad]), expected, equal_nan=True)


def test_half_precision_sums_do_not_stall(torch, ixt):
    ones, index = torch.ones(1024, dtype=torch.bfloat16), torch.zeros(1024, dtype=torch.int64)
    assert ixt.scatter(ones, index, 1).tolist() == [1024]
    assert ixt.propagate(ones[:1], index, index, ones).tolist() == [1024]
    assert ixt.scatter(ones.half() * 100, index, 1, reduce="mean").tolist() == [100]
    assert ixt.propagate(ones[:1], index, index, ones.float()).dtype == torch.float32


@pytest.mark.parametrize("name", HALVES)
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


def test_deterministic_mode_gives_the_same_bits_each_time(torch, ixt, rand, edges):
    x, w = (each.detach().float().requires_grad_() for each in (rand(4, 3), rand(5000)))
    indices = edges(torch.randint(4, (5000,)), torch.randint(EXTENT - 1, (5000,)))

    def results(layer):
        out = layer(x, w, *indices)
        return out, torch.autograd.grad(out.square().sum(), [x, w])

    for use in ("propagate mean", "attend"):
        ours, theirs = both(ixt, use)
        torch.use_deterministic_algorithms(True)
        try:
            first, second = results(ours), results(ours)
        finally:
            torch.use_deterministic_algorithms(False)
        torch.testing.assert_close(first, second, rtol=0, atol=0)
        torch.testing.assert_close(first, results(theirs), rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("use", [use for use in USES if use.startswith(("propagate", "attend"))])
def test_no_tensor_has_all_the_messages(torch, ixt, rand, use):
    x, w, (src, dst), sizes = rand(5, 2, 32), rand(1000, 2), torch.randint(5, (2, 1000)), []
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU], record_shapes=True) as profile:
        gradients = torch.autograd.grad(both(ixt, use)[0](x, w, src, dst).square().sum(), [x, w], create_graph=True)
        sum(each.square().sum() for each in gradients).backward()
    for event in profile.events():
        sizes += [math.prod(shape) for shape in [*event.input_shapes, *event.concrete_inputs] if type(shape) is list]
    assert max(sizes) == w.numel()


def test_an_operation_keeps_no_tensor_alive(torch, ixt, rand):
    x = rand(4, 3).detach()
    tensors = [weakref.ref(x), weakref.ref(ixt.gather(x, torch.tensor(SRC)))]
    del x
    assert [tensor() for tensor in tensors] == [None, None]


@pytest.mark.parametrize("use", ["propagate max", "attend"])
def test_plain_tensors_go_around_the_dispatcher_to_the_same_results(torch, ixt, rand, use):
    """In the other tests, the default device is a mode that sees every operation."""
    x, w, (src, dst), forward_ad = rand(4, 3), rand(6), torch.tensor([SRC, DST]), torch.autograd.forward_ad
    torch.set_default_device(None)
    ours, theirs = (partial(each, src=src, dst=dst) for each in both(ixt, use))
    assert_agree(torch, ours(x, w), theirs(x, w), [x, w])
    assert_agree(torch, ours((x * 1j).conj().imag, w), theirs(-x, w), [x, w])
    assert torch.autograd.gradgradcheck(ours, (x, w), check_fwd_over_rev=True, fast_mode=True, nondet_tol=1e-12)
    torch.testing.assert_close(torch.vmap(ours, (0, None))(x[None], w)[0], theirs(x, w))
    with torch.no_grad(), forward_ad.dual_level():
        duals = [forward_ad.unpack_dual(each(x, forward_ad.make_dual(w, w.sin()))) for each in (ours, theirs)]
        torch.testing.assert_close(*duals)
    with torch.inference_mode():
        torch.testing.assert_close(ours(x, w), theirs(x, w))
        with torch.enable_grad():
            assert not ours(x, w).requires_grad
    make_fx = importlib.import_module("torch.fx.experimental.proxy_tensor").make_fx
    assert "ixview.propagate" in make_fx(lambda x, w: ours(x, w))(x, w).code


def test_whatever_watches_pytorchs_operations_sees_ours(torch, ixt):
    x, index, seen = torch.ones(3, 2), torch.tensor([2, 0]), []
    torch.set_default_device(None)

    class Dispatched(importlib.import_module("torch.utils._python_dispatch").TorchDispatchMode):
        def __torch_dispatch__(self, function, types, arguments=(), keywords=None):
            seen.append(str(function))
            return function(*arguments, **(keywords or {}))

    with Dispatched():
        ixt.gather(x, index)
    assert "ixview.propagate.default" in seen
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        ixt.gather(x, index)
    assert "ixview::propagate" in [event.name for event in profile.events()]
    assert "ixview::propagate" in str(torch.jit.trace(ixt.gather, (x, index), check_trace=False).graph)
    assert ixt.gather(x.to("meta"), index.to("meta")).shape == (2, 2)
    assert torch.func.functionalize(ixt.gather)(x, index).tolist() == [[1, 1]] * 2


def test_an_extent_or_dim_may_be_any_integer(torch, ixt):
    values, index = torch.ones(2), torch.tensor([1, 1])
    torch.set_default_device(None)
    assert ixt.scatter(values, index, index.max() + 1, dim=np.int64(0)).tolist() == [0, 2]
    with pytest.raises(ix.DTypeError, match=r"extent must be an integer, not 2\.0"):
        ixt.scatter(values, index, 2.0)


def test_the_operations_pass_opcheck(torch, ixt, rand):
    x, w, ops = rand(5, 3), rand(6, 1), torch.ops.ixview
    graph = *torch.tensor([SRC, DST]).unbind(), 5, 7, 0, "skip"
    cases = [
        (ops.propagate, (x, w, *graph, "max")),
        (ops.contract, (x, None, rand(7, 3), None, None, None, *graph, "mean", 1, [1, 0])),
        (ops.softmax, (w, *graph)),
        (ops.softmax_derivative, (w, rand(6, 1), *graph)),
    ]
    torch.set_default_device(None)
    for operation, arguments in cases:
        assert set(torch.library.opcheck(operation.default, (*arguments, torch.float64)).values()) == {"SUCCESS"}


def test_one_compiled_graph_serves_every_size_and_reports_faults(torch, ixt, rand):
    def layer(x, src, dst, w):
        x = ixt.attend(ixt.propagate(x, src, dst, w), src, dst, w)
        messages = ixt.softmax(ixt.gather(x.T, src, dim=1).T * w[:, None], dst, x.shape[0])
        return sum(ixt.scatter(messages, dst, x.shape[0], reduce=reduce) for reduce in ("mean", "max"))

    compiled = torch.compile(layer, backend="aot_eager", fullgraph=True, dynamic=True)
    for is_second, nodes, edges in ((False, 5, 9), (True, 7, 20)):
        x, w, src, dst = rand(nodes, 3), rand(edges), torch.randint(nodes, (edges,)), torch.randint(nodes, (edges,))
        with torch._dynamo.config.patch(error_on_recompile=is_second):
            assert_agree(torch, compiled(x, src, dst, w), layer(x, src, dst, w), [x, w])
    dst[3] = 7
    with pytest.raises(ix.BoundsError, match="index 7 at position 3"), ixt.checked():
        compiled(x, src, dst, w).sum().backward()
