"""Data sets, training and quantising. Needs the `train` extra; the service never loads it."""
