"""Functors from C source. Each new source or layout costs a GPU a compile, so the tests share them."""

import ctypes
import gc
import pickle
import struct
import weakref

import numpy as np
import pytest
from checks import assert_same, fault_of, next_line, side_stream, stalls

import ixview as ix

AFFINE = """
typedef struct { double scale; int32_t shift, unused; } State;
void f(double *x, const State *s) { *x = *x * s->scale + s->shift; }
"""
LOOK_UP = "void f(double *x, const double *table) { *x = table[(int)*x]; }"
COPY = "void f(int64_t i, ixv_f64_1d from, ixv_f64_1d to) { ixv_set(to, i, ixv_get(from, i)); }"
ADD_ENTRY = "double f(double x, ixv_f64_1d table) { return x + ixv_get(table, 0); }"
SET_FIRST = "void f(double *x, ixv_f64_1d table) { *x = ixv_get(table, 0); }"


class State(ctypes.Structure):
    _fields_ = (("scale", ctypes.c_double), ("shift", ctypes.c_int32), ("unused", ctypes.c_int32))


def affine(scale, shift):
    return ix.functor(AFFINE, "f", state=State(scale, shift))


@pytest.mark.parametrize(
    "state",
    [
        struct.pack("dii", 2, 3, 0),
        bytearray(struct.pack("dii", 2, 3, 0)),
        State(2, 3),
        np.array((2, 3), np.dtype([("scale", "f8"), ("Offset", "i4")], align=True)),
        np.frombuffer(struct.pack("dii", 2, 3, 0), "u1").repeat(2)[::2],
    ],
    ids=["bytes", "bytearray", "ctypes", "record", "strided"],
)
def test_state_is_any_buffer(put, state):
    x = put(np.arange(5.0))
    assert ix.for_each(x, ix.functor(AFFINE, "f", state=state)) is None
    assert_same(x, np.arange(5.0) * 2 + 3)


def test_state_is_copied_and_replaced_in_order(put):
    x, state = put(np.ones(5)), State(2, 0)
    f = ix.functor(AFFINE, "f", state=state)
    state.scale = 100
    ix.for_each(x, f)
    f.bind().set_state(State(1, 5))
    ix.for_each(x, f)
    with pytest.raises(ix.ArgumentError, match="16 bytes"):
        f.set_state(b"123")
    del f
    assert_same(x, np.full(5, 7.0))


def test_large_state_travels_by_reference_unless_overridden(put):
    table = np.arange(100.0) ** 2
    for passing, expected in [(None, "reference"), ("value", "value")]:
        x, f = put([3.0, 99.0, 0.0, 1.0, 2.0]), ix.functor(LOOK_UP, "f", state=table, passing=passing)
        ix.for_each(x, f)
        assert (f.state_passing, x.tolist()) == (expected, [9, 9801, 0, 1, 4])


def test_a_functor_describes_itself():
    assert affine(1, 1).state_passing == "value"
    assert ix.functor(AFFINE, "f", state=State(), passing="reference").state_passing == "reference"
    f = ix.functor(COPY, "f", arrays=[np.ones(1), np.ones(1)])
    assert (f.name, f.state_passing, repr(f)) == ("f", None, "<ixview.Functor f, no state, arrays=2>")
    assert repr(ix.functor(abs, blocks=True)) == "<ixview.Functor abs, in Python, by blocks>"
    with pytest.raises(TypeError, match="pickled"):
        pickle.dumps(f)


def test_an_element_selected_twice_gets_both_calls(put):
    x = put(np.ones(4))
    ix.for_each(ix.view(x, put([2, 0, 2])), affine(2, 1))
    assert x.tolist() == [3, 1, 7, 1]


def test_the_first_n_elements_with_a_block_size(put):
    x = put(np.ones((2, 3)))
    ix.for_each_n(x, 5, affine(2, 0), block_size=64)
    assert x.tolist() == [[2, 2, 2], [2, 2, 1]]


def test_for_each_copy_visits_an_expression(put):
    seen = put(np.zeros(8))
    f = ix.functor("void f(int64_t x, ixv_f64_1d seen) { ixv_set(seen, x, 1.0); }", "f", arrays=[seen])
    ix.for_each_copy(put([0, 3, 1]) * 2, f)
    assert seen.tolist() == [1, 0, 1, 0, 0, 0, 1, 0]


def test_calls_may_update_one_element(put):
    bins, counts = np.random.default_rng(0).integers(0, 8, 5000), put(np.zeros(8, "u4"))
    f = ix.functor("void f(int64_t bin, ixv_u32_1d counts) { ixv_add(counts, bin, 1); }", "f", arrays=[counts])
    ix.for_each_copy(put(bins), f)
    assert counts.tolist() == np.bincount(bins).tolist()


