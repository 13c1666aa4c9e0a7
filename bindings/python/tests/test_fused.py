"""A fused block means what its statements do in order, each time that it runs."""

import asyncio
import gc
import operator
import threading
import weakref

import numpy as np
import pytest
from checks import assert_same, fault_of, next_line, side_stream, stalls

import ixview as ix

REDUCTIONS = ["sum", "prod", "min", "max", "any", "all"]


def riemann(xp, a, b, normal):
    speed = (a[:, 1:] * normal).sum(axis=-1, keepdims=True)
    return xp.stack([a[:, 0] + b[:, 0], 2 * b[:, 1], a[:, 2] - b[:, 2]], axis=-1) * speed


def test_a_flux_is_one_kernel_and_reads_its_inputs_anew(put):
    rng = np.random.default_rng(0)
    state, normals, faces = rng.integers(-9, 9, (7, 3)), rng.integers(-9, 9, (300, 2)), rng.integers(0, 7, (2, 300))
    u, normal, left, right, r = put(state), put(normals), put(faces[0]), put(faces[1]), put(0 * state)
    with ix.fused() as step:
        flux = riemann(ix, ix.view(u, left), ix.view(u, right), normal)
        first = next_line()
        ix.view(r, left)[...] -= flux
        ix.view(r, right)[...] += flux
    expected = 0 * state
    for _ in range(3):
        flux = riemann(np, state[faces[0]], state[faces[1]], normals)
        np.subtract.at(expected, faces[0], flux)
        np.add.at(expected, faces[1], flux)
        assert_same(r, expected)
        state, faces = state + 1, rng.integers(0, 7, (2, 300))
        u[...], left[...], right[...] = state, faces[0], faces[1]
        step()
    assert step.kernels == 1
    assert f"statement 1: update(subtract) at {first}" in str(step)
    assert repr(step) == "<ixview.Fused, statements=2, kernels=1>"


def test_an_update_of_a_slice_is_one_statement(put):
    r, flux, x = put(np.zeros(3)), put(np.array([1.0, 3.0])), put(np.zeros((2, 2)))
    rows = ix.view(x, put(np.array([1, 1])))
    with ix.fused() as step:
        r[:-1] -= flux
        r[1:] += flux
        rows[:, 0] += flux
    assert repr(step) == "<ixview.Fused, statements=3, kernels=1>"
    assert (r.tolist(), x.tolist()) == ([-1, -2, 3], [[0, 0], [4, 0]])


def test_a_statement_may_gather_many_rows_of_its_own_destination(put):
    rng = np.random.default_rng(0)
    values, weights, indices = rng.integers(-9, 9, (5, 32)), rng.integers(-9, 9, (5, 2)), rng.integers(0, 5, (4, 5))
    x, w = put(values), put(weights)
    a, b, c, d = map(put, indices)
    with ix.fused():
        x[...] = (x[a] + x[b] + x[c] + x[d]) * w.sum(axis=-1, keepdims=True)
    assert_same(x, values[indices].sum(axis=0) * weights.sum(axis=-1, keepdims=True))


def test_a_short_reduction_into_out_may_have_more_tests_than_one_statement(put):
    rng = np.random.default_rng(0)
    values, (left, right) = rng.integers(-9, 9, 7), rng.integers(0, 7, (2, 5, 20))
    x, i, j, y = put(values), put(left), put(right), put(np.zeros(5, np.int64))
    with ix.fused() as step:
        (x[i] * x[j]).sum(axis=1, out=y)
    x += 1
    step()
    assert_same(y, ((values[left] + 1) * (values[right] + 1)).sum(axis=1))


def test_a_sum_of_empty_rows_still_tests_their_index(put):
    x, i, y = put(np.zeros((3, 0))), put(np.array([0, 9])), put(np.ones(2))

    def run():
        with ix.fused():
            x[i].sum(axis=1, out=y)
        ix.sync()

    with pytest.raises(ix.BoundsError, match="index 9 at position 1"):
        run()


