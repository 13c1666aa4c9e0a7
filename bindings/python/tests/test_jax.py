"""JAX's arrays, which are immutable, on both devices."""

import numpy as np
import pytest

import ixview as ix


def test_jax_arrays_are_sources_and_indices(jax_here, put, device):
    jnp = jax_here.numpy
    x, v = put([0.0, 0.0]), ix.view(jnp.arange(4.0), jnp.array([3, 1, 2]))
    ix.view(x, jnp.array([0, 1, 1]))[...] += v
    assert v.device == device
    assert x.tolist() == [3, 3]
    assert (jnp.ones(3, jnp.bfloat16) + v).tolist() == [4, 2, 3]


def test_a_jax_array_is_no_destination(jax_here):
    x = jax_here.numpy.zeros(2)
    with pytest.raises(ValueError, match="JAX array is immutable"):
        ix.view(x, [0])[...] += 1
    with pytest.raises(ValueError, match="JAX array is immutable"):
        ix.add(x, 1, out=x)
    assert x.tolist() == [0, 0]


def test_a_traced_array_names_the_cause(jax_here):
    with pytest.raises(TypeError, match="traced"):
        jax_here.jit(ix.array)(1.0)


def test_a_view_outlives_a_deleted_array(jax_here):
    x = jax_here.numpy.arange(1000.0) + 1
    v = ix.view(x, [999])
    x.delete()
    jax_here.numpy.zeros(1000).block_until_ready()
    assert v.item() == 1000


def test_jax_takes_a_result(jax_here):
    result = ix.view(jax_here.numpy.arange(4.0), [3, 1]).copy()
    assert (jax_here.numpy.from_dlpack(result) * 2).tolist() == [6, 2]


def test_pending_work_is_waited_for(jax_here, device):
    size = 300 if device == "cpu" else 4096

    @jax_here.jit
    def slow(a):
        return jax_here.lax.fori_loop(0, 50, lambda _, b: b @ (a / a.sum(0)), a)[0, :2]

    for value in (1.0, 2.0):  # the first round loads the kernels
        result = ix.array(slow(jax_here.numpy.full((size, size), value))).copy()
        np.testing.assert_allclose(result.to_numpy(), value, rtol=1e-2)
