"""Smooth curves through the rows, which a network can learn in their place."""
