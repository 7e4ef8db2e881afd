"""What rebuilds the shipped models, and is no part of the installed package."""

from pathlib import Path

CACHE = Path(__file__).parents[2] / ".cache"