def test_a_step_that_does_not_fit_in_a_block_is_left_out_whole():
    x = ix.array(np.zeros(1))
    with ix.fused() as step:
        for _ in range(600):
            x += 1
    with ix.fused():
        step()
        with pytest.raises(ix.LimitError, match="1200 statements, and the limit is 1024"):
            step()
    assert x.tolist() == [1200]


def spelled_out(a, b, i):
    t = a[i]
    t += 2
    a[i] = t


def through_a_name(a, b, i):
    v = ix.view(a, i, ordered=True)
    v *= b[:3]


def mask_on_both_sides(a, b, i):
    m = b > 2
    a[m] += b[m]


def running_total(a, b, i):
    total = 0
    total += a
    total += b
    a[...] = total


def updated_expression(a, b, i):
    e = a * b
    e += 1
    e *= b
    a[...] = e


def swapped_elements(a, b, i):
    a[0], a[1] = a[1], a[0]


def source_of(text):
    return pytest.param(lambda a, b, i: exec(text, {"ix": ix, "a": a, "b": b, "i": i}), id=text)


WRITES = [
    *(source_of(f"a[i] {symbol}= 2") for symbol in ("", "+", "-", "*", "//", "%", "**", "<<", ">>", "&", "|", "^")),
    *map(
        source_of,
        [
            "a += b",
            "a[1:] = a[:-1]",
            "a[...] = a[::-1] + b",
            "a[0] += 1",
            "a[0, ...] += a[1]",
            "a[:2] = [[7, 8]]",
            "a[a > 20] = 0; a += 7",
            "a[i].maximum_(35); a.minimum_(b * 20)",
            "ix.view(a, i, ordered=True)[...] = b[:3]",
            "ix.view(a, [9, 1], mode='skip')[...] += 1",
            "b[::-1].copy(out=a)",
            "ix.negative(a, out=a)",
            "ix.where(a > 20, b, a + 9, out=a)",
            "v = a[i]; ix.add(v, 3, out=v)",
            "ix.stack([a[:2] + 1, b[:2]], out=a.reshape(2, 2))",
            "a -= a.max()",
            "t = a.sum(); t += b[0]; t *= 2; e = t + 1; e -= a[1]; a += e",
            "a += a[a > 15].sum()",
            "ix.sum(a, out=b[0, ...]); a += b",
            "ix.sum(a[:3], out=b)",
            "ix.sum(a, keepdims=True, out=b[1:2])",
            "ix.min(a.reshape(2, 2), axis=0, out=ix.view(b, i[1:]))",
            "ix.sum(a.reshape(2, 2), axis=1, out=b[:2]); a += b",
        ],
    ),
    spelled_out,
    through_a_name,
    mask_on_both_sides,
    running_total,
    updated_expression,
    swapped_elements,
]


@pytest.mark.parametrize("write", WRITES)
def test_every_way_of_writing_is_recorded(put, write):
    start = [10, 20, 30, 40], [1, 2, 3, 4], [3, 3, 0]
    direct, recorded = [put(each) for each in start], [put(each) for each in start]
    with ix.fused() as step:
        write(*recorded)
    for run in range(2):
        write(*direct)
        values = [each.tolist() for each in direct]
        assert [each.tolist() for each in recorded] == values
        assert run or values != list(start)
        step()


def test_a_list_of_zeros_and_ones_is_stored_as_bools(put):
    flags = put([False, True])
    with ix.fused():
        flags[...] = [1, 0]
    assert flags.tolist() == [True, False]


@pytest.mark.parametrize("name", REDUCTIONS)
@pytest.mark.parametrize("keepdims", [False, True])
def test_a_reduction_follows_its_source(put, name, keepdims):
    rng = np.random.default_rng(1)
    values = rng.integers(0, 3, (5, 11, 3), dtype=np.int8)
    x, axes = put(values), [None, 0, -1, (1, 2), (0, 2), ()]
    with ix.fused() as step:
        results = [getattr(x, name)(axis, keepdims=keepdims) for axis in axes]
        results[2] = results[2].copy(out=ix.empty(results[2].shape, results[2].dtype, device=x.device))
    for _ in range(2):
        for result, axis in zip(results, axes, strict=True):
            assert_same(result, getattr(values, name)(axis, keepdims=keepdims))
        x[...] = values = rng.integers(1, 3, values.shape, dtype=np.int8)
        step()


