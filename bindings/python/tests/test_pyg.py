"""ixview.torch.pyg: switching it, what it keeps for a graph, bad edges, and the ways in which models are used."""

# ruff: noqa: F811 (the fixtures are imported)

import copy
import functools
import gc
import importlib
import pickle
import runpy
import sys
import weakref

import pytest
from pyg_checks import (  # noqa: F401
    EDGES,
    NODES,
    WIDTH,
    against_stock,
    either_size,
    geometric,
    gnn,
    graph,
    pyg,
    require_same_as_stock,
    results,
    torch,
)

import ixview as ix

FUSED = ["GCNConv", "SAGEConv", "GINConv", "GraphConv", "GATConv"]
BAD_EDGE = 17


def build(torch, gnn, name):
    return gnn.GINConv(torch.nn.Linear(WIDTH, WIDTH)) if name == "GINConv" else getattr(gnn, name)(WIDTH, WIDTH)


def stores_messages(torch, layer, x, edges):
    """Whether any operation of a forward and a backward pass takes a row of features for each edge."""
    with torch.autograd.profiler.profile(record_shapes=True) as profile:
        results(torch, layer, x, edges)
    shapes = [shape for event in profile.function_events for shape in event.input_shapes]
    return any(len(shape) > 1 and shape[0] >= EDGES and shape[-1] == WIDTH for shape in shapes)


def with_bad_edge(edges, row=0):
    bad = edges.clone()
    bad[row, BAD_EDGE] = NODES
    return bad


def require_bad_edge(call, *arguments):
    with pytest.raises(ix.BoundsError, match=f"{BAD_EDGE}. is {NODES}, which is out of bounds for {NODES}") as caught:
        call(*arguments)
    assert (caught.value.position, caught.value.index, caught.value.extent) == (BAD_EDGE, NODES, NODES)
    return caught.value


@pytest.mark.parametrize("name", FUSED)
def test_a_layer_is_fused_whenever_it_was_built_or_copied(torch, gnn, pyg, name):
    x, edges = graph(torch)
    before = build(torch, gnn, name)
    expected = results(torch, before, x, edges)
    pyg.enable()
    after = build(torch, gnn, name)
    after.load_state_dict(before.state_dict())
    layers = before, after, copy.deepcopy(after), pickle.loads(pickle.dumps(after))
    for layer in layers:
        torch.testing.assert_close(results(torch, layer, x, edges), expected)
    assert not any(stores_messages(torch, layer, x, edges) for layer in layers)
    assert b"ixview" not in pickle.dumps(after)
    pyg.disable()
    assert stores_messages(torch, after, x, edges)


def test_disable_restores_everything(torch, geometric, gnn, pyg):
    def everything():
        modules = [module for name, module in sys.modules.items() if name.startswith("torch_geometric")]
        owners = [*modules, *(kind for kind in vars(gnn).values() if isinstance(kind, type))]
        return {(owner, name): value for owner in owners for name, value in vars(owner).items() if callable(value)}

    layer = gnn.GATConv(WIDTH, WIDTH)
    before = everything()
    pyg.enable()
    pyg.enable()
    assert everything() != before
    layer(*graph(torch))

    class Later(gnn.GATConv):
        pass

    Later(WIDTH, WIDTH)
    kept = geometric.utils.scatter
    pyg.disable()
    assert everything() == before
    assert not any(hasattr(value, "__wrapped__") for value in vars(Later).values())
    values = torch.tensor([0.0, -1.0], requires_grad=True)
    kept(values, torch.tensor([0, 0]), reduce="max").backward()
    assert values.grad.tolist() == [0.5, 0.0]


@pytest.mark.parametrize("version", ["2.5.3", "2.9.0.dev20270101", "3.0.0"])
def test_another_version_is_refused(geometric, pyg, monkeypatch, version):
    monkeypatch.setattr(geometric, "__version__", version)
    with pytest.raises(ImportError, match=f"2.6 to 2.8, but this is {version}"):
        runpy.run_path(pyg._version.__file__)


def test_where_stock_is_wrong(torch, geometric, gnn, pyg):
    pyg.enable()
    utils, index = geometric.utils, torch.tensor([0, 0])
    values = torch.tensor([0.0, -1.0], requires_grad=True)
    utils.scatter(values, index, reduce="max").backward()
    assert values.grad.tolist() == [1.0, 0.0]
    assert utils.softmax(torch.full((2,), -torch.inf), index).tolist() == [0.0, 0.0]
    hub = torch.zeros(2, 1000, dtype=torch.int64)
    assert gnn.SimpleConv()(torch.ones(1, 1, dtype=torch.bfloat16), hub).item() == 1000
    assert utils.degree(hub[1], dtype=torch.bfloat16).item() == 1000
    with pytest.raises(ix.BoundsError):  # a self-loop, which stock drops unread
        gnn.GCNConv(1, 1)(torch.ones(2, 1), torch.tensor([[5], [5]]))


