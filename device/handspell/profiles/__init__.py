"""Profiles: one person's own forms of the letters, and their own signs, kept as landmarks."""
