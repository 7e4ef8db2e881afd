"""Failures that the user can act on. Commands print these as one line and exit with status 1."""


class HandspellError(Exception):
    """The message names the thing that failed and the cause."""


class ModelError(HandspellError):
    """A model file is missing, damaged, or not the one that its manifest describes."""


class NotTextError(HandspellError):
    """Bytes in none of the encodings that text files come in. Whoever read them adds the file's name."""
