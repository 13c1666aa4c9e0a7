"""The benchmarks. `python -m perf --help` lists the commands, and docs/performance.md has the method."""