@pytest.mark.parametrize("name", REDUCTIONS)
@pytest.mark.parametrize("keepdims", [False, True])
def test_a_short_reduction_is_lazy_on_request(put, name, keepdims):
    values = np.arange(-6, 18, dtype=np.int32).reshape(4, 2, 3)
    x = put(values)
    for axis in (-1, 0, (1, 2), None):
        result = getattr(ix, name)(x, axis, keepdims=keepdims, lazy=True)
        assert "memory" not in repr(result)
        assert_same(result, getattr(values, name)(axis, keepdims=keepdims))
    live = ix.lazy(result)
    x[...] = 1
    assert_same(live, getattr(np.ones_like(values), name)(keepdims=keepdims))
    with pytest.raises(ix.StaleError):
        result.tolist()


def test_a_long_reduction_cannot_be_lazy():
    with pytest.raises(ix.LimitError, match=r"33 elements .* the limit is 32"):
        ix.sum(np.zeros((2, 33)), axis=-1, lazy=True)


@pytest.mark.parametrize("axis", range(-3, 3))
def test_stack_is_numpys_with_broadcasting(put, axis):
    a, b = np.arange(6, dtype=np.float32).reshape(2, 3), np.array([7, 8, 9], np.int8)
    expected = np.stack(np.broadcast_arrays(a, b, np.float32(0.5)), axis)
    assert_same(ix.stack((put(a), put(b), 0.5), axis), expected)


def test_stack_is_lazy_and_checks_its_parts(put):
    a = put([1, 2])
    pairs = ix.stack(each for each in (a, -a))
    assert (pairs.tolist(), pairs[put([1])].tolist()) == ([[1, -1], [2, -2]], [[2, -2]])
    a += 1
    with pytest.raises(ix.StaleError):
        pairs.tolist()
    for parts, axis in ([], 0), ([a] * 33, 0), ([a, a], 2), ([a, a], -3), ([a, [1, 2, 3]], 0):
        with pytest.raises((ix.ShapeError, ix.LimitError, ix.ArgumentError)):
            ix.stack(parts, axis)


def test_conjugate_gradients_keep_their_scalars_on_the_device(put):
    matrix, b = np.array([[4.0, 1, 0], [1, 3, 1], [0, 1, 5]]), np.array([1.0, 2, 3])
    a, x, r, p, q, rho = put(matrix), put(0 * b), put(b), put(b), put(0 * b), put(b @ b)
    with ix.fused() as step:
        q[...] = (a * p).sum(axis=-1)
        alpha = rho / (p * q).sum()
        x += alpha * p
        r -= alpha * q
        latest = (r * r).sum()
        p[...] = r + latest / rho * p
        rho[...] = latest
    step()
    step()
    np.testing.assert_allclose(x.to_numpy(), np.linalg.solve(matrix, b))
    assert float(latest) < 1e-20


def test_numbers_are_fixed_and_arrays_are_read_anew(put):
    x, a, host, listed, number = put([0, 0]), put([1, 1]), np.array([100, 100]), [1000, 1000], 10_000
    before = a[0]
    with ix.fused() as step:
        x[...] = before + 10 * a[0] + host + listed + number
    a[...], host[...], listed[0], number = 2, 200, 2000, 20_000
    step()
    assert x.tolist() == [11_221, 11_221]


def test_a_skipped_element_is_zero_in_a_copy_at_every_run(put):
    a, index = put([5]), put([0])
    with ix.fused() as step:
        element = ix.view(a, index, mode="skip")[0]
    assert element.item() == 5
    index[...] = 9
    step()
    assert element.item() == 0