def test_results_may_be_changed_in_place_as_stocks_may(torch, geometric, pyg):
    def gradient():
        sums = geometric.utils.scatter(x, index, dim=1).mul_(2)
        shares = geometric.utils.softmax(x, index, dim=1).mul_(2)
        return torch.autograd.grad(sums.view(-1).sin().sum() + shares.view(-1).sin().sum(), x)

    x, index = graph(torch)[0], torch.tensor([0, 2, 2, 0])
    expected = gradient()
    pyg.enable()
    torch.testing.assert_close(gradient(), expected)


def test_features_may_be_changed_in_place_as_stocks_may(torch, gnn, pyg):
    class Residual(torch.nn.Sequential):
        def forward(self, x, *arguments):
            x = x.clone()
            return x.add_(self[0](x, *arguments))

    x, edges = graph(torch)
    with against_stock(torch, pyg) as compare:
        compare(Residual(gnn.SimpleConv("max")), x, edges)
        compare(Residual(gnn.LGConv()), x, edges, torch.rand(EDGES, requires_grad=True))
        compare(Residual(gnn.SAGEConv(WIDTH, WIDTH, root_weight=False)), x, edges)


def changes(torch, edges):
    """Ways to write to it, each of which has got hold of the memory beforehand."""
    writers = [edges, edges.data, torch.from_dlpack(edges)]
    return writers if edges.is_cuda else [*writers, edges.numpy()]


@pytest.mark.parametrize("name", ["GCNConv", "SAGEConv", "GATConv", "TransformerConv"])
@pytest.mark.usefixtures("either_size")
def test_every_change_to_the_edges_is_seen(torch, gnn, pyg, name):
    x, edges = graph(torch)
    layer = build(torch, gnn, name)
    writers = changes(torch, edges)
    expected = []
    for node in range(len(writers)):
        edges[0, BAD_EDGE] = node
        expected.append(layer(x, edges))
    pyg.enable()
    for node, writer in enumerate(writers):
        writer[0, BAD_EDGE] = node
        for _ in range(3):
            torch.testing.assert_close(layer(x, edges), expected[node])
        writer[0, BAD_EDGE] = NODES
        assert __file__ in require_bad_edge(layer, x, edges).label
        writer[0, BAD_EDGE] = node
        layer(x, edges)
    with pytest.raises(ix.BoundsError):  # the same edges are bad for fewer nodes
        layer(x[:3], edges)


@pytest.mark.usefixtures("either_size")
def test_dropout_draws_one_mask_after_a_change_that_leaves_the_version(torch, gnn, pyg):
    (x, edges), other, layer = graph(torch), graph(torch)[1], gnn.GATConv(WIDTH, WIDTH, dropout=0.5)
    expected = results(torch, layer, x, other)
    pyg.enable()
    layer(x, edges)
    edges.data.copy_(other)
    torch.testing.assert_close(results(torch, layer, x, edges), expected)


def test_self_loops_follow_the_size_of_an_edge_index(torch, geometric, gnn, pyg):
    def outputs():
        return [layer(x[:n], geometric.EdgeIndex(edges, sparse_size=(n, n))) for n in (NODES, NODES - 1, NODES)]

    (x, edges), layer = graph(torch), gnn.EGConv(WIDTH, 8, aggregators=["sum"])
    expected = outputs()
    pyg.enable()
    torch.testing.assert_close(outputs(), expected)


def test_derived_edges_are_the_callers_to_change(torch, gnn, pyg):
    x, edges = graph(torch)
    layer = gnn.GATConv(WIDTH, WIDTH)
    expected = layer(x, edges, return_attention_weights=True)
    pyg.enable()
    for _ in range(3):
        found = layer(x, edges, return_attention_weights=True)
        torch.testing.assert_close(found, expected)
        found[1][0].data.zero_()


