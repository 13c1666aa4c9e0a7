"""CSR offsets along a tensor's last axis, as groups."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ..._errors import RangeError, ShapeError
from .. import _functions
from ._groups import Groups


def extent(indptr: Tensor) -> int:
    return max(int(indptr.shape[-1]) - 1, 0)


def _refusal(indptr: Tensor, steps: Tensor, count: int) -> RangeError:
    *batch, at = (steps < 0).nonzero()[0].tolist()
    offsets = indptr[tuple(batch)].tolist()
    name = f"indptr[{', '.join(map(str, [*batch, min(at, len(offsets) - 1)]))}]"
    if at == len(offsets):
        return RangeError(f"{name} is {offsets[-1]}, but there are only {count} entries")
    if at == 0:
        return RangeError(f"{name} is {offsets[0]}, but must be from 0 to {count}")
    return RangeError(f"offsets must not fall, but {name} is {offsets[at]}, after {offsets[at - 1]}")


def groups(indptr: Tensor, shape: Sequence[int]) -> Groups:
    """For data of that shape. Entries before the first offset, or from the last one on, are in no group."""
    dim, device = indptr.dim() - 1, indptr.device
    batch, count = indptr.shape[:-1], shape[dim]
    if any(size not in (1, full) for size, full in zip(batch, shape, strict=False)):
        raise ShapeError(
            f"indptr has shape {tuple(indptr.shape)}, whose first axes do not broadcast to {tuple(shape[:dim])}"
        )
    # With both ends of the entries around them, good offsets never fall. Clamped, their differences cannot overflow.
    offsets, zeros = indptr.long().clamp(-1, count + 1), torch.zeros((*batch, 1), dtype=torch.int64, device=device)
    steps = offsets.diff(prepend=zeros, append=zeros + count)
    is_capturing = indptr.is_cuda and torch.cuda.is_current_stream_capturing()
    entries = torch.arange(count, device=device).expand(*batch, count).contiguous()
    index = torch.searchsorted(offsets.contiguous(), entries, right=True) - 1
    if is_capturing or torch._C._are_functorch_transforms_active():
        # The host cannot read the offsets here, so a negative step has to be a bad index.
        _functions.gather(zeros.new_zeros(()).expand(count + 2), steps.flatten())
        return Groups(index, shape, dim, extent(indptr), "skip")
    is_bad, has_gaps = torch.stack([(steps < 0).any(), (steps[..., 0] | steps[..., -1]).any()]).tolist()
    if is_bad:
        raise _refusal(indptr, steps, count)
    result = Groups(index, shape, dim, extent(indptr), "skip" if has_gaps else "checked")
    result.prepare()  # which makes sums reproducible
    return result
