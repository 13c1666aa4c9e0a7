"""What is live, and what is refused once its inputs have been overwritten."""

import gc
import operator
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from checks import assert_same, fault_of, next_line

import ixview as ix
from ixview import _regions, _watches

DOUBLE = "void f(double *x) { *x *= 2; }"
READ = "double f(int64_t i, ixv_f64_1d x) { return ixv_get(x, i); }"
FILL = "void f(int64_t i, ixv_f64_1d x) { ixv_set(x, i, 7.0); }"


def test_a_stale_mask_is_refused_before_anything_is_written(put):
    a = put([3, -1, 8])
    m = a > 0
    label = next_line()
    a[m] = -5
    with pytest.raises(ix.StaleError, match=r"copy\(\).*ix\.lazy") as caught:
        a[~m] = 0
    assert label in str(caught.value)
    assert a.tolist() == [-5, -1, -5]


@pytest.mark.parametrize(("keep", "expected"), [(ix.Array.copy, [-5, 0, -5]), (ix.lazy, [0, 0, 0])])
def test_the_message_names_two_ways_out(put, keep, expected):
    a = put([3, -1, 8])
    m = keep(a > 0)
    a[m] = -5
    a[~m] = 0
    assert a.tolist() == expected


LAZY_RESULTS = {
    "gather": lambda a: a[[2, 0]],
    "paired": lambda a: a.reshape(3, 1)[[2, 0], 0],
    "masked": lambda a: a[[True, False, True]],
    "true": lambda a: a[True],
    "operator": lambda a: 1 - a,
    "unary": operator.neg,
    "function": ix.sqrt,
    "where": lambda a: ix.where([True, False, True], 0, a),
    "astype": lambda a: a.astype("float32"),
    "apply": lambda a: ix.apply(abs, a),
    "a functor's array": lambda a: ix.apply(ix.functor(READ, "f", arrays=[a]), ix.arange(3), dtype=float),
    "of slices": lambda a: a[1:] - a[:-1],
    "of a view": lambda a: a.real.broadcast_to((2, 3)).T.reshape(-1) + 1,
    "sliced": lambda a: (a + 1)[1:],
    "index": lambda a: ix.arange(9)[a.astype(int)],
    "mask": lambda a: ix.arange(3)[a > 1],
    "of a masked view": lambda a: a[[True, False, True]] + 1,
    "beside a live one": lambda a: ix.lazy(a) + a,
}


@pytest.mark.parametrize("make", LAZY_RESULTS.values(), ids=LAZY_RESULTS)
def test_what_numpy_would_copy_goes_stale(make):
    a, other = ix.array(np.array([1.0, 2.0, 3.0])), ix.empty(3)
    result = make(a)
    before = result.tolist()
    other[...] = 0
    assert result.tolist() == before
    a += 1
    with pytest.raises(ix.StaleError):
        result.tolist()


LIVE = {
    "slice": lambda a: a[::-1],
    "element": lambda a: a[1, ...],
    "real": lambda a: a.real,
    "reshape": lambda a: a.broadcast_to((2, 3)).reshape(-1),
    "view": lambda a: ix.view(a, [2, 0]),
    "paired": lambda a: ix.view(a[None] + 1, ([0], a.astype(int)), axis=(0, 1), mode="clip"),
    "masked": lambda a: ix.view(a, a > 2),
    "index": lambda a: ix.view(ix.arange(9), a.astype(int)),
    "of a view": lambda a: ix.view(a, [2, 0])[::-1] * 2,
    "brackets of a view": lambda a: ix.view(a, [2, 0])[[1, 1]],
    "lazy": lambda a: ix.lazy(a * a),
    "lazy element": lambda a: ix.lazy(a[0, ...] + 1),
    "lazy masked": lambda a: ix.lazy(a[a > 2]),
    "of lazy": lambda a: ix.lazy(a)[1:] + 1,
}


@pytest.mark.parametrize("make", LIVE.values(), ids=LIVE)
def test_what_is_live_reads_the_new_values(make):
    a = ix.array(np.array([1.0, 2.0, 3.0]))
    result = make(a)
    before = result.tolist()
    a += 1
    assert result.tolist() == make(ix.array(np.array([2.0, 3.0, 4.0]))).tolist() != before


