"""The inspector: the network, one BP step, and comparisons."""
