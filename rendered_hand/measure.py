"""`python -m rendered_hand.measure` times the renderer and shows it to stock MediaPipe, which must be installed."""

import time
from string import ascii_lowercase

import numpy as np
from mediapipe.python.solutions.hands import Hands

from . import POSES, Performance, draw, joint_pixels


def main() -> None:
    performance = Performance(ascii_lowercase)
    draw(performance.pose(0))
    for name, frames in ("frames", performance.frames()), ("joints", performance.joints()):
        costs = np.diff([time.process_time() for _ in frames]) * 1000
        print(f"{name}: mean {costs.mean():.1f} CPU ms, 95th percentile {np.percentile(costs, 95):.1f}")

    errors = {}
    with Hands(static_image_mode=True, max_num_hands=1) as hands:
        for sign, pose in POSES.items():
            for hand in hands.process(draw(pose)).multi_hand_landmarks or ():
                found = np.array([(point.x * 640, point.y * 480) for point in hand.landmark])
                errors[sign] = np.linalg.norm(found - joint_pixels(pose)[:, :2], axis=1).mean()
    worst = max(errors, key=errors.__getitem__)
    print(f"MediaPipe finds {len(errors)} of {len(POSES)} poses")
    print(f"mean joint error: {np.mean([*errors.values()]):.1f} px, and {errors[worst]:.1f} px in the worst, {worst}")


if __name__ == "__main__":
    main()
