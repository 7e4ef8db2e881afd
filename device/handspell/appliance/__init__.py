"""The running box: settings, modes, the frame loop and its listeners."""
