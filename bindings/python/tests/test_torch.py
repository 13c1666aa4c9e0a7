"""PyTorch's tensors on both devices: layouts, autograd and exports."""

import weakref
from functools import partial
from itertools import product
from types import SimpleNamespace

import pytest
from checks import fault_of

import ixview as ix
from ixview import _torch

DTYPES = "bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64 complex64 complex128"


@pytest.fixture(params=["as it is", "without the exchange API"])
def torch(request, torch_here, monkeypatch):
    """Versions before 2.10 take another path."""
    ix.array(torch_here.zeros(1))
    with monkeypatch.context() as patch:
        if request.param != "as it is":
            patch.setattr(torch_here.Tensor, "__dlpack_c_exchange_api__", None, raising=False)
        _torch.start()
        yield torch_here
    _torch.start()


def test_a_strided_tensor_is_updated_in_place(torch, device):
    x, idx = torch.zeros(3, 4), torch.tensor([2, 9, 2, 9, 0])[::2]
    v = ix.view(x.T[1::2], idx, axis=1)
    v += torch.tensor(1.0)
    assert v.device == device
    assert x.tolist() == [[0, 1, 0, 1], [0, 0, 0, 0], [0, 2, 0, 2]]
    ix.array(x)[idx] += 1
    assert x[:, 0].tolist() == [1, 0, 2]
    idx[1] = 3
    assert fault_of(ix.BoundsError, v.copy).index == 3


def test_every_type_makes_the_round_trip(torch):
    for name in DTYPES.split():
        x = torch.tensor([[0, 1], [1, 1]]).to(getattr(torch, name)).T
        back = torch.from_dlpack(ix.array(x))
        assert ix.array(x).dtype == name
        assert (back.dtype, back.data_ptr(), back.stride()) == (x.dtype, x.data_ptr(), x.stride())


def test_a_reversed_array_is_not_handed_to_pytorch(torch):
    reverse = ix.array(torch.arange(2))[::-1]
    with pytest.raises(BufferError, match="negative strides"):
        torch.from_dlpack(reverse)
    relay = SimpleNamespace(__dlpack_device__=reverse.__dlpack_device__)
    relay.__dlpack__ = lambda **options: reverse.__dlpack__(**options)
    with pytest.raises(BufferError, match="negative strides"):
        torch.from_dlpack(relay)
    assert torch.from_dlpack(reverse.copy()).tolist() == [1, 0]


@pytest.mark.parametrize("convert", ["asarray", "as_tensor", "tensor", "frombuffer", "from_dlpack"])
def test_each_of_pytorchs_conversions_gives_the_values_or_an_error(torch_here, convert):
    torch, converted = torch_here, []
    for name, step in product(DTYPES.split(), (1, -1)):
        x = torch.tensor([0, 1, 1, 49]).to(getattr(torch, name))
        options = {"dtype": x.dtype} if convert == "frombuffer" else {}
        try:
            result = getattr(torch, convert)(ix.array(x).copy()[::step], **options)
        except (BufferError, RuntimeError, TypeError, ValueError):
            continue
        ix.sync()  # which lets go of what nothing holds
        ix.array(torch.zeros_like(x)).copy()
        assert (result.dtype, result.tolist()) == (x.dtype, x.tolist()[::step])
        converted.append(name)
    assert convert != "from_dlpack" or converted == DTYPES.split()


def test_a_tensor_without_memory_of_its_own_is_refused(torch):
    class Wrapper(torch.Tensor):
        @classmethod
        def __torch_dispatch__(cls, function, types, args=(), kwargs=None):
            raise NotImplementedError

    def refuse(tensor):
        with pytest.raises(ix.ArgumentError, match="storage"):
            ix.array(tensor)
        return tensor

    x = torch.ones(4)
    refuse(torch.Tensor._make_wrapper_subclass(Wrapper, (3,), strides=(1,), storage_offset=1, device=x.device))
    refuse(torch._subclasses.FakeTensorMode().from_tensor(x[1:]))
    refuse(torch.ones(4, device="meta")[1:])
    torch.func.functionalize(lambda x: refuse(x[1:]))(x)
    torch.func.vmap(lambda x: refuse(x[1:]))(x[None])
    torch.func.jvp(lambda x: refuse(x[1:]), (x,), (x,))


@pytest.mark.parametrize("left", [0, 12])
def test_a_tensor_whose_storage_has_shrunk_is_refused(torch, left):
    x = torch.ones(4)
    parts = [x, x[1:], x[1::2]]
    views = [ix.view(part, [0]) for part in parts]
    ix.sync()
    x.untyped_storage().resize_(left)
    for number, view in enumerate(views):  # no tensor is an argument, since a failure would print it
        with pytest.raises(ix.ArgumentError, match=f"needs 16 bytes of storage, but has {left}"):
            ix.array(parts[number])
        for use in (view.copy, view.tolist, view.sum, partial(view.maximum_, 1)):
            with pytest.raises(ix.ArgumentError, match="has moved"):
                use()


def test_a_tensor_with_a_tangent_is_refused(torch):
    x, forward_ad = torch.ones(2), torch.autograd.forward_ad
    with forward_ad.dual_level():
        dual = forward_ad.make_dual(x, x)
        with pytest.raises(ix.ArgumentError, match="has a tangent"):
            ix.view(dual, [0])
        assert ix.view(dual.detach(), [0]).tolist() == [1]


