"""What the user has chosen and what is shown: the experiment, undo, pins and playback. No Qt."""
