"""Best fit: it chooses the settings, so that the result is an ordinary, repeatable run."""
