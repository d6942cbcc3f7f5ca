"""frazil as a render engine and an exporter for Blender.

`translate` turns the evaluated scene into the description that the Python package takes. `engine`
renders that, and `export` writes it. `properties` and `panels` hold frazil's own settings.
"""

from . import engine, export, panels, properties

_MODULES = (properties, engine, export, panels)


def register() -> None:
    for module in _MODULES:
        module.register()


def unregister() -> None:
    for module in reversed(_MODULES):
        module.unregister()
