"""The colours, small widgets and charts that the views share."""
