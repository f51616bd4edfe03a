"""The work that runs off the window's thread."""
