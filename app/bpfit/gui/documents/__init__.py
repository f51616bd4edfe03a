"""Getting data and fits in and out of the window."""
