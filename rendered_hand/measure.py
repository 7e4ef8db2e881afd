"""`python -m rendered_hand.measure` times the renderer and shows it to stock MediaPipe, after scripts/test."""

import time
from string import ascii_lowercase

import numpy as np
from reference import reference_process

from . import POSES, Performance, draw, joint_pixels


def main() -> None:
    performance = Performance(ascii_lowercase)
    draw(performance.pose(0))
    for name, frames in ("frames", performance.frames()), ("joints", performance.joints()):
        costs = np.diff([time.process_time() for _ in frames]) * 1000
        print(f"{name}: mean {costs.mean():.1f} CPU ms, 95th percentile {np.percentile(costs, 95):.1f}")

    errors = {}
    with reference_process() as stock:
        stock.start_hands(static_image_mode=True, max_num_hands=1)
        for sign, pose in POSES.items():
            for found in stock.find_hands(draw(pose)).hands:
                errors[sign] = np.linalg.norm(found - joint_pixels(pose)[:, :2], axis=1).mean()
    worst = max(errors, key=errors.__getitem__)
    print(f"MediaPipe finds {len(errors)} of {len(POSES)} poses")
    print(f"mean joint error: {np.mean([*errors.values()]):.1f} px, and {errors[worst]:.1f} px in the worst, {worst}")


if __name__ == "__main__":
    main()
