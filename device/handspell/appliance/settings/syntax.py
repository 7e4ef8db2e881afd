"""TOML as people type it: a line whose meaning is plain is mended, and one broken line spoils no other."""

import json
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

_ASSIGNMENT = re.compile(
    r"""(?x) \s* (?P<key>[\w.]+) \s*[=:]\s*
    (?: (?P<bare>[\w.@~/\\-]+) | ["“”„](?P<double>[^"“”„]*)["“”] | ['‘’](?P<single>[^'‘’]*)['‘’] )
    (?P<comment>\s+\#.*)? \s*"""  # noqa: RUF001 (the curly quotes of a word processor)
)


@dataclass(frozen=True)
class Entry:
    """A key and its value, both as written but for the names' case. Before any heading, `section` is empty."""

    section: str
    key: str
    value: Any = None
    broken_line: int = 0  # The line's number if it cannot be read. `key` is then its first word.


def as_toml(source: str) -> str:
    """Mends `True`, text with no quotes or curly ones, a Windows path's backslashes, and a colon in place of =."""
    return source if _parsed(source) is not None else "\n".join(map(_mended, source.split("\n")))


def entries(source: str) -> Iterator[Entry]:
    source = as_toml(source)
    if (document := _parsed(source)) is not None:
        yield from _flattened(document)
        return
    section, headings = "", set()
    for number, line in enumerate(source.split("\n"), 1):
        document, first_word = _parsed(line), "".join(re.findall(r"\w+", line.lower())[:1])
        if line.lstrip().startswith("["):
            # Even a broken heading ends the section above it.
            section = first_word
            if document is None or section in headings or list(document.values()) != [{}]:
                yield Entry(section, "", broken_line=number)
            headings.add(section)
        elif document is None:
            yield Entry(section, first_word, broken_line=number)
        else:
            yield from _flattened({section: document} if section else document)


def _parsed(source: str) -> dict[str, Any] | None:
    try:
        return tomllib.loads(source)
    except (ValueError, RecursionError):
        return None


def _mended(line: str) -> str:
    if _parsed(line) is not None or not (found := _ASSIGNMENT.fullmatch(line)):
        return line
    if not (bare := found["bare"]):
        value = json.dumps(found["double"] or found["single"] or "", ensure_ascii=False)
    elif bare.lower() in ("true", "false"):
        value = bare.lower()
    else:
        value = bare if _parsed(f"key = {bare}") else json.dumps(bare, ensure_ascii=False)
    return f"{found['key']} = {value}{found['comment'] or ''}"


def _flattened(document: dict[str, Any]) -> Iterator[Entry]:
    for name, content in document.items():
        if isinstance(content, dict):
            yield from (Entry(name.lower(), key.lower(), value) for key, value in content.items())
        else:
            yield Entry("", name.lower(), content)
