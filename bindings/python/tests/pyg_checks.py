"""What the tests of ixview.torch.pyg share. They import PyTorch Geometric only through these fixtures."""

import copy
import importlib
from contextlib import contextmanager

import pytest

NODES, EDGES, WIDTH = 9, 30, 4


@pytest.fixture
def torch(torch_here):
    torch_here.manual_seed(0)
    torch_here.set_default_dtype(torch_here.float64)
    yield torch_here
    torch_here.set_default_dtype(torch_here.float32)


@pytest.fixture
def geometric(torch):
    return pytest.importorskip("torch_geometric", reason="PyTorch Geometric is not installed")


@pytest.fixture
def gnn(geometric):
    return geometric.nn


@pytest.fixture
def pyg(geometric):
    module = importlib.import_module("ixview.torch.pyg")
    yield module
    module.disable()


@pytest.fixture(params=["small", "as if large"])
def either_size(request, pyg, monkeypatch):
    """The three commonest layers have another spelling for large graphs."""
    if request.param != "small":
        monkeypatch.setattr(pyg._whole, "_FEW", 0)
        monkeypatch.setattr(pyg._whole, "_FEW_MESSAGES", 0)


def graph(torch):
    """Its edges have repeats and self-loops, and none touches the last node."""
    edges = torch.randint(NODES - 1, (2, EDGES))
    edges[:, :3] = torch.tensor([[2, 0, 0], [2, 1, 1]])
    edges[1, 3:] = torch.where(edges[0, 3:] == edges[1, 3:], (edges[1, 3:] + 1) % (NODES - 1), edges[1, 3:])
    return torch.randn(NODES, WIDTH, requires_grad=True), edges


def tensors_in(torch, value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, tuple | list):
        return [tensor for each in value for tensor in tensors_in(torch, each)]
    return [value] if isinstance(value, torch.Tensor) else []


def results(torch, layer, *arguments, **keywords):
    """The outputs, and the gradients of the inputs and the parameters."""
    torch.manual_seed(1)
    outputs = tensors_in(torch, layer(*arguments, **keywords))
    inputs = [each for each in (*tensors_in(torch, [arguments, keywords]), *layer.parameters()) if each.requires_grad]
    losses = [out.sin().sum() for out in outputs if out.requires_grad]
    return outputs, torch.autograd.grad(losses, inputs, allow_unused=True) if losses else ()


@contextmanager
def against_stock(torch, pyg):
    """Takes calls of layers. As it ends it makes each again on ixview, with new edges and then with prepared ones."""

    def compare(layer, *arguments, **keywords):
        stock, *ours = (copy.deepcopy(layer) for _ in range(3))
        calls.append((ours, arguments, keywords, results(torch, stock, *arguments, **keywords)))

    calls = []
    pyg.disable()
    yield compare
    pyg.enable()
    for layers, arguments, keywords, expected in calls:
        print(layers[0])
        pyg._store.forget_all()
        for layer in layers:
            torch.testing.assert_close(results(torch, layer, *arguments, **keywords), expected)


def require_same_as_stock(torch, pyg, layer, *arguments, **keywords):
    with against_stock(torch, pyg) as compare:
        compare(layer, *arguments, **keywords)
