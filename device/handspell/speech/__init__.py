"""Text to sound: what to say for spelled letters and for written text, and the voice that says it."""