@pytest.mark.parametrize("name", ["GCNConv", "SAGEConv", "GATConv", "TransformerConv"])
def test_edges_used_again_are_prepared_once_and_that_dies_with_them(torch, gnn, pyg, monkeypatch, name):
    def noting(*arguments):
        prepared.append(weakref.ref(index := prepare(*arguments)))
        return index

    prepared, prepare = [], pyg._graph.prepare
    monkeypatch.setattr(pyg._graph, "prepare", noting)
    pyg.enable()
    (x, edges), layer = graph(torch), build(torch, gnn, name)
    counts = []
    for _ in range(4):
        results(torch, layer, x, edges[:])
        counts.append(len(prepared))
    assert counts == [0, 2, 2, 2]
    assert all(importlib.import_module("ixview.torch").is_prepared(index()) for index in prepared)
    gc.disable()
    try:
        del edges
        assert [index() for index in prepared] == [None, None]
        assert not pyg._store._by_storage
    finally:
        gc.enable()


@pytest.mark.usefixtures("either_size")
def test_training_goes_on_after_a_bad_batch(torch, gnn, pyg):
    def train(model, batches):
        optimizer, errors = torch.optim.SGD(model.parameters(), lr=0.1), 0
        for edges in batches:
            optimizer.zero_grad()
            try:
                model(x, edges).square().mean().backward()
            except ix.BoundsError:
                errors += 1
                continue
            optimizer.step()
        return model.state_dict(), errors

    x, edges = graph(torch)
    model = gnn.GCN(WIDTH, WIDTH, 2)
    expected, _ = train(copy.deepcopy(model), [edges, edges])
    pyg.enable()
    torch.testing.assert_close(train(model, [edges, with_bad_edge(edges), edges]), (expected, 1))


@pytest.fixture
def textbook(geometric):
    """A user's own layer, which indexes by the edges before it propagates."""

    class Textbook(geometric.nn.MessagePassing):
        def forward(self, x, edge_index, drops_padding=False):
            if drops_padding:
                edge_index = edge_index[:, edge_index[0] < len(x)]
            edge_index, _ = geometric.utils.add_self_loops(edge_index.flip(1), num_nodes=len(x))
            scale = geometric.utils.degree(edge_index[1], len(x)).rsqrt()
            return self.propagate(edge_index, x=x, norm=scale[edge_index[0]] * scale[edge_index[1]])

        def message(self, x_j, norm):
            return norm.view(-1, 1) * x_j

    return Textbook()


def test_a_users_layer_is_fused_and_its_own_indexing_is_guarded(torch, pyg, textbook):
    x, edges = graph(torch)
    require_same_as_stock(torch, pyg, textbook, x, edges)
    assert not stores_messages(torch, textbook, x, edges)
    for row in 0, 1:
        require_bad_edge(textbook, x, with_bad_edge(edges, row))
    require_same_as_stock(torch, pyg, textbook, x, with_bad_edge(edges), drops_padding=True)


def test_a_users_compiled_layer_is_tested_before_its_own_indexing(torch, geometric, pyg):
    class Scaled(geometric.nn.MessagePassing):
        def forward(self, x, edge_index):
            return self.propagate(edge_index, x=x, scale=x[:, 0][edge_index[0]])

        def message(self, x_j, scale):
            return scale.view(-1, 1) * x_j

    (x, edges), layer = graph(torch), Scaled()
    torch.set_default_device(None)
    expected = layer(x, edges)
    pyg.enable()
    compiled = torch.compile(layer, backend="aot_eager", fullgraph=True)
    require_bad_edge(compiled, x, with_bad_edge(edges, 0))
    torch.testing.assert_close(compiled(x, edges), expected)
    torch.compiler.reset()


def test_edges_are_tested_where_no_layer_was_given_them(torch, gnn, pyg):
    pyg.enable()
    x, edges = graph(torch)
    for row in 0, 1:
        bad = with_bad_edge(edges, row)
        require_bad_edge(gnn.conv.gcn_conv.gcn_norm, bad, None, NODES)
        require_bad_edge(lambda bad: gnn.EdgeConv(torch.nn.Identity()).propagate(bad, x=(x, x)), bad)
        require_bad_edge(gnn.RGCNConv(NODES, 2, 2), None, bad, torch.arange(EDGES) % 2)


