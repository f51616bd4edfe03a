"""The same maths as backprop.py, compiled for speed. Importing any of it loads numba."""
