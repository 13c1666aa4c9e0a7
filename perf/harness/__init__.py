"""What times the benchmarks, runs them, and reports their rows."""
