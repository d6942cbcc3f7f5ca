"""Dicts and lists as the text of a scene file, which the library then checks as any other."""

import json
import numbers
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np

# No key of a scene is deeper, or takes more numbers, than this.
_DEEPEST = 8
_MOST_NUMBERS = 20_000

_ERROR = re.compile(r"scene:(\d+): (.*?)\n +\|\n.*= help: (.*)", re.DOTALL)


class Document:
    """A scene's text, which knows the keys that led to each of its lines."""

    def __init__(self, scene: Mapping[str, object]) -> None:
        self._lines: list[tuple[str, str]] = []
        sections = {key: it for key, it in scene.items() if _is_table(it) or _is_tables(it)}
        self._table("", "", {key: it for key, it in scene.items() if key not in sections})
        for key, section in sections.items():
            if isinstance(section, list | tuple):
                for index, table in enumerate(section):
                    self._table(f"[[{_key(key)}]]", f"{key}[{index}]", table)
            elif (
                isinstance(section, Mapping)
                and _is_tables(list(section.values()))
                and key == "materials"
            ):
                for name, table in section.items():
                    self._table(f"[{key}.{_key(name)}]", f"{key}.{name}", table)
            elif isinstance(section, Mapping):
                self._table(f"[{_key(key)}]", key, section)
        self.text = "".join(f"{line}\n" for line, _ in self._lines)

    def _table(self, header: str, path: str, table: Mapping[str, object]) -> None:
        if header:
            self._lines += [("", path)] * bool(self._lines) + [(header, path)]
        for key, value in table.items():
            place = f"{path}.{key}" if path else key
            if isinstance(value, list | tuple) and _is_tables(value):
                items = [
                    (f"    {inline(it, place)},", f"{place}[{at}]") for at, it in enumerate(value)
                ]
                self._lines += [(f"{_key(key)} = [", place), *items, ("]", place)]
            elif value is not None:
                self._lines.append((f"{_key(key)} = {inline(value, place)}", place))

    @contextmanager
    def locating_errors(self) -> Iterator[None]:
        """Makes the library's errors name a key, in place of a line that the caller never saw."""
        try:
            yield
        except ValueError as error:
            found = _ERROR.match(str(error))
            if not found:
                raise
            line, problem, advice = found.groups()
            place = self._lines[int(line) - 1][1] if self._lines else "scene"
            raise ValueError(f"{place}: {problem}: {advice}") from None


def inline(value: object, place: str, depth: int = 0) -> str:
    """A value on one line. `place` is what errors call it."""
    if depth > _DEEPEST:
        raise ValueError(f"{place} is nested too deeply")
    if isinstance(value, np.ndarray):
        if value.size > _MOST_NUMBERS:
            raise ValueError(f"{place} cannot be an array of the shape {value.shape}")
        value = value.tolist()
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    if isinstance(value, str | os.PathLike):
        return json.dumps(os.fspath(value), ensure_ascii=False).replace("\x7f", r"\u007f")
    if isinstance(value, list | tuple):
        return f"[{', '.join(inline(it, place, depth + 1) for it in value)}]"
    if isinstance(value, Mapping):
        given = ((key, it) for key, it in value.items() if it is not None)
        pairs = (f"{_key(key)} = {inline(it, f'{place}.{key}', depth + 1)}" for key, it in given)
        return f"{{ {', '.join(pairs)} }}"
    raise TypeError(f"{place} cannot be a {type(value).__name__}")


def _key(key: object) -> str:
    if not isinstance(key, str):
        raise TypeError(f"a key must be a string, unlike {key!r}")
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else inline(key, key)


def _is_table(value: object) -> bool:
    return isinstance(value, Mapping)


def _is_tables(value: object) -> bool:
    return isinstance(value, list | tuple) and len(value) > 0 and all(map(_is_table, value))
