"""Vector instructions for the kernels: how the maths runs fast, never what it computes."""
