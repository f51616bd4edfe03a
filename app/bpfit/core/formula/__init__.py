"""The formula language of data, activations and losses. Text is parsed, never run as code."""
