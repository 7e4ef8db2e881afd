"""Scores the shipped pipeline on labelled recordings."""
