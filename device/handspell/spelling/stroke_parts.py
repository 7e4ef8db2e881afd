"""Gathers the pieces of a J, a Z or a wipe into one, with the shapes that it starts and ends in."""

from dataclasses import replace

from handspell.spelling.classifier import NO_LETTER
from handspell.spelling.holds import BRIEF, Hold
from handspell.spelling.joining import dropped
from handspell.spelling.movement import HOLD, WIPE, J, Z
from handspell.spelling.strokes import is_stroke, is_twist

STROKE_PAUSE = 0.6
UNCLEAR = 0.5  # the clarity of a hand whose finger is end-on, as it often is in a stroke
_VAGUE = 0.75
BEFORE_STROKE = {J: {"i", "y"}, Z: {"1", "d", "x", "g", "p", "q"}, WIPE: {"5", "4"}}
_AFTER_STROKE = {J: {"g", "q", "p", NO_LETTER}, Z: BEFORE_STROKE[Z], WIPE: BEFORE_STROKE[WIPE]}


def _is_passing(hold: Hold) -> bool:
    """Too brief to be a letter, or nearly so and vague as well."""
    return hold.weight <= BRIEF * (2 if hold.kind == HOLD and hold.clarity < _VAGUE else 1)


def whole_strokes(pieces: list[Hold], labels: list[str]) -> list[Hold]:
    """A slow J or Z comes in parts, with pauses at its corners. If the parts make no stroke, the pauses stand."""
    holds: list[Hold] = []
    first = 0
    while first < len(pieces):
        whole, after = _stroke_from(pieces, first, labels)
        real = after > first + 1 and is_stroke(whole, labels[whole.label], pieces[after:])
        holds.append(whole if real else pieces[first])
        first = after if real else first + 1
    return holds


def _stroke_from(pieces: list[Hold], first: int, labels: list[str]) -> tuple[Hold, int]:
    """All the parts of the J or Z that starts at this piece, as one, and the index after the last."""
    whole, after = pieces[first], first + 1
    for index in range(after, len(pieces) if whole.kind in (J, Z) else 0):
        piece = pieces[index]
        if piece.start - whole.end >= STROKE_PAUSE:
            break
        if piece.kind == whole.kind:
            whole, after = whole.joined(piece), index + 1
        elif not _is_passing(piece):
            own = BEFORE_STROKE[whole.kind] | {NO_LETTER, labels[whole.label]}
            if piece.kind in (J, Z) or (labels[piece.label] not in own and piece.clarity > UNCLEAR):
                break
    return whole, after


def real_strokes(holds: list[Hold], labels: list[str]) -> list[Hold]:
    strokes = ((index, hold) for index, hold in enumerate(holds) if hold.kind != HOLD)
    return dropped(holds, {index for index, hold in strokes if not is_stroke(hold, labels[hold.label], holds)})


def with_twisted_js(holds: list[Hold], labels: list[str]) -> list[Hold]:
    """Some make J with the wrist alone, too slowly to look like a stroke. No double I shows the hand's back."""
    result: list[Hold] = []
    for hold in holds:
        both_i = result and all(one.kind == HOLD and labels[one.label] == "i" for one in (result[-1], hold))
        result.append(replace(result.pop().joined(hold), kind=J) if both_i and is_twist(result[-1], hold) else hold)
    return result


def without_stroke_ends(holds: list[Hold], labels: list[str]) -> list[Hold]:
    ends = set()
    for index, stroke in enumerate(holds):
        if stroke.kind == HOLD:
            continue
        own = {labels[stroke.label]} if stroke.kind == Z else set()
        for step, shapes in ((-1, BEFORE_STROKE[stroke.kind] | own), (1, _AFTER_STROKE[stroke.kind] | own)):
            other = index + step
            while 0 <= other < len(holds) and holds[other].kind == HOLD:
                if labels[holds[other].label] in shapes:
                    ends.add(other)
                elif not _is_passing(holds[other]):
                    break
                other += step
    return dropped(holds, ends)