WRITES = {
    "assign": lambda x: ix.array(x).__setitem__(1, 0),
    "update": lambda x: ix.view(x, [0]).maximum_(9),
    "masked": lambda x: ix.view(x, [True, False, False]).__iadd__(1),
    "alias": lambda x: ix.array(x.view(np.uint8)[-1:]).__ior__(1),
    "element": lambda x: ix.array(x)[0, ...].maximum_(9),
    "out": lambda x: ix.add(1.0, 2.0, out=x),
    "copy": lambda x: ix.arange(3).copy(out=x),
    "reduction": lambda x: ix.sum([1.0], out=x[:1]),
    "sort": lambda x: ix.sort(x, out=x),
    "sort_by_key": lambda x: ix.sort_by_key([3, 2, 1], x, out=(np.zeros(3, int), x)),
    "compact": lambda x: ix.compact(x, [False, True, True], out=x),
    "positions": lambda x: ix.compact_positions([True], out=x),
    "for_each": lambda x: ix.for_each(x, ix.functor(DOUBLE, "f")),
    "callable": lambda x: ix.for_each_n(x, 1, operator.neg),
    "source callable": lambda x: ix.apply(operator.neg, x, out=x),
    "bulk": lambda x: ix.bulk(3, ix.functor(FILL, "f", arrays=[x])),
    "ixv_add": lambda x: ix.bulk(3, ix.functor(FILL.replace("ixv_set", "ixv_add"), "f", arrays=[x])),
    "faulting": lambda x: fault_of(ix.BoundsError, lambda: ix.view(x, [0, 9]).__iadd__(1)),
}


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_every_kind_of_write_counts(write):
    x = np.array([3.0, 2.0, 1.0])
    result = ix.array(x) + 1
    write(x)
    with pytest.raises(ix.StaleError):
        result.copy()


READS = {
    "numpy": lambda t, out: np.asarray(t),
    "dlpack": lambda t, out: t.__dlpack__(copy=True),
    "element": lambda t, out: t[0],
    "assign": lambda t, out: out.__setitem__(..., t),
    "update": lambda t, out: out.__iadd__(t * 2),
    "own update": lambda t, out: t.__iadd__(1),
    "out": lambda t, out: ix.add(t, 1, out=out),
    "index": lambda t, out: out.__setitem__(t, 1),
    "mask": lambda t, out: out.__setitem__(t > 0, 1),
    "masked source": lambda t, out: out.__setitem__([True, True], t[[True, True]]),
    "sum": lambda t, out: t.sum(),
    "sort": lambda t, out: ix.sort(t, out=out),
    "view": lambda t, out: ix.view(out, t),
    "masked view": lambda t, out: ix.view(out, t > 0),
    "take": lambda t, out: ix.take(t, [0]),
    "prepare": lambda t, out: ix.prepare(t, 2),
    "filter": lambda t, out: ix.filter(out, t > 0),
    "positions": lambda t, out: ix.positions((t > 0).reshape(1, 2)),
    "compact": lambda t, out: ix.compact(t, [True, True], out=out),
    "for_each": lambda t, out: ix.for_each(out[t], lambda x: 1),
    "for_each_copy": lambda t, out: ix.for_each_copy(t, print),
}


@pytest.mark.parametrize("read", READS.values(), ids=READS)
def test_every_kind_of_read_is_refused(read):
    a, out = ix.array(np.array([0, 1])), np.zeros(2, int)
    stale = a * 1
    a[...] = 1
    with pytest.raises(ix.StaleError):
        read(stale, ix.array(out))
    assert not out.any()


def test_a_refused_statement_makes_nothing_stale():
    a = ix.array(np.array([1, 2]))
    t = a + 1
    with pytest.raises(ix.DTypeError):
        a += 0.5
    assert t.tolist() == [2, 3]


@pytest.mark.parametrize(
    ("read", "written"),
    [
        (np.s_[:2], np.s_[2:]),
        (np.s_[:, 0], np.s_[:, 1]),
        (np.s_[:, :3], np.s_[::-1, 3:]),
        (np.s_[::2, ::2], np.s_[1::2, 1::2]),
        (np.s_[[0, 3], 1], np.s_[[0, 3], 2]),
        (np.s_[[True, False, True, True], 1], np.s_[:, 2]),
        (np.s_[::2], np.s_[1, 1]),
        (np.s_[:], np.s_[:0]),
        (np.s_[:], np.s_[[]]),
    ],
)
def test_a_write_to_another_part_of_the_array_does_not_count(read, written):
    data = np.arange(24).reshape(4, 6)
    expected, result = data[read] + 1, ix.array(data)[read] + 1
    ix.array(data)[written] = -1
    assert_same(result, expected)


