"""`handspell bench`: times the real service on this machine."""
