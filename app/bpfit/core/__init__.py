"""The maths: no Qt, no files. Start reading at backprop.py."""
