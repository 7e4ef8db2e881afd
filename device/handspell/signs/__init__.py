"""Whole-word signs: a user's own, matched against their takes, and built-in ones, known to a small network."""
