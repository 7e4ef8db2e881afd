"""Answers `Reference`, on Python 3.11. Only plain values cross the pipes, as the two sides' numpy releases differ."""

import pickle
import sys
import time
from typing import Any

import numpy as np


class Worker:
    hands: Any = None

    def start_hands(self, options: dict[str, Any]) -> None:
        from mediapipe.python.solutions.hands import Hands

        if self.hands:
            self.hands.close()
        self.hands = Hands(**options)

    def find_hands(self, pixels: bytes, shape: tuple[int, ...]) -> tuple[list[Any], float, float]:
        rgb = np.frombuffer(pixels, np.uint8).reshape(shape)
        cpu, wall = time.process_time(), time.perf_counter()
        found = self.hands.process(rgb).multi_hand_landmarks or []
        cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
        return [[(joint.x, joint.y) for joint in hand.landmark] for hand in found], 1000 * cpu, 1000 * wall

    def run_in_tflite_runtime(self, model: str) -> tuple[str, list[str]]:
        from tflite_runtime.interpreter import Interpreter

        interpreter = Interpreter(model)
        interpreter.allocate_tensors()
        interpreter.invoke()
        types = {tensor["index"]: tensor["dtype"].__name__ for tensor in interpreter.get_tensor_details()}
        products = ("FULLY_CONNECTED", "CONV_2D", "DEPTHWISE_CONV_2D")
        weights = {types[op["inputs"][1]] for op in interpreter._get_ops_details() if op["op_name"] in products}
        return interpreter.get_input_details()[0]["dtype"].__name__, sorted(weights)


if __name__ == "__main__":
    worker = Worker()
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        name, *arguments = pickle.load(sys.stdin.buffer)
        pickle.dump(getattr(worker, name)(*arguments), sys.stdout.buffer)
        sys.stdout.buffer.flush()
