"""Every convolution of PyTorch Geometric that needs no other package, against its stock self."""

# ruff: noqa: F811 (the fixtures are imported)

import inspect

import pytest
from pyg_checks import EDGES, NODES, WIDTH, against_stock, either_size, geometric, gnn, graph, pyg, torch  # noqa: F401

import ixview as ix

# These need torch_sparse, pyg_lib, cuGraph or dgNN.
NEED_MORE = {"PANConv", "SplineConv", "GravNetConv", "DynamicEdgeConv", "XConv", "FusedGATConv"}
KINDS = [("a", "to", "b"), ("b", "to", "a"), ("a", "to", "a")]
BAD_EDGE = 17


def options(torch, gnn, name):
    """Those that a layer needs, by the names of its parameters."""
    widths = {"EdgeConv": (2 * WIDTH, WIDTH), "NNConv": (WIDTH, WIDTH * WIDTH)}.get(name, (WIDTH, WIDTH))
    same = ["in_channels", "out_channels", "channels", "edge_dim", "hidden_channels", "dim"]
    twos = ["K", "num_layers", "num_relations", "kernel_size", "num_node_types", "num_edge_types", "edge_type_emb_dim"]
    return {
        **dict.fromkeys(same, WIDTH),
        **dict.fromkeys([*twos, "edge_attr_emb_dim"], 2),
        "alpha": 0.2,
        "first_aggr": True,
        "nn": torch.nn.Linear(*widths),
        "aggregators": ["mean", "min", "max", "std"],
        "scalers": ["identity", "amplification"],
        "deg": torch.tensor([1, 2, 3]),
        "metadata": (["a", "b"], KINDS),
        "mlp_h": torch.nn.Linear(WIDTH, 3),
        "mlp_f": torch.nn.Linear(WIDTH + 3, WIDTH),
        "mlp_g": torch.nn.Linear(WIDTH, WIDTH),
        "conv": gnn.SAGEConv(WIDTH, WIDTH),
        "convs": {kind: gnn.SAGEConv(WIDTH, WIDTH) for kind in KINDS},
    }


def inputs(torch, name):
    x, edges = graph(torch)
    if name == "MeshCNNConv":  # each node has four neighbours
        edges = torch.stack([torch.randint(NODES, (4 * NODES,)), torch.arange(NODES).repeat_interleave(4)])
    special = {"DNAConv": torch.randn(NODES, 2, WIDTH, requires_grad=True), "WLConv": torch.arange(NODES) % 2}
    x_dict = {"a": x, "b": torch.randn(NODES - 1, WIDTH, requires_grad=True)}
    edges_dict = dict(zip(KINDS, [edges, graph(torch)[1], graph(torch)[1]], strict=True))
    return edges, {
        "x": special.get(name, x),
        "x_0": torch.randn(NODES, WIDTH, requires_grad=True),
        "pos": torch.randn(NODES, 3, requires_grad=True),
        "normal": torch.randn(NODES, 3),
        **dict.fromkeys(["edge_index", "pos_edge_index", "hyperedge_index"], edges),
        "neg_edge_index": graph(torch)[1],
        "hyperedge_attr": torch.randn(NODES - 1, WIDTH, requires_grad=True),
        "node_type": torch.arange(NODES) % 2,
        "edge_type": torch.arange(EDGES) % 2,
        "x_dict": x_dict,
        "edge_index_dict": edges_dict,
    }


def cases(torch, gnn):
    """Each layer with its edges and its arguments."""
    with_attributes = {"GINEConv", "GMMConv", "NNConv", "PDNConv", "HEATConv"}
    for name in gnn.conv.__all__:
        if name in NEED_MORE or name == "MessagePassing" or name.startswith("CuGraph"):
            continue
        kind, offered = getattr(gnn, name), options(torch, gnn, name)
        needed = [each.name for each in inspect.signature(kind).parameters.values() if each.default is each.empty]
        keywords = {key: offered[key] for key in needed if key != "kwargs"}
        keywords |= {key: 2 for key in ("heads", "num_heads") if key in inspect.signature(kind).parameters}
        if name == "HypergraphConv":
            keywords["use_attention"] = True
        edges, given = inputs(torch, name)
        if name in with_attributes:
            given["edge_attr"] = torch.rand(EDGES, WIDTH, requires_grad=True)
        wanted = inspect.signature(kind.forward).parameters
        names = ["x_dict", "edge_index_dict"] if name == "HeteroConv" else [key for key in wanted if key in given]
        layer = kind(**keywords).to(edges.device)  # a few make parameters with no regard to the default device
        yield name, layer, edges, {key: given[key] for key in names}


