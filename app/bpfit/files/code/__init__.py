"""A fit as source code that needs nothing of BPFit."""