def test_what_a_subclass_overrides_is_kept(torch, gnn, pyg):
    class Messages(gnn.GCNConv):
        def message(self, x_j, edge_weight):
            return edge_weight.view(-1, 1) + x_j

    class Aggregates(gnn.SAGEConv):
        def aggregate(self, inputs, index, ptr=None, dim_size=None):
            return super().aggregate(inputs.tanh(), index, ptr, dim_size)

    class Updates(gnn.GraphConv):
        def update(self, inputs):
            return inputs.tanh()

    class Scores(gnn.GATConv):
        def edge_update(self, alpha_j, alpha_i, edge_attr):
            return (alpha_j * alpha_i).sigmoid()

    class Propagates(gnn.GATConv):
        def propagate(self, edge_index, size=None, **keywords):
            return 2 * super().propagate(edge_index, size=size, **keywords)

    gnn.GATConv(WIDTH, WIDTH)
    patched = gnn.SAGEConv(WIDTH, WIDTH)
    patched.message = lambda x_j: x_j.tanh()
    for layer in patched, *[kind(WIDTH, WIDTH) for kind in (Messages, Aggregates, Updates, Scores, Propagates)]:
        require_same_as_stock(torch, pyg, layer, *graph(torch))


def test_a_method_is_bypassed_only_if_its_source_is_known(torch, gnn, pyg, monkeypatch):
    def doubled(method):
        return functools.wraps(method)(lambda *arguments, **keywords: 2 * method(*arguments, **keywords))

    x, edges = graph(torch)
    layers = [build(torch, gnn, name) for name in ("GCNConv", "SAGEConv", "GATConv")]
    shortcuts = [pyg._whole.shortcut(type(layer).forward) for layer in layers]
    pyg.enable()
    assert all(shortcut(layer, x, edges) is not None for shortcut, layer in zip(shortcuts, layers, strict=True))
    pyg.disable()
    for methods in (
        [(type(layer), "forward") for layer in layers],
        [(type(layer), "message") for layer in layers],
        [(gnn.Linear, "forward")],
        [(gnn.GATConv, "edge_update")],
    ):
        with monkeypatch.context() as patches:
            for owner, name in methods:
                patches.setattr(owner, name, doubled(getattr(owner, name)))
            with against_stock(torch, pyg) as compare:
                for layer in layers:
                    compare(layer, x, edges)
            pyg.disable()


@pytest.mark.parametrize("name", ["SAGEConv", "GATConv"])
def test_hooks_are_called(torch, gnn, pyg, name):
    x, edges = graph(torch)
    layer = build(torch, gnn, name)
    hooks = [
        (layer.register_propagate_forward_pre_hook, lambda _, given: (given[0].flip(0), *given[1:])),
        *(
            (register, lambda _, given, out: out.tanh())
            for register in (
                layer.register_propagate_forward_hook,
                layer.register_message_forward_hook,
                layer.register_aggregate_forward_hook,
                layer.register_edge_update_forward_hook,
                layer.aggr_module.register_forward_hook,
                (layer.lin if name == "GATConv" else layer.lin_r).register_forward_hook,
            )
        ),
    ]
    for register, hook in hooks:
        with register(hook):
            require_same_as_stock(torch, pyg, layer, x, edges)
    with layer.register_propagate_forward_pre_hook(lambda _, given: (with_bad_edge(given[0], 1), *given[1:])):
        require_bad_edge(layer, x, edges)


@pytest.mark.parametrize("name", ["GCNConv", "SAGEConv", "GATConv"])
def test_a_layer_can_be_explained_and_is_fused_again_afterwards(torch, geometric, gnn, pyg, name):
    def explain():
        masks.set_masks(layer, mask, edges)
        gradient = torch.autograd.grad(layer(x, edges).sin().sum(), mask)
        masks.clear_masks(layer)
        return gradient

    masks = geometric.explain.algorithm.utils
    (x, edges), layer, mask = graph(torch), build(torch, gnn, name), torch.randn(EDGES, requires_grad=True)
    expected = explain()
    pyg.enable()
    assert not stores_messages(torch, layer, x, edges)
    torch.testing.assert_close(explain(), expected)
    assert not stores_messages(torch, layer, x, edges)
    pyg.disable()
    assert stores_messages(torch, layer, x, edges)


def test_a_model_made_heterogeneous(torch, gnn, pyg):
    pyg.enable()
    kinds = [("a", "to", "b"), ("b", "to", "a")]
    model = gnn.to_hetero(gnn.GraphSAGE(WIDTH, WIDTH, 2), (["a", "b"], kinds))
    x = {kind: graph(torch)[0] for kind in "ab"}
    edges = {kind: graph(torch)[1] for kind in kinds}
    require_same_as_stock(torch, pyg, model, x, edges)
    require_bad_edge(model, x, edges | {kinds[1]: with_bad_edge(edges[kinds[1]])})