def test_no_overlap_is_missed():
    rng, data = np.random.default_rng(0), np.zeros((6, 8, 4), np.int16)

    def random_part():
        whole = data.view(rng.choice(["i1", "i2", "i4"]))
        return whole[tuple(slice(rng.integers(size), None, rng.choice([1, 2, 3, -1, -2])) for size in whole.shape)]

    apart = 0
    for _ in range(1000):
        a, b = random_part(), random_part()
        if not _regions.may_overlap(ix.array(a)._node.region(), ix.array(b)._node.region()):
            assert not np.shares_memory(a, b)
            apart += 1
    assert apart > 300


def test_statements_that_read_what_they_write(put):
    actual = put([3, -1, 8, 0]), put([1, 2, 3, 4]), put([2, 0])
    expected = [each.to_numpy() for each in actual]
    for a, b, i in (actual, expected):
        for _ in range(2):
            a[i] += b[i]
            a[i] = a[i] + a[i[::-1]]
            m = a > 0
            a[m] -= 9
            m = a < b
            a[m] = b[m]
            a[a > 2] *= a[a > 2]
            a[...] = a % 4
            i[i // 2] ^= 2
    for ours, theirs in zip(actual, expected, strict=True):
        assert_same(ours, theirs)


@pytest.mark.parametrize("key", [[0, 2], [True, False, True]])
def test_writes_through_kept_brackets_go_to_the_array(put, key):
    a = put([1, 2, 3])
    t = a[key]
    t += 1
    t += 1
    a[list(key)] = t
    assert a.tolist() == [3, 2, 5]
    with pytest.raises(ix.StaleError):
        t.tolist()


def test_kept_brackets_need_their_index_unchanged():
    a = ix.array(np.array([1, 0, 2]))
    for t in (a[a], a[a > 0]):
        a[...] = [1, 0, 2]
        with pytest.raises(ix.StaleError):
            t += 1
    assert a.tolist() == [1, 0, 2]


@pytest.mark.parametrize("key", [[0, 2], [True, False, True]])
@pytest.mark.parametrize("steps", ["c", "uc", "cu"])
def test_restoring_saved_values_is_not_taken_for_the_end_of_an_update(key, steps):
    a = ix.array(np.array([1, 2, 3]))
    saved = a[key]
    for step in steps:
        if step == "c":
            a[key] = 0
        else:
            saved += 1
    with pytest.raises(ix.StaleError):
        a[key] = saved


def test_an_update_whose_operand_writes_elsewhere():
    a, scratch = ix.array(np.array([1, 2])), ix.empty(2, int)
    a[[0, 0]] += ix.add(a, 1, out=scratch)
    assert a.tolist() == [6, 2]


@pytest.mark.parametrize("key", [[0, 1], [True, True, False]])
def test_an_update_whose_operand_writes_to_the_same_array(put, key):
    a = put([0, 0, 0])

    def operand():
        a[2] = 5
        return 1

    for _ in range(12):
        a[key] += operand()
    assert a.tolist() == [12, 12, 5]


@pytest.mark.parametrize(("key", "later"), [([0, 1], [2, 3]), ([True, False] * 2, [False, True] * 2)])
def test_a_changed_list_is_another_key(key, later):
    a, key = ix.array(np.array([1, 2, 3, 4])), list(key)
    t = a[key]
    t += 10
    key[:] = later
    with pytest.raises(ix.StaleError):
        a[key] = t


def test_threads_see_each_others_writes_and_update_side_by_side():
    a = ix.array(np.zeros(4, int))
    before = a + 1

    def count(k):
        index = ix.array(np.array([k]))
        for _ in range(300):
            a[index] += 1

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, range(4)))
    assert a.tolist() == [300] * 4
    with pytest.raises(ix.StaleError):
        before.tolist()


def test_the_log_of_writes_stays_short_and_forgets_none():
    gc.collect()
    data, others = np.zeros(1000), _watches.count_watches()
    a = ix.array(data)
    untouched, overwritten = a[:1] + 1, a[1:2] + 1
    for k in range(1, len(data)):
        a[k : k + 1] = a[k : k + 1] + 1
        assert len(_watches._latest) < others + 100
    assert untouched.tolist() == [1]
    with pytest.raises(ix.StaleError):
        overwritten.tolist()
    assert _watches.count_watches() <= others + 2


def test_tracking_keeps_no_memory_alive():
    kept, x = ix.array(np.zeros(2)) + 1, np.zeros(4)
    owner, a = weakref.ref(x), ix.array(x)
    a[a == 0] += 1
    a[[0, 1]] += a[:2] * 2
    del a, x
    assert (owner(), kept.tolist()) == (None, [1, 1])
