"""The captions page and its server."""
