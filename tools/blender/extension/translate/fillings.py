"""The `bubbles` and `droplets` of an object's panels."""

from typing import Any

from .space import tidy


def bubble_fields(population: Any) -> list[str]:
    """The settings that apply to a population's profile."""
    profile = population.profile
    amount = (
        ["air_fraction"]
        if profile == "foam" or population.air_fraction
        else ["count", "air_fraction"]
    )
    has_core = profile in ("core", "chords")
    sizes = ["radius", "rim_radius", "core", "pockets"] if has_core else ["radius"]
    return ["profile", *amount, *sizes, *(["spread"] if profile != "foam" else []), "seed"]


def bubbles(settings: Any) -> list[dict[str, Any]] | None:
    return [_population(it) for it in settings.bubbles] or None


def droplets(settings: Any) -> dict[str, Any] | None:
    keys = _stated(settings.droplets, ["count", "radius", "spread", "seed"])
    if settings.droplets.has_line:
        keys["below"] = tidy(settings.droplets.below)
    return keys if "count" in keys else None


def _population(population: Any) -> dict[str, Any]:
    keys = _stated(population, bubble_fields(population))
    rim = keys.pop("rim_radius", None)
    if rim and "radius" in keys:
        keys["radius"] = [keys["radius"], rim]
    return keys


def _stated(settings: Any, names: list[str]) -> dict[str, Any]:
    """Zero leaves a key to its default, unless it has a meaning of its own."""
    values = {name: getattr(settings, name) for name in names}
    has_zero = ("core", "count") if "profile" in names else ()
    stated = {name: it for name, it in values.items() if it or name in has_zero}
    return {name: tidy(it) if isinstance(it, float) else it for name, it in stated.items()}
