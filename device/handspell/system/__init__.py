"""The helper that does what needs root, and the way to ask it. It trusts nothing that the service sends."""