def test_every_convolution_gives_stocks_outputs_and_gradients(torch, gnn, pyg):
    names = []
    with against_stock(torch, pyg) as compare:
        for name, layer, _, keywords in cases(torch, gnn):
            names.append(name)
            compare(layer, **keywords)
            if "edge_weight" in inspect.signature(layer.forward).parameters and name != "FAConv":
                weight = (torch.rand(EDGES) + 0.5).requires_grad_()
                compare(layer, **keywords, edge_weight=weight)
    assert len(names) >= 55


def test_every_convolution_names_a_bad_edge(torch, gnn, pyg):
    pyg.enable()
    for name, layer, edges, keywords in cases(torch, gnn):
        print(name)
        for row, index in (0, NODES), (1, -1):
            good = edges.clone()
            edges[row, BAD_EDGE] = index
            with pytest.raises(ix.BoundsError, match=rf"\[{row}, {BAD_EDGE}\] is {index}") as caught:
                layer(**keywords)
            assert (caught.value.position, caught.value.index, caught.value.count) == (BAD_EDGE, index, 1)
            edges.copy_(good)
        layer(**keywords)


@pytest.mark.parametrize("flow", ["source_to_target", "target_to_source"])
def test_the_fused_layers_in_either_flow_with_every_reduction(torch, gnn, pyg, flow):
    x, edges = graph(torch)
    weight = torch.rand(EDGES, 1, requires_grad=True)
    with against_stock(torch, pyg) as compare:
        for aggr in "sum", "mean", "min", "max", "mul", "softmax", ["mean", "max"]:
            compare(gnn.SAGEConv(WIDTH, 3, aggr, flow=flow), x, edges)
        for aggr in "sum", "mean", "max":
            compare(gnn.GraphConv(WIDTH, 3, aggr, flow=flow), x, edges, weight)
            compare(gnn.GATConv(WIDTH, 3, 2, aggr=aggr, flow=flow), x, edges)
        for option in {"improved": True}, {"add_self_loops": False}, {"normalize": False}, {"cached": True}, {}:
            compare(gnn.GCNConv(WIDTH, 3, flow=flow, **option), x, edges)
        for kind in gnn.GCNConv, gnn.SAGEConv, gnn.GATConv:
            compare(kind(WIDTH, 3, flow=flow), x, edges[:, :0])


@pytest.mark.usefixtures("either_size")
def test_layers_that_widen_or_narrow_their_features(torch, gnn, pyg):
    x, edges = graph(torch)
    with against_stock(torch, pyg) as compare:
        for features, width in (x, 2), (x, 5), (x.detach(), 3):
            compare(gnn.GCNConv(WIDTH, width, bias=width > 2), features, edges)
            compare(gnn.SAGEConv(WIDTH, width, bias=width > 2), features, edges)
        for option in {"normalize": True}, {"root_weight": False}, {"project": True}:
            compare(gnn.SAGEConv(WIDTH, 3, **option), x, edges)
        for kind in gnn.GCNConv, gnn.SAGEConv, gnn.GATConv:
            compare(kind(-1, 3), x, edges)


@pytest.mark.usefixtures("either_size")
def test_attention_with_each_of_its_options(torch, gnn, pyg):
    x, edges = graph(torch)
    attributes = torch.randn(EDGES, 2, requires_grad=True)
    with against_stock(torch, pyg) as compare:
        for kind in gnn.GATConv, gnn.GATv2Conv:
            for option in (
                {"concat": False},
                {"dropout": 0.5},
                {"add_self_loops": False},
                {"residual": True},
                {"bias": False},
            ):
                compare(kind(WIDTH, 3, heads=2, **option), x, edges)
            compare(kind(WIDTH, 3, heads=2, edge_dim=2), x, edges, attributes)
            compare(kind(WIDTH, 3, dropout=0.5), x, edges, return_attention_weights=True)