@pytest.mark.parametrize("where", ["block", "view"])
def test_ordered_updates_are_those_of_a_loop(put, where):
    rng = np.random.default_rng(2)
    values, faces = rng.normal(size=500) * 10.0 ** rng.integers(-8, 8, 500), rng.integers(0, 3, (2, 500))
    r, v, left, right, expected = put(np.zeros(3)), put(values), put(faces[0]), put(faces[1]), np.zeros(3)
    with ix.fused(ordered=where == "block"):
        ix.view(r, left, ordered=where == "view")[...] -= v
        ix.view(r, right, ordered=where == "view")[...] += v
    for value, i, j in zip(values, *faces, strict=True):
        expected[i] -= value
        expected[j] += value
    assert_same(r, expected)


def test_a_fault_names_its_statement_and_skips_its_iteration(put):
    r, later, left, right = put([0, 0, 0]), put([0]), put([0, 1]), put([2, 2])
    with ix.fused() as step:
        r[left] -= 1
        label = next_line()
        r[right] += 1
        later += 1
    right[1] = 7
    fault = fault_of(ix.BoundsError, step)
    assert (fault.statement, fault.label, fault.index, fault.position) == (2, label, 7, 1)
    assert label in str(fault)
    assert (r.tolist(), later.tolist()) == ([-2, -1, 3], [1])
    right[1] = 0
    step()
    assert r.tolist() == [-2, -2, 4]
    assert fault_of(ix.BoundsError, lambda: operator.iadd(ix.view(r, [7]), 1)).statement is None


def test_a_block_whose_first_run_faults_can_run_again(put):
    r, index, step = put([0, 0]), put([5]), ix.fused()

    def record():
        with step:
            r[index] += 1

    assert fault_of(ix.BoundsError, record).statement == 1
    index[...] = 1
    step()
    assert r.tolist() == [0, 1]


def test_a_result_is_stale_from_the_statement_that_overwrites_its_input(put):
    a, rows, out = put([1, 2]), put([[1, 2], [3, 4]]), put([0, 0])
    live_rows = ix.view(rows, put([1, 0]))
    with ix.fused():
        doubled, live = a * 2, ix.lazy(a * 2)
        total, live_total, updated = live_rows.sum(axis=-1), live_rows.sum(axis=-1, lazy=True), live_rows[:, 0] * 1
        updated += 1
        label = next_line()
        a += 1
        rows += 1
        with pytest.raises(ix.StaleError, match=label):
            out[...] = doubled
        for stale in total, updated:  # outside a block these would have kept their values
            with pytest.raises(ix.StaleError):
                out[...] = stale
        with pytest.raises(ix.StaleError):
            doubled.sum()
        out[...] = live + 100 * live_total
    assert out.tolist() == [904, 506]


def test_a_result_from_after_the_last_write_outlives_its_block(put):
    a, b = put([1, 2]), put([0, 0])
    with ix.fused() as step:
        with ix.fused():
            a += 1
            doubled = a * 2
        b += doubled
        mean = a.sum() / 2
    assert (doubled.tolist(), b.tolist(), mean.item()) == ([4, 6], [4, 6], 2.5)
    step()
    with pytest.raises(ix.StaleError):
        doubled.tolist()


@pytest.mark.parametrize("other_steps", [0, 70])
def test_each_run_overwrites_its_destinations_and_nothing_else(put, other_steps):
    a, elsewhere, others = put([[1, 2], [3, 4]]), put([0]), []
    for _ in range(other_steps):
        with ix.fused() as other:
            elsewhere += 1
        others.append(other)
    with ix.fused() as step:
        label = next_line()
        a[:, 0] += 1
        total = a.sum()
    written, untouched, half = a[:, 0] * 2, a[:, 1] * 2, total / 2
    assert (written.tolist(), half.item()) == ([4, 8], 6)
    step()
    for other in others:
        other()
    with pytest.raises(ix.StaleError, match=label):
        written.tolist()
    with pytest.raises(ix.StaleError):
        half.item()
    assert (untouched.tolist(), (a[:, 0] * 2).tolist()) == ([4, 8], [6, 10])


