"""ixview.torch in forward mode and under torch.func, against PyTorch's own indexing."""

from functools import partial
from itertools import product

import pytest
from checks import fault_of
from torch_checks import plain_attend, plain_propagate, plain_scatter, plain_softmax

import ixview as ix

NODES, EDGES, BATCH = 4, 6, 3
OPERATIONS = ["gather", "mean", "max", "softmax", "propagate sum", "propagate min", "attend"]


@pytest.fixture
def torch(torch_here):
    return torch_here


def operands(torch, *batch):
    """x, w, src and dst. No edge goes to the last node."""
    x, w = (torch.randn(*batch, *shape, dtype=torch.float64) for shape in ((NODES, 2, 3), (EDGES, 2)))
    return x, w, *torch.randint(NODES - 1, (2, *batch, EDGES))


def layers(torch, ixt, name):
    """Ours and a dense equivalent. Neither is linear, so that no second derivative is zero."""
    kind, _, reduce = name.partition(" ")

    def ours(x, w, src, dst):
        if kind == "propagate":
            return ixt.propagate(x.sin(), src, dst, w.sin(), reduce=reduce).sin()
        if kind == "attend":
            return ixt.attend(x.sin(), src, dst, w).sin()
        messages = ixt.gather(x.sin(), src) * w[..., None]
        if kind == "softmax":
            return ixt.softmax(messages, dst, NODES)
        return (messages if kind == "gather" else ixt.scatter(messages, dst, NODES, reduce=kind)).sin()

    def dense(x, w, src, dst):
        if kind == "propagate":
            return plain_propagate(x.sin(), src, dst, w.sin(), NODES, reduce).sin()
        if kind == "attend":
            return plain_attend(x.sin(), src, dst, w, NODES).sin()
        messages = x.sin()[src] * w[..., None]
        if kind == "softmax":
            return plain_softmax(messages, dst, NODES)
        return (messages if kind == "gather" else plain_scatter(messages, dst, NODES, kind)).sin()

    return ours, dense


def assert_same_under(torch, transform, pair, *arguments):
    torch.testing.assert_close(*[transform(layer)(*arguments) for layer in pair])


def loss_of(layer):
    return lambda *arguments: layer(*arguments).square().sum()


def test_the_tangent_of_a_gather(torch, ixt):
    x, index, forward_ad = torch.zeros(2), torch.tensor([1]), torch.autograd.forward_ad
    gather = partial(ixt.gather, index=index)
    assert torch.func.jvp(gather, (x,), (torch.ones(2),))[1].tolist() == [1]
    with torch.no_grad(), forward_ad.dual_level():
        assert forward_ad.unpack_dual(gather(forward_ad.make_dual(x, x + 2))).tangent.tolist() == [2]


@pytest.mark.parametrize("name", OPERATIONS)
def test_first_derivatives(torch, ixt, name):
    func, pair, arguments = torch.func, layers(torch, ixt, name), operands(torch)
    for argnums in (0, 1, (0, 1)):
        for jacobian in (func.jacfwd, func.jacrev):
            assert_same_under(torch, partial(jacobian, argnums=argnums), pair, *arguments)
    assert_same_under(torch, lambda layer: func.grad(loss_of(layer), (0, 1)), pair, *arguments)


@pytest.mark.parametrize("name", OPERATIONS)
def test_second_derivatives_in_each_order_of_the_modes(torch, ixt, name):
    func, (ours, dense), arguments = torch.func, layers(torch, ixt, name), operands(torch)
    expected = func.hessian(loss_of(dense), (0, 1))(*arguments)
    for outer, inner in product((func.jacfwd, func.jacrev), repeat=2):
        torch.testing.assert_close(outer(inner(loss_of(ours), (0, 1)), (0, 1))(*arguments), expected)


