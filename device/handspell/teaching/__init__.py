"""Teaches the box one person's letters and signs: from the camera, from files, and from corrected words."""
