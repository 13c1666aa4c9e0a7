"""Whole kernels of several statements, as fused blocks and by hand."""
