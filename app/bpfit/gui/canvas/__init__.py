"""The picture of the data and the fit, on screen and in reports."""
