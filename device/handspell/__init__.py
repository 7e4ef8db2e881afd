"""Reads American Sign Language fingerspelling from pictures."""