UNRECORDED = {
    "float(a[0])": "reading a value",
    "a.tolist()": "reading a value",
    "bool((a > 0).any())": "reading a value",
    "a.copy()": r"copy\(out=",
    "ix.sort(a)": r"sort\(\)",
    "ix.prepare([0], 2)": r"prepare\(\)",
    "ix.filter(a, a > 0)": r"filter\(\)",
    "ix.compact(a, a > 0, out=a)": r"compact\(\)",
    "a[a > 0] = [1.0, 2.0]": "mask's positions",
    "ix.for_each(a, ix.functor('void f(double *x) {}', 'f'))": r"for_each\(\)",
    "ix.reduce(a, ix.functor('double f(double x, double y) { return x; }', 'f'), init=0.0)": "with a functor",
    "v = ix.view(a, [0]); ix.negative(v, out=v)": "for repeats",
    "total += 1": "updating an earlier scalar",
    "earlier += 1": "writing to a lazy expression",
    "e = a * 2; e[0] = 1": "writing to a lazy expression",
    "e = a * 2; e += [[1], [2]]": "writing to a lazy expression",
    "a[1:].__dlpack__()": "sharing memory that the block writes",
    "a.__array_interface__ if a.device == 'cpu' else a.__cuda_array_interface__": "sharing memory",
}


@pytest.mark.parametrize(("text", "message"), UNRECORDED.items())
def test_what_cannot_be_recorded_is_refused_and_nothing_runs(put, text, message):
    a, step = put([1.0, 2.0]), ix.fused()
    doubled, names = a * 2, {"ix": ix, "a": a, "earlier": put([1.0]) * 2, "total": a.sum()}
    with pytest.raises(ix.ArgumentError, match=f"^(?=.*inside a fused block).*{message}"), step:  # noqa: PT012
        a += 1
        exec(text, names)
    assert (a.tolist(), doubled.tolist()) == ([1, 2], [2, 4])
    with pytest.raises(ix.ArgumentError, match="cannot run a fused block that raised ArgumentError"):
        step()


def test_a_block_that_raises_leaves_stale_what_was_stale(put):
    a = put([1])
    stale = a * 2
    a += 1
    with pytest.raises(KeyError), ix.fused():  # noqa: PT012
        a += 1
        raise KeyError
    with pytest.raises(ix.StaleError):
        stale.tolist()


def test_a_refused_statement_is_left_out(put, device):
    a, unwritten = put([1, 2]), ix.array(np.arange(2))
    with ix.fused() as step:
        scratch = ix.empty(2, "int64", device=device)
        scratch[...] = a + np.from_dlpack(unwritten)
        with pytest.raises(ix.DTypeError):
            a += 0.5
        with pytest.raises(ix.ShapeError):
            a += [1, 2, 3]
        a += scratch
    step()
    assert a.tolist() == [4, 11]


def test_a_block_is_on_one_device(gpu):
    x, host = ix.array(np.zeros(2)).copy(gpu), ix.array(np.ones(2))
    with ix.fused():
        x += 1
        with pytest.raises(ix.DeviceError):
            host += 1
        x += host.sum() + host[0]
    assert (x.tolist(), host.tolist()) == ([4, 4], [1, 1])


def test_blocks_and_steps_join_the_block_that_they_are_in(put):
    a, b = put([1, 1]), put([0, 0])
    with ix.fused() as double:
        a *= 2
    with ix.fused() as outer:
        before = a + 1
        double()
        with pytest.raises(ix.StaleError):
            b += before
        with ix.fused() as inner:
            b += a
        with pytest.raises(KeyError), ix.fused():  # noqa: PT012
            b += 1000
            raise KeyError
        double()
    assert (a.tolist(), b.tolist(), outer.kernels) == ([8, 8], [4, 4], 1)
    inner()
    outer()
    assert (a.tolist(), b.tolist()) == ([32, 32], [28, 28])