def test_so_is_a_kept_view_whose_tensor_has_gained_one(torch):
    x, forward_ad = torch.ones(2), torch.autograd.forward_ad
    v = ix.view(x, [0])
    with forward_ad.dual_level():
        x.copy_(forward_ad.make_dual(x + 1, x + 2))
        for use in (lambda: v.__imul__(5), v.tolist, v.sum):
            with pytest.raises(ix.ArgumentError, match="has a tangent"):
                use()
    assert v.tolist() == [2]


def test_an_empty_tensor(torch):
    x = torch.ones(2)
    ix.view(x, torch.zeros(0, dtype=torch.int64))[...] += 1
    assert x.tolist() == [1, 1]
    assert torch.from_dlpack(ix.array(torch.ones(0, 2)).copy()).shape == (0, 2)


def test_results_come_back_shared_or_in_out(torch):
    v, out = ix.view(torch.arange(4.0), [3, 1]), torch.zeros(2)
    result = v.copy()
    shared = torch.from_dlpack(result)
    result += 1
    del result
    assert shared.tolist() == [4, 2]
    assert ix.multiply(v, shared, out=out) is out
    assert out.tolist() == [12, 2]


def test_what_cannot_be_used_names_the_cause(torch):
    x = torch.ones(2, dtype=torch.complex64)
    for tensor, message in [
        (x.conj(), "resolve_conj"),
        (x.conj().imag, "resolve_neg"),
        (torch.ones(2).to_sparse(), "sparse"),
        (torch.ones(2, device="meta"), "meta"),
        (torch.empty(2, dtype=torch.float8_e5m2), "8 bits|float8"),
        (torch.ones((1,) * 9), "8 axes"),
    ]:
        with pytest.raises(ix.Error, match=message):
            ix.array(tensor)
    with pytest.raises(TypeError, match="f32"):
        ix.view(x, torch.zeros(1))
    with pytest.raises(IndexError, match="mask of shape"):
        ix.array(x)[torch.ones(99, dtype=torch.bool)]
    with pytest.raises(ValueError, match="coincide"):
        ix.array(x.expand(2, 2))[...] = 0


def test_a_tensor_that_requires_grad_is_refused_only_in_grad_mode(torch):
    weight, plain = torch.nn.Parameter(torch.ones(2)), ix.array(torch.zeros(1))
    with pytest.raises(ValueError, match="requires grad"):
        ix.view(weight, [0])
    with torch.no_grad():
        v, whole = ix.view(weight, [0]), ix.array(weight)
        v += 1
    for use in (lambda: v.maximum_(9), lambda: plain.maximum_(v + 1), v.copy, v.tolist, whole.__dlpack__):
        with pytest.raises(ValueError, match="requires grad"):
            use()
    assert (weight.tolist(), plain.tolist()) == ([2, 1], [0])


def test_grad_that_is_required_later_is_seen(torch):
    x = torch.ones(2)
    v = ix.view(x, [0])
    x.requires_grad_()
    with pytest.raises(ValueError, match="requires grad"):
        v += 1


@pytest.mark.parametrize(
    "write",
    [
        lambda x: ix.view(x, [0]).maximum_(5),
        lambda x: ix.array(x).reshape(2, 1)[[0], [0]].__setitem__(..., 5),
        lambda x: ix.add(x, 1, out=x),
        lambda x: ix.array(x[1:]).__iadd__(1),
    ],
)
def test_autograd_notices_a_write_to_a_saved_tensor(torch, write):
    weight, x = torch.ones(2, requires_grad=True), torch.ones(2)
    loss = (weight * x).sum()
    write(x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_only_the_destinations_version_changes_even_with_a_fault(torch, put):
    x, idx, source = torch.zeros(2), torch.tensor([0, 5]), torch.ones(2)
    fault_of(ix.BoundsError, lambda: ix.view(x, idx).maximum_(source))
    fault_of(ix.BoundsError, lambda: ix.view(put([0.0]), idx).maximum_(source))
    assert (x._version, idx._version, source._version) == (1, 0, 0)


def test_inference_mode(torch):
    with torch.inference_mode():
        x = torch.zeros(2)
        ix.view(x, [1])[...] += 1
    ix.view(x, [1])[...] += 1
    assert x.tolist() == [0, 2]


def test_a_view_of_a_tensor_that_has_moved_is_refused(torch):
    x = torch.zeros(2)
    v = ix.view(x, [0])
    x.data = torch.ones(2)
    with pytest.raises(ValueError, match="has moved"):
        v += 1
    assert x.tolist() == [1, 1]


def test_a_tensor_lives_only_as_long_as_it_is_needed(torch):
    x = torch.ones(2)
    owner = weakref.ref(x)
    v = ix.view(x, [0]) + 1
    del x
    assert v.tolist() == [2]
    del v
    ix.sync()
    assert owner() is None


def test_a_tensors_own_operators_never_lose_a_write(torch):
    x = torch.ones(2)
    v = ix.view(x, [1, 0])
    assert (x + v).tolist() == (x * 2).tolist()
    with pytest.raises(ValueError, match=r"ixview\.array\(tensor\)"):
        x += v
    assert isinstance(x, torch.Tensor)
