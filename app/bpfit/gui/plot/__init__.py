"""A pyqtgraph plot that is exact at any magnitude: what the canvas, the charts and the report's figures are made of."""