def test_a_block_is_recorded_once_and_used_afterwards():
    step = ix.fused()
    with pytest.raises(ix.ArgumentError, match="has not begun"):
        step()
    with step:
        for use in step, lambda: step.kernels, step.__enter__:
            with pytest.raises(ix.ArgumentError, match="has not ended"):
                use()
        assert str(step) == "<ixview.Fused that has not ended>"
    step()
    assert (step.kernels, str(step)) == (0, "0 statements in 0 kernels on the CPU")
    with pytest.raises(ix.ArgumentError, match="is complete"), step:
        pass


def in_thread(work):
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()


def test_another_thread_is_not_recorded_and_can_run_the_step(put):
    mine, theirs, seen = put([0]), put([0]), []
    with ix.fused() as step:
        mine += 1
        in_thread(lambda: seen.append(operator.iadd(theirs, 1).tolist()))
    in_thread(step)
    assert (seen, mine.tolist(), theirs.tolist()) == ([[1]], [2], [1])


def test_another_task_is_not_recorded():
    mine, theirs = ix.array(np.zeros(1)), ix.array(np.zeros(1))

    async def record():
        with ix.fused() as step:
            await asyncio.sleep(0)
            mine[...] += 1
        step()

    async def write():
        theirs[...] += 1

    async def both():
        await asyncio.gather(record(), write())

    asyncio.run(both())
    assert (mine.tolist(), theirs.tolist()) == ([2], [1])


def test_a_step_keeps_its_arrays_and_then_lets_them_go():
    x, source = np.zeros(2), np.ones(2)
    owner = weakref.ref(source)
    with ix.fused() as step:
        ix.array(x)[...] += source
    del source
    gc.collect()
    step()
    assert (x.tolist(), owner() is not None) == ([2, 2], True)
    del step
    ix.sync()
    assert owner() is None


def test_a_functor_is_a_part_of_a_statement(put):
    x, y = put([1.0, 2.0]), put([0.0, 0.0])
    reverse = ix.functor("double f(int64_t i, ixv_f64_1d x) { return ixv_get(x, 1 - i); }", "f", arrays=[x])
    with ix.fused() as step:
        x *= 3
        y += ix.apply(reverse, ix.arange(2), dtype=float)
    step()
    assert y.tolist() == [24, 12]


def test_a_python_callable_is_called_at_each_run():
    x = np.array([4.0, 2.0])
    with ix.fused() as step:
        ix.apply(lambda value: 1 / (value - 1), x, out=x)
    gc.collect()
    assert x.tolist() == [1 / 3, 1]
    with pytest.raises(ZeroDivisionError):
        step()


def test_each_run_follows_pytorchs_rules(torch_here):
    torch = torch_here
    x, source, total = torch.zeros(2), torch.ones(2), torch.zeros(())
    with ix.fused() as step:
        ix.array(x)[...] += source
        ix.sum(x, out=total)
    versions = [x._version, total._version, source._version]
    step()
    assert [x._version - 1, total._version - 1, source._version] == versions
    source.requires_grad_()
    with pytest.raises(ix.ArgumentError, match="requires grad"):
        step()
    with torch.no_grad():
        step()
        x.data = x.clone()
        with pytest.raises(ix.ArgumentError, match="has moved"):
            step()
    assert (x.tolist(), total.item()) == ([3, 3], 6)


def test_a_differentiable_operation_is_refused(torch_here):
    from ixview.torch import gather

    with pytest.raises(ix.ArgumentError, match=r"ixview\.torch is not possible inside"), ix.fused():
        gather(torch_here.ones(2), torch_here.tensor([1]))


@pytest.mark.parametrize("with_our_memory", [False, True])
def test_a_step_runs_on_the_current_stream(torch, with_our_memory):
    x, source = torch.zeros(2, device="cuda"), torch.zeros(2, device="cuda")
    offset = ix.array(np.ones(2, "f4")).copy("cuda") if with_our_memory else 1
    with ix.fused() as step:
        ix.array(x)[...] = ix.array(source) + offset
    with side_stream(torch):
        for value, stall in enumerate(stalls(torch), 5):
            stall()
            source.fill_(value)
            step()
            assert x.tolist() == [value + 1] * 2


