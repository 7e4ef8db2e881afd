"""How ASL writes numbers with its handshapes, and so the ways in which a string of shapes can be read."""

from handspell.spelling.classifier import DIGIT_SHAPES

# These are more than a still shape: the palm faces in, or the hand moves. The decoder names them itself.
NUMBER_SIGNS = (
    *"269",
    *map(str, (*range(10, 22), 23, 25)),
    *(2 * digit for digit in "023456789"),
    "000",
)
DIGIT_OF = {shape: digit for digit, shape in DIGIT_SHAPES.items()}
_MOST_WAYS = 16
_AFTER_TWENTY = set("13456789")

Shapes = tuple[str, ...]


def as_digits(shapes: Shapes, whole: bool = True) -> list[str | None]:
    """What each shape stands for in a number. An L before a digit is twenty, and a C after one is hundred."""
    digits = [shape if shape.isdigit() else DIGIT_OF.get(shape) for shape in shapes]
    for place, shape in enumerate(shapes):
        before, after = digits[place - 1] if place else None, digits[place + 1 : place + 2]
        if shape == "l" and (after[0] in _AFTER_TWENTY if after else not whole):
            digits[place] = "2"
        elif shape == "c" and before and before[0] != "0":
            digits[place] = "00"
    return digits


def ways_to_read(shapes: Shapes, whole: bool = True) -> list[tuple[int, Shapes]]:
    """The text of each shape, after how often it switches between letters and digits: at most once needlessly."""
    ways: list[tuple[int, Shapes]] = [(0, ())]
    before = ""
    for shape, digit in zip(shapes, as_digits(shapes, whole), strict=True):
        longer = []
        for switches, texts in ways:
            for text in dict.fromkeys((shape, digit or shape)):
                switch = bool(texts) and texts[-1].isdigit() != text.isdigit()
                # Twenty and hundred are nothing without their digit.
                if not (switch and (shape + text == "c00" or before + texts[-1] == "l2")):
                    longer.append((switches + switch, (*texts, text)))
        longer.sort()
        ways, before = [way for way in longer[:_MOST_WAYS] if way[0] <= longer[0][0] + 1], shape
    return ways
