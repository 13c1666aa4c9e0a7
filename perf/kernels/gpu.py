"""The kernels on a GPU, against the usual hand-written ones and the best that we could tune."""

import sys
from functools import partial
from typing import Any

import ixview as ix

from ..harness.timing import OURS, Contender, report
from .placed import on_gpu, peers, struct_of
from .problems import Case

BLOCK_SIZES = (64, 128, 256, 512, 1024)
TRIAL_ROUNDS = 3
UNSUITED = -1  # as in kernels.cuh

# For each kernel, the ends of its tuned peers' names, and what to call them.
TUNED = {
    "flux": {
        "transposed": "transposed in the warp",
        "by_cell": "by cell, from sorted faces",
        "by_cell_in_fours": "4 lanes a cell, from sorted faces",
    },
    "particles": {
        "binned": "bins in shared memory",
        "transposed": "transposed in the warp",
        "by_cell": "transposed, into cells first",
    },
    "pairs": {
        "by_particle": "a thread a particle",
        "by_particle_in_fours": "4 lanes a particle",
        "by_particle_in_warps": "a warp a particle",
    },
    "hexahedra": {"by_row": "a thread a row", "coalesced": "coalesced matrices"},
    "gradients": {"fused": "fused sums", "by_entry": "fused sums, transposed matrices"},
}


def compare(torch: Any, case: Case) -> None:
    placed = on_gpu(torch, case)
    own = {name: torch.from_numpy(array).cuda() for name, array in placed.problem.for_gpu().items()}
    own_struct = struct_of(own)

    def fastest(titles: dict[str, str]) -> Contender:
        """Of these peers, each with every block size."""
        trials = {}
        for ending, title in titles.items():
            for threads in BLOCK_SIZES:
                step = partial(peers("kernels")[f"{case.kernel}_{ending}"], placed.struct, own_struct, threads)
                if (status := step()) == UNSUITED:
                    continue
                if status:
                    raise RuntimeError(f"{case.kernel}_{ending} in blocks of {threads} gave the CUDA error {status}")
                trials[f"{title}, blocks of {threads}"] = title, step
        contenders = [placed.checked(name, step, placed.wait) for name, (_, step) in trials.items()]
        best = placed.fastest(contenders, TRIAL_ROUNDS).name
        print(f"{case.title}: chose the {best}", file=sys.stderr)
        return placed.checked(*trials[best], placed.wait)

    ours = placed.checked(OURS, placed.record(), ix.sync)
    plain = fastest({"plain": "plain kernel"})
    tuned = fastest({ending: f"tuned kernel: {title}" for ending, title in TUNED[case.kernel].items()})
    times = placed.time([ours, plain, tuned])
    report(case.title, times, case.gpu_goal, peer=plain.name)
    report(case.title, times, 0, peer=tuned.name)
