"""The one report of a render or an export."""

from collections.abc import Callable
from typing import TypeAlias

# Records one thing that could not be translated, of the object or material that it was made for.
Note: TypeAlias = Callable[[str], None]


class Report:
    """What could not be translated, and then the library's own `notes`."""

    def __init__(self) -> None:
        # Dicts serve as sets that keep their order.
        self.omissions: dict[str, dict[str, None]] = {}
        self.notes: list[str] = []

    def about(self, kind: str, name: str) -> Note:
        return lambda what: self.omissions.setdefault(f'{kind} "{name}"', {}).setdefault(what)

    def __bool__(self) -> bool:
        return bool(self.omissions or self.notes)

    def __str__(self) -> str:
        lines = [f"  {owner}: {'; '.join(what)}" for owner, what in self.omissions.items()]
        heading = ["frazil left out or approximated:"] * bool(lines)
        return "\n".join([*heading, *lines, *(f"frazil: {note}" for note in self.notes)])


def note_those(note: Note, conditions: dict[str, object]) -> None:
    """Notes each thing whose condition is true."""
    for what, is_used in conditions.items():
        if is_used:
            note(what)
