"""Thin adapters for the camera, button, lights, speaker and display. Each imports its own library."""
