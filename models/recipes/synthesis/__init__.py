"""Synthetic training data: real handshapes acted into words and signs, and the rendered hand."""
