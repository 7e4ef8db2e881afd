"""A posed and rendered hand that fingerspells: for tests, the demo clip and the alphabet chart."""

from .performance import Letter, Performance, spell
from .poses import POSES
from .render import draw, joint_pixels

__all__ = ["POSES", "Letter", "Performance", "draw", "joint_pixels", "spell"]
