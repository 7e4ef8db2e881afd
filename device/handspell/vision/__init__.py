"""Picture to hand. Knows nothing of hardware, threads or the web."""
