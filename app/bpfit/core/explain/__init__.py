"""What a network does, how one update changes it, and why a run went wrong."""
