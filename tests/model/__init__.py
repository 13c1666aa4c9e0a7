"""Compares the C ABI with a NumPy model of it, on every back end.

IXVIEW_LIBRARY     the library to test; the default is build/libixview.so
IXVIEW_TEST_GPU=1  a missing GPU is a failure, not a skip
IXVIEW_TEST_SCALE  multiplies the number of random programs
IXVIEW_TEST_SEED   runs that one random program
"""
