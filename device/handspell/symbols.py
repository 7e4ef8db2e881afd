"""The symbols that have no handshape, and are entered from the page or with a personal sign."""

SYMBOLS = {"at": "@", "dot": ".", "dash": "-", "slash": "/"}
"""By name, which is also what is said, and the name of the command that enters it."""
SYMBOL_NAMES = {symbol: name for name, symbol in SYMBOLS.items()}
