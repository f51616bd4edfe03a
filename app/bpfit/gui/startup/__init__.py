"""What the process needs around its window."""
