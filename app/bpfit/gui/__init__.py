"""The window. A control edits the experiment, its worker trains, and the views draw what it reports."""
