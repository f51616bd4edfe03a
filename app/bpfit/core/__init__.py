"""The maths: no Qt, no files. Start reading at kernels.py."""