@pytest.mark.parametrize("name", OPERATIONS)
def test_vmap_over_any_of_the_operands_with_each_members_gradients(torch, ixt, name):
    func, (ours, dense), batches = torch.func, layers(torch, ixt, name), operands(torch, BATCH)
    for axes in list(product((0, None), (-1, None), (1, None), (0, None)))[:-1]:
        pairs = list(zip(batches, axes, strict=True))
        arguments = [batch[0] if axis is None else batch.movedim(0, axis) for batch, axis in pairs]
        members = [[batch[0 if axis is None else k] for batch, axis in pairs] for k in range(BATCH)]
        torch.testing.assert_close(func.vmap(ours, axes)(*arguments), torch.stack([dense(*each) for each in members]))
        gradients = [func.vmap(func.grad(loss_of(layer), (0, 1)), axes)(*arguments) for layer in (ours, dense)]
        torch.testing.assert_close(*gradients)


@pytest.mark.parametrize("name", OPERATIONS)
def test_nested_vmaps_and_backward_through_them(torch, ixt, name):
    vmap, (x, w, src, dst) = torch.func.vmap, operands(torch, BATCH)

    def transform(layer):
        out = vmap(vmap(layer, (0, None, None, None)), (None, 0, 0, 0))(x.requires_grad_(), w, src, dst)
        return lambda: (out, torch.autograd.grad(out.sum(), x))

    assert_same_under(torch, transform, layers(torch, ixt, name))


@pytest.mark.parametrize("bad", [-1, 3])
def test_a_bad_index_under_vmap_never_reaches_another_member(torch, ixt, bad):
    x, index = torch.ones(3, 3), torch.tensor([[0, 1, 2], [0, bad, 2], [0, 1, 2]], dtype=torch.int8)
    good = torch.arange(3)
    for use in (
        ixt.gather,
        partial(ixt.scatter, extent=3),
        lambda x, index, **mode: ixt.propagate(x, index, good, **mode),
        lambda x, index, **mode: ixt.propagate(x, good, index, **mode),
    ):
        assert torch.func.vmap(use)(x, index, mode="skip").tolist() == [[1, 1, 1], [1, 0, 1], [1, 1, 1]]
        fault = fault_of(ix.BoundsError, partial(torch.func.vmap(use), x, index))
        assert (fault.index, fault.position, fault.extent) == (bad, 4, 3)


def test_an_index_is_prepared_outside_a_transform(torch, ixt):
    x, index = torch.ones(2), torch.tensor([1, 1])
    prepared = ixt.prepare(index, 2)
    assert torch.func.grad(lambda x: ixt.gather(x, prepared).sum())(x).tolist() == [0, 2]
    with pytest.raises(ix.ArgumentError, match="Prepare the index before"):
        torch.func.grad(lambda x: ixt.gather(x, ixt.prepare(index, 2)).sum())(x)


@pytest.mark.parametrize("backend", ["eager", "aot_eager"])
def test_transforms_are_compiled_whole(torch, ixt, backend):
    func, (x, w, src, dst) = torch.func, operands(torch, BATCH)

    def transformed(layer):
        def run(x, w, src, dst):
            tangent = func.jvp(lambda x, w: layer(x, w, src[0], dst[0]), (x[0], w[0]), (x[1], w[1]))[1]
            return tangent, func.vmap(func.grad(lambda *each: layer(*each).sum()))(x, w, src, dst)

        return run

    ours, dense = layers(torch, ixt, "attend")
    expected = transformed(dense)(x, w, src, dst)
    torch.set_default_device(None)
    compiled = torch.compile(transformed(ours), backend=backend, fullgraph=True)
    torch.testing.assert_close(compiled(x, w, src, dst), expected)


@pytest.mark.parametrize("device", ["cuda"], indirect=True)  # for the CPU, Inductor takes 20 s to start
def test_a_tangent_that_inductor_would_spoil_is_refused(torch, ixt):
    x, index, forward_ad = torch.ones(2), torch.tensor([1]), torch.autograd.forward_ad
    torch.set_default_device(None)
    compiled = torch.compile(lambda x: ixt.gather(x, index), fullgraph=True)
    with forward_ad.dual_level(), pytest.raises(ix.ArgumentError, match="compiled without it"):
        compiled(forward_ad.make_dual(x, x))
