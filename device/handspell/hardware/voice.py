"""Moved to handspell.speech.voice."""

from handspell.speech.voice import Voice

__all__ = ["Voice"]
