"""Registers every module's `CLASSES`, and then calls its `register` if it has one."""

import atexit
import sys
from types import ModuleType

import bpy

from ..operators import (
    captures,
    command,
    corrections,
    detecting,
    facts,
    importing,
    rooms,
    running,
    scanning,
    training_install,
)
from ..operators import training as training_operators
from . import capture, presets, properties, simulation, training

MODULES = (
    running,
    command,
    facts,
    importing,
    captures,
    detecting,
    corrections,
    rooms,
    scanning,
    properties,
    presets,
    capture,
    simulation,
    training_install,
    training_operators,
    training,
)
_registered: list[ModuleType] = []


def register() -> None:
    for module in MODULES:
        for cls in getattr(module, "CLASSES", ()):
            bpy.utils.register_class(cls)
        if hasattr(module, "register"):
            module.register()
        _registered.append(module)
    if getattr(bpy.app, "module", False):
        atexit.unregister(_release_bpy)
        atexit.register(_release_bpy)


def unregister() -> None:
    while _registered:
        module = _registered.pop()
        if hasattr(module, "unregister"):
            module.unregister()
        for cls in reversed(getattr(module, "CLASSES", ())):
            bpy.utils.unregister_class(cls)


def _release_bpy() -> None:
    """pip's bpy shuts down when its last reference goes, and hangs at exit otherwise.

    Blender never lets go of a class that was registered, and so of the globals of that class's module.
    """
    unregister()
    package = __name__.rsplit(".", 2)[0]
    for name, module in list(sys.modules.items()):
        if name.startswith(f"{package}."):
            vars(module).pop("bpy", None)