@pytest.mark.parametrize("name", ["GCNConv", "SAGEConv", "GATConv"])
@pytest.mark.usefixtures("either_size")
def test_inference_mode_checkpoints_second_derivatives_and_transforms(torch, gnn, pyg, name):
    def uses(edges):
        with torch.inference_mode():
            found = [layer(x, each) for each in (edges, edges, edges.clone())]
        out = checkpoint(layer, x, edges.clone(), use_reentrant=False)  # which is prepared only when it is run again
        found.append(torch.autograd.grad(out.sin().sum(), x))
        (first,) = torch.autograd.grad(layer(x, edges).sin().sum(), x, create_graph=True)
        found.append(torch.autograd.grad(first.sin().sum(), x))
        return found, torch.func.grad(lambda x, edges: layer(x, edges).sin().sum())(x, edges)

    checkpoint = importlib.import_module("torch.utils.checkpoint").checkpoint
    (x, edges), layer = graph(torch), build(torch, gnn, name)
    torch.set_default_device(None)  # PyTorch's checkpoints do not recompute under that mode
    expected = uses(edges)
    pyg.enable()
    torch.testing.assert_close(uses(edges), expected)


@pytest.mark.parametrize("name", ["GCNConv", "SAGEConv", "GATConv"])
@pytest.mark.usefixtures("either_size")
def test_a_lazy_layers_first_call_may_be_in_a_checkpoint(torch, gnn, pyg, name):
    def gradient():
        torch.manual_seed(1)
        out = checkpoint(getattr(gnn, name)(-1, WIDTH + 1).to(x.device), x, edges, use_reentrant=False)
        return torch.autograd.grad(out.sin().sum(), x)

    if not hasattr(torch._C._autograd, "_top_saved_tensors_default_hooks"):
        pytest.skip("this PyTorch does not tell whether a checkpoint is running")
    checkpoint = importlib.import_module("torch.utils.checkpoint").checkpoint
    x, edges = graph(torch)
    torch.set_default_device(None)
    expected = gradient()
    pyg.enable()
    torch.testing.assert_close(gradient(), expected)


@pytest.mark.parametrize("name", ["GCNConv", "SAGEConv", "GATConv", "TransformerConv"])
def test_autocast_gives_stocks_types(torch, gnn, pyg, name):
    torch.set_default_dtype(torch.float32)
    (x, edges), layer = graph(torch), build(torch, gnn, name)
    with torch.autocast(x.device.type, torch.bfloat16, cache_enabled=False):
        expected = results(torch, layer, x, edges)
        pyg.enable()
        for _ in range(2):
            torch.testing.assert_close(results(torch, layer, x, edges), expected, rtol=0.05, atol=0.1)


@pytest.mark.parametrize("name", ["GCNConv", "SAGEConv", "GATConv"])
def test_a_compiled_model_is_whole_and_tests_its_edges(torch, gnn, pyg, name):
    (x, edges), layer = graph(torch), build(torch, gnn, name)
    torch.set_default_device(None)
    layer.add_self_loops = False  # whose count depends on the data
    expected = results(torch, layer, x, edges)
    pyg.enable()
    compiled = torch.compile(layer, backend="aot_eager", fullgraph=True)
    require_bad_edge(compiled, x, with_bad_edge(edges))
    torch.testing.assert_close(results(torch, compiled, x, edges), expected)
    torch.compiler.reset()


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore:Converting a tensor")
def test_torchscript_takes_stocks_code(torch, gnn, pyg):
    (x, edges), other, layer = graph(torch), graph(torch)[1], gnn.GCNConv(WIDTH, WIDTH)
    expected = layer(x, other)
    pyg.enable()
    layer(x, edges)
    for scripted in torch.jit.script(layer), torch.jit.trace(layer, (x, edges), check_trace=False):
        torch.testing.assert_close(scripted(x, other), expected)


def test_a_captured_step_reads_the_edges_that_it_is_replayed_on(torch, gnn, pyg, device):
    if device == "cpu":
        pytest.skip("only a GPU has CUDA graphs")
    (x, edges), other, layer = graph(torch), graph(torch)[1], gnn.SAGEConv(WIDTH, WIDTH)
    expected = layer(x, other)
    pyg.enable()
    recording, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.no_grad(), torch.cuda.stream(stream):
        for _ in range(3):
            layer(x, edges)
        with torch.cuda.graph(recording, stream=stream):
            out = layer(x, edges)
        edges.copy_(other)
        recording.replay()
        torch.testing.assert_close(out, expected)
        edges.copy_(with_bad_edge(other))
        recording.replay()
        with pytest.raises(ix.BoundsError) as caught:
            ix.sync()
    assert caught.value.position == BAD_EDGE