def test_bulk_counts_from_first_on_each_axis(put):
    out, expected = put(np.zeros((4, 5), "i8")), np.zeros((4, 5), "i8")
    f = ix.functor("void f(int64_t i, int64_t j, ixv_i64_2d a) { ixv_set(a, i, j, 10 * i + j); }", "f", arrays=[out])
    ix.bulk((2, 3), f, first=(1, 2), block_size=32)
    for i in range(1, 3):
        for j in range(2, 5):
            expected[i, j] = 10 * i + j
    assert_same(out, expected)


def test_binding_other_arrays_leaves_the_first_functor_as_it_was(put):
    a, b, c = put([1.0, 2.0]), put([0.0, 0.0]), put([0.0, 0.0])
    first = ix.functor(COPY, "f", arrays=(a, b))
    second = first.bind(b, c)
    ix.bulk(2, first)
    ix.bulk(1, second)
    assert (b.tolist(), c.tolist()) == ([1, 2], [1, 0])


def test_a_functor_is_a_lazy_node_of_an_expression(put):
    f = ix.functor("double f(int64_t n, double x) { return (double)n * x; }", "f")
    n, x, out = put([[1], [2]]), put([1.0, 2.0, 3.0]), put(np.zeros((2, 3)))
    lazy = ix.lazy(ix.apply(f, n, x, dtype=float)) + 1
    del f
    x[...] = put([4.0, 5.0, 6.0])
    assert lazy.copy(out=out).tolist() == [[5, 6, 7], [9, 11, 13]]


def test_apply_has_the_first_operands_type_and_takes_out():
    f, out = ix.functor("float f(float x, double y) { return x + (float)y; }", "f"), np.zeros(2, "f4")
    assert ix.apply(f, out, 0.5).dtype == "float32"
    assert ix.apply(f, out, 0.5, out=out) is out
    assert out.tolist() == [0.5, 0.5]


def test_a_failure_has_its_code_and_line(put):
    x = put([1.0, -1.0, 2.0, -2.0])
    f = ix.functor("void f(double *x) { if (*x < 0) { fail(-7); return; } *x += 1; }", "f")
    label = next_line()
    error = fault_of(ix.FunctorError, lambda: ix.for_each(x, f))
    assert (error.code, error.position, error.count, error.label) == (-7, 1, 2, label)
    assert x.tolist() == [2, -1, 3, -2]


def test_bulk_with_no_arrays_runs_on_the_named_device(device):
    f = ix.functor("void f(int64_t i) { if (i == 5000000002LL) fail(3); }", "f")
    error = fault_of(ix.FunctorError, lambda: ix.bulk(4, f, first=5_000_000_000, device=device))
    assert (error.code, error.position) == (3, 2)


def test_a_functors_bad_index_is_a_bounds_error(put):
    out = put(np.zeros(4))
    error = fault_of(ix.BoundsError, lambda: ix.bulk(4, ix.functor(COPY, "f", arrays=[put([1.0, 2.0]), out])))
    assert (error.index, error.axis, error.extent, error.count) == (2, 0, 2, 2)
    assert out.tolist() == [1, 2, 0, 0]


def test_a_compile_error_has_the_compilers_text(put):
    f = ix.functor("void f(double *x) {\n\n*x = unheard_of; }", "f")
    with pytest.raises(ix.CompileError, match=r"functor[:(]3.*unheard_of"):
        ix.for_each(put([1.0]), f)


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: ix.functor(COPY), ix.ArgumentError, "needs the name"),
        (lambda: ix.functor(COPY, "absent"), ix.ArgumentError, "absent"),
        (lambda: ix.functor(COPY.encode(), "f"), ix.DTypeError, "must be a str"),
        (lambda: ix.functor(COPY + "\0", "f"), ix.ArgumentError, "NUL"),
        (lambda: ix.functor(COPY, "f", blocks=True), ix.ArgumentError, "Python callable"),
        (lambda: ix.functor(COPY, "f", arrays=np.ones((2, 2))), ix.DTypeError, "list or tuple"),
        (lambda: ix.functor(COPY, "f", arrays=[ix.array([1]) + 1]), ix.ArgumentError, "Copy it"),
        (lambda: ix.functor(AFFINE, "f", state=2.0), ix.DTypeError, "buffer"),
        (lambda: ix.functor(AFFINE, "f", state=b""), ix.ArgumentError, "no bytes"),
        (lambda: ix.functor(AFFINE, "f", state=np.array([None])), ix.DTypeError, "Python objects"),
        (lambda: ix.functor(AFFINE, "f", state=b"1", passing="copy"), ix.ArgumentError, "'copy'"),
        (lambda: ix.functor(AFFINE, "f", state=bytes(2000), passing="value"), ix.LimitError, "1024"),
        (lambda: ix.functor(AFFINE, "f", passing="value"), ix.ArgumentError, "no state"),
        (lambda: ix.functor(abs, state=b"1"), ix.ArgumentError, "C source"),
        (lambda: ix.functor(abs).bind([1]), ix.ArgumentError, "arrays"),
        (lambda: ix.functor(abs).set_state(b"1"), ix.ArgumentError, "state"),
        (lambda: ix.for_each(np.ones(1), AFFINE), ix.DTypeError, r"ixview\.functor"),
        (lambda: ix.for_each([1.0], affine(1, 1)), ix.ArgumentError, "list is copied"),
        (lambda: ix.for_each(np.ones(1), affine(1, 1), block_size=33), ix.ArgumentError, "33"),
        (lambda: ix.for_each(np.ones(1), affine(1, 1), block_size=2**32), OverflowError, "block size"),
        (lambda: ix.for_each_n(np.ones(1), 2, affine(1, 1)), ix.RangeError, "2"),
        (lambda: ix.bulk((2, 2), print, first=1), ix.ShapeError, "each axis"),
        (lambda: ix.apply(abs), ix.ArgumentError, "operand"),
        (lambda: ix.apply(max, *range(9)), ix.LimitError, "9"),
    ],
)
def test_a_wrong_argument_is_named(call, kind, message):
    with pytest.raises(kind, match=message):
        call()


