"""Finding rows that are mistakes rather than measurements. Each method gets one output, scaled by its bulk."""
