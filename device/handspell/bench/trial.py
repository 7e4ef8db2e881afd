"""Runs the real service for a while, with a stopwatch on each stage."""

import contextlib
import math
import sys
import time
from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np

from handspell.appliance.service import Service
from handspell.appliance.settings import Settings
from handspell.appliance.speech import voice_for
from handspell.bench.report import DECISION, FORMAT, STAGES, Result
from handspell.errors import HandspellError
from handspell.events import Event
from handspell.hardware import board
from handspell.hardware.camera import Camera, Frame, is_file, open_camera
from handspell.hardware.speaker import Speaker, SpeechError
from handspell.media import DEMO_CLIP

SAMPLE_SECONDS = 5.0


class Source:
    """A camera that stops after `seconds`. A video starts again at its end."""

    def __init__(self, settings: Settings, seconds: float) -> None:
        self._settings, self._seconds = settings.camera, seconds
        self._camera = self._open()
        self.name = self._camera.name
        self.began = self.cpu_at_start = math.nan

    def _open(self) -> Camera:
        return open_camera(self._settings.source, self._settings.rotation, self._settings.focus_metres)

    def read(self) -> Frame | None:
        if math.isnan(self.began):
            self.began, self.cpu_at_start = time.monotonic(), time.process_time()
        while time.monotonic() - self.began < self._seconds:
            if frame := self._camera.read():
                return replace(frame, seconds=frame.captured)
            self._camera = self._open()
        return None

    def close(self) -> None:
        self._camera.close()


class TimedService(Service):
    """It speaks into ALSA's null device, which takes a sound at once."""

    def __init__(self, settings: Settings, source: Source) -> None:
        # As with any file, a fault then ends the run, where the service would wait for it to mend.
        settings = settings.changed("camera", source=str(DEMO_CLIP)).changed("spelling", always=True)
        super().__init__(settings.changed("speech", speak="nothing"), make_camera=lambda: source)
        self.times: defaultdict[str, array[float]] = defaultdict(lambda: array("d"))  # A list would add to the peak.
        self.speech_problem: str | None = None
        self.most_shed = 0
        self.speaking = ThreadPoolExecutor(1)
        self._events: list[Event] = []
        self._in_stages = 0.0
        self._spelled = ""

    def _boot(self) -> None:
        self._check()
        assert self.tutor
        for stage, owner, method in (
            ("palm search", self.tutor.reader.finder.detector, "detect"),
            ("landmarks", self.tutor.reader.finder.landmarker, "locate"),
            ("spelling", self.tutor.reader.arbiter, "feed"),
        ):
            setattr(owner, method, self._timed(stage, getattr(owner, method)))
        super()._boot()

    def _timed(self, stage: str, work: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arguments: Any) -> Any:
            began = time.monotonic()
            result = work(*arguments)
            self._in_stages += self._note(stage, began)
            if stage == "spelling":
                self._events = result
            return result

        return timed

    def _note(self, stage: str, since: float) -> float:
        seconds = time.monotonic() - since
        self.times[stage].append(1000 * seconds)
        return seconds

    def _see(self, frame: Frame) -> None:
        self._in_stages, self._events = 0.0, []
        self.times["sensor to delivery"].append(1000 * (frame.delivered - frame.captured))
        waited = self._note("waiting", frame.delivered)
        super()._see(frame)
        self._note("tracking and the rest", frame.delivered + waited + self._in_stages)
        self._note(DECISION, frame.delivered)
        self.most_shed = max(self.most_shed, self.budget.shed)
        for event in self._events:
            if event.kind == "partial" and not self._spelled.startswith(event.text):
                self._note("sensor to letter", frame.captured)
            elif event.kind == "word":
                self.speaking.submit(self._speak, event.text, frame.delivered)
            self._spelled = event.text if event.kind == "partial" else ""

    def _speak(self, text: str, since: float) -> None:
        try:
            Speaker("null").play(voice_for(self.modes.settings.speech).wav(text, spelled=True))
            self._note("word end to audio", since)
        except SpeechError as error:
            self.speech_problem = str(error)


def summary(times: Sequence[float]) -> dict[str, float]:
    figures = np.percentile(times, (50, 95, 99, 100)).round(2).tolist()
    return {"count": len(times), **dict(zip(("p50", "p95", "p99", "worst"), figures, strict=True))}


def _peak_resident_mb() -> float | None:
    if sys.platform == "win32":
        return None
    import resource

    return round(
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6, 1
    )


def run_trial(settings: Settings, seconds: float, launched: float) -> Result:
    """`launched` is when the command began, on the clock of `time.monotonic`."""
    throttled: set[str] = set()
    timeline, sampled = [], 0
    with contextlib.closing(Source(settings, seconds)) as source:
        service = TimedService(settings, source)
        delays = service.times[DECISION]
        with service.speaking, contextlib.closing(service):
            service.start()
            finished = False
            while not finished:
                finished = service.finished.wait(SAMPLE_SECONDS)
                throttled.update(((flags := board.throttling()) and flags[0]) or ())
                if recent := delays[sampled:]:
                    sampled += len(recent)
                    at = round(time.monotonic() - source.began, 1)
                    timeline.append({"seconds": at, "p95": summary(recent)["p95"], "celsius": board.temperature()})
            cores = (time.process_time() - source.cpu_at_start) / (time.monotonic() - source.began)
    if service.error or not delays:
        raise service.error or HandspellError(f"{source.name} gave no frames.")
    # A board that slows as it warms must not pass on its first minutes.
    p95 = max(summary(part)["p95"] for part in (delays, delays[len(delays) * 3 // 4 :]))
    return {
        "format": FORMAT,
        "source": source.name,
        "live": not is_file(settings.camera.source),
        "budget_ms": service.budget.milliseconds,
        "holds": p95 <= service.budget.milliseconds,
        "stages": {stage: summary(service.times[stage]) for stage in STAGES if service.times[stage]},
        "totals": {
            "frames_read": len(delays),
            "frames_dropped": service.dropped,
            "most_shed": service.most_shed,
            "cpu_percent": round(100 * cores, 1),
            "peak_resident_mb": _peak_resident_mb(),
            "start_seconds": round(source.began - launched, 2),
            "hottest_celsius": max(filter(None, (sample["celsius"] for sample in timeline)), default=None),
        },
        "throttling": sorted(throttled) if flags else None,
        "speech_problem": service.speech_problem,
        "timeline": timeline,
    }
