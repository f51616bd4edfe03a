"""The maths of backprop.py again, compiled for speed. The rest of the core imports it only to train."""