def test_pytorch_captures_a_step(torch):
    r, left, right = torch.zeros(3, device="cuda"), *torch.tensor([[0, 1], [2, 2]], device="cuda")
    with ix.fused() as step:
        ix.view(r, left)[...] -= 1
        ix.view(r, right)[...] += 1
        largest = ix.max(r)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    assert r.tolist() == [-1, -1, 2]
    graph.replay()
    graph.replay()
    assert (r.tolist(), largest.item()) == ([-3, -3, 6], 6)
    right[1] = 3
    assert fault_of(ix.BoundsError, graph.replay).statement == 2
    assert r.tolist() == [-4, -3, 7]


def test_cupy_captures_a_step(cupy):
    x, stream = cupy.zeros(2), cupy.cuda.Stream(non_blocking=True)
    with ix.fused() as step:
        ix.view(x, cupy.asarray([1, 1]))[...] += 1
        ix.array(x)[...] *= 2
    cupy.cuda.Device().synchronize()
    with stream:
        stream.begin_capture()
        step()
        graph = stream.end_capture()
        graph.launch()
        graph.launch()
        assert x.get().tolist() == [0, 28]


def test_updates_whose_order_matters_keep_that_of_the_statements():
    r, i, j = ix.array(np.array([7.0, 7.0])), np.array([0, 1]), np.array([1, 0])
    with ix.fused() as step:
        r[i] //= 2.0
        r[j] //= 0.25
    assert (r.tolist(), step.kernels) == ([12.0, 12.0], 2)


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_mesh_gives_the_same_bits_on_any_number_of_threads(shuffled):
    rng, count = np.random.default_rng(0), 200_000
    left = rng.permutation(count) if shuffled else np.arange(count)
    right, u = np.minimum(left + 300, count - 1), rng.random(count)
    results, threads = [], ix.threads()
    try:
        for wanted in (1, 2, 5):
            ix.set_threads(wanted)
            r, total = np.zeros(count), ix.array(np.zeros(()))
            with ix.explain() as plans, ix.fused():
                flux = ix.view(u, left) * ix.view(u, right)
                ix.view(r, left)[...] -= flux
                ix.view(r, right)[...] += flux
                ix.sum(flux, out=total)
            assert ("lie apart" in str(plans)) == (wanted > 1 and not shuffled)
            results.append((r.tobytes(), total.item()))
    finally:
        ix.set_threads(threads)
    flux = u[left] * u[right]
    np.testing.assert_allclose(r, np.bincount(right, flux, count) - np.bincount(left, flux, count), atol=1e-11)
    assert results[0][1] == pytest.approx(flux.sum())
    assert results[0] == results[1] == results[2]


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize(
    ("width", "extent", "count"), [(1, 16 << 20, 10**5), (3, 16 << 20, 10**5), (40, 400_000, 810_000)]
)
def test_a_gpu_follows_a_prepared_index_into_a_large_target(width, extent, count):
    rng = np.random.default_rng(0)
    index, other = rng.integers(0, extent, count) // 1000 * 1000, rng.integers(0, 50, count)
    other[[70_000, 20_000]] = 50
    table = rng.integers(1, 9, (50, width)).astype("float64")
    sums, counts = (ix.array(0.0).broadcast_to(shape).copy("cuda") for shape in ((extent, width), (extent,)))
    prepared = ix.prepare(ix.array(index).copy("cuda"), extent)
    rows = ix.view(ix.array(table).copy("cuda"), ix.array(other).copy("cuda"))
    step = ix.fused()

    def record():
        with step:
            ix.view(sums, prepared)[...] += rows
            ix.view(counts, prepared)[...] += 1.0
        ix.sync()

    with pytest.raises(ix.BoundsError, match=r"position 20000 .*2 iterations skipped"):
        record()
    assert "follow a prepared index" in str(step)
    good = other < 50
    expected = np.zeros((extent, width))
    np.add.at(expected, index[good], table[other[good]])
    np.testing.assert_array_equal(sums.to_numpy(), expected)
    np.testing.assert_array_equal(counts.to_numpy(), np.bincount(index[good], minlength=extent))