def test_attention_has_every_kind_of_derivative(torch, gnn, pyg):
    (x, edges), layer = graph(torch), gnn.GATConv(WIDTH, 9, heads=2, negative_slope=0.3)
    change, changes = torch.randn_like(x), torch.randn(2, NODES, 18)
    forward_ad = torch.autograd.forward_ad

    def derivatives():
        inputs = [x, *(each for each in layer.parameters() if each.requires_grad and each is not layer.bias)]
        first = torch.autograd.grad(layer(x, edges).sin().sum(), inputs, create_graph=True)
        second = torch.autograd.grad(sum(each.square().sum() for each in first), inputs)
        of_sum = torch.autograd.grad(layer(x, edges).sum(), inputs)
        batched = torch.autograd.grad(layer(x, edges), inputs, changes, is_grads_batched=True)
        with forward_ad.dual_level():
            tangent = forward_ad.unpack_dual(layer(forward_ad.make_dual(x, change), edges)).tangent
        return first, second, of_sum, batched, tangent

    for is_learned in True, False:
        layer.att_src.requires_grad_(is_learned)
        pyg.disable()
        expected = derivatives()
        pyg.enable()
        torch.testing.assert_close(derivatives(), expected)


def test_bipartite_graphs_and_given_sizes(torch, gnn, pyg):
    x, edges = graph(torch)
    others = torch.randn(NODES + 3, 2, requires_grad=True)
    edges[1, 5] = NODES + 2
    layers = [kind((WIDTH, 2), 3) for kind in (gnn.SAGEConv, gnn.GraphConv, gnn.GATConv)]
    with against_stock(torch, pyg) as compare:
        compare(gnn.SAGEConv(WIDTH, 3, flow="target_to_source"), (torch.randn(NODES, WIDTH), x), graph(torch)[1])
        for layer in layers:
            compare(layer, (x, others), edges)
            compare(layer, (x, None), edges, size=(NODES, NODES + 3))
    for layer in layers:
        with pytest.raises(ValueError, match="expected size"):
            layer((x, others), edges, size=(NODES, NODES + 4))
        for pair in (x, others[:-1]), (x, None):
            with pytest.raises(ix.BoundsError, match=r"edge_index\[1, 5\]"):
                layer(pair, edges)


def test_a_batch_of_features_on_one_graph(torch, gnn, pyg):
    x, edges = torch.randn(2, NODES, WIDTH, requires_grad=True), graph(torch)[1]
    with against_stock(torch, pyg) as compare:
        for kind in gnn.GCNConv, gnn.SAGEConv, gnn.LEConv:
            compare(kind(WIDTH, 3), x, edges)


@pytest.mark.filterwarnings("ignore:Sparse")
def test_every_form_of_adjacency(torch, geometric, gnn, pyg):
    x, edges = graph(torch)
    edges, size = geometric.utils.coalesce(edges), (NODES, NODES)
    forms = [
        edges.t().contiguous().t(),
        geometric.EdgeIndex(edges, sparse_size=size),
        geometric.EdgeIndex(edges, sparse_size=size).sort_by("col")[0],
        geometric.utils.to_torch_coo_tensor(edges, size=size),
        geometric.utils.to_torch_csr_tensor(edges, size=size),
    ]
    layers = [kind(WIDTH, 3) for kind in (gnn.GCNConv, gnn.GraphConv, gnn.GATConv, gnn.TransformerConv)]
    with against_stock(torch, pyg) as compare:
        for layer in layers:
            for form in forms:
                compare(layer, x, form)
    for layer in layers:
        torch.testing.assert_close(layer(x, edges.int()), layer(x, edges))


def test_pooling(torch, gnn, pyg):
    x, edges = graph(torch)
    batch = torch.arange(NODES) // 4
    with against_stock(torch, pyg) as compare:
        for layer in gnn.MeanAggregation(), gnn.MaxAggregation(), gnn.AttentionalAggregation(torch.nn.Linear(WIDTH, 1)):
            compare(layer, x, batch)
        for layer in gnn.TopKPooling(WIDTH), gnn.SAGPooling(WIDTH):
            compare(layer, x, edges)
    with pytest.raises(ix.BoundsError):
        gnn.TopKPooling(WIDTH)(x[:2], edges)
