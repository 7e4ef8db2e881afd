"""Hand to events. Knows nothing of hardware, threads or the web."""
