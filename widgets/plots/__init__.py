"""Figures described as data, and the pyqtgraph view that draws them."""