def test_arrays_on_another_device_are_refused(gpu):
    host, there = np.ones(2), ix.empty(2, device=gpu)
    for x, table in [(host, there), (there, host)]:
        with pytest.raises(ix.DeviceError):
            ix.for_each(x, ix.functor(SET_FIRST, "f", arrays=[table]))


def test_an_expression_keeps_the_functors_arrays_only_while_it_lives():
    table = np.array([5.0])
    owner, lazy = weakref.ref(table), ix.apply(ix.functor(ADD_ENTRY, "f", arrays=[table]), [1.0])
    del table
    gc.collect()
    assert lazy.tolist() == [6]
    del lazy
    ix.sync()
    assert owner() is None


def test_a_bound_tensor_is_tested_at_each_use(torch_here):
    torch = torch_here
    table, x = torch.ones(2, dtype=torch.float64), torch.zeros(2, dtype=torch.float64)
    f = ix.functor(ADD_ENTRY, "f", arrays=[table])
    uses = [
        lambda: ix.for_each(x, f),
        lambda: ix.for_each_n(x, 1, f),
        lambda: ix.for_each_copy(x, f),
        lambda: ix.bulk(1, f),
        lambda: ix.apply(f, x, out=x),
        lambda: ix.apply(f, x).sum(),
        lambda: ix.reduce(x, f, init=0),
        lambda: ix.sort(x, less=f),
    ]
    for change, message in [
        (lambda: setattr(table, "data", table.clone()), "has moved"),
        (table.requires_grad_, "requires grad"),
    ]:
        change()
        for use in uses:
            with pytest.raises(ix.ArgumentError, match=message):
                use()


def test_versions_rise_only_for_what_may_be_written(torch_here):
    table, x, out = (torch_here.ones(2, dtype=torch_here.float64) for _ in range(3))
    ix.for_each(x, ix.functor(SET_FIRST, "f", arrays=[table]))
    assert (x._version, table._version) == (1, 0)
    fault_of(ix.BoundsError, lambda: ix.bulk(3, ix.functor(COPY, "f", arrays=[table, out])))
    assert out._version == 1


def test_bound_arrays_are_ordered_with_their_streams(torch):
    table = torch.zeros(2, dtype=torch.float64, device="cuda")
    x, out = ix.array([0.0, 0.0]).copy("cuda"), ix.array([0.0, 0.0]).copy("cuda")  # on the default stream
    for value, stall in enumerate(stalls(torch), 1):
        with side_stream(torch):
            stall()
            table.fill_(value)
            ix.for_each(x, ix.functor(SET_FIRST, "f", arrays=[table]))
            table.fill_(-1)
            assert x.tolist() == [value] * 2
        with side_stream(torch):
            stall()
            table.fill_(10 * value)
            ix.bulk(2, ix.functor(COPY, "f", arrays=[table, out]))
            assert out.tolist() == [10 * value] * 2


def test_a_graph_keeps_the_state_that_it_captured(torch):
    x, f, graph = torch.ones(5, dtype=torch.float64, device="cuda"), affine(2, 0), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        ix.for_each(x, f)
    f.set_state(State(100, 0))
    del f
    graph.replay()
    graph.replay()
    assert x.tolist() == [4] * 5
