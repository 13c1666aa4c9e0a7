"""Ends with live arrays, queued work, and daemon threads in mid-operation. Usage: leave.py cpu|gpu"""

import sys
import threading

import ixview as ix
import numpy as np

DEVICE = "cpu" if sys.argv[1] == "cpu" else "cuda"
LENGTH = 1 << 20  # so large that freeing an array unmaps it
THREADS = 3

index = np.arange(LENGTH)[::-1].copy()
under_way = threading.Semaphore(0)


def work():
    data = ix.array(np.zeros(LENGTH)).copy(DEVICE)
    while True:
        ix.view(data, index)[...] += np.ones(LENGTH)
        assert data.min().item() > 0
        under_way.release()


for _ in range(THREADS):
    threading.Thread(target=work, daemon=True).start()
for _ in range(3 * THREADS):
    assert under_way.acquire(timeout=60)

# On a GPU this takes far longer to run than to queue.
total = ix.array(np.zeros(1)).copy(DEVICE)
target = ix.view(total, ix.arange(LENGTH // 4), mode="clip", ordered=True)
target += 1.0
print("leaving")
