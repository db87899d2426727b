"""Turns the settings of a panel or an operator into the arguments of a task."""

from __future__ import annotations

from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import bpy

from ..rgbd.errors import InputError

if TYPE_CHECKING:
    from ..jobs.sources import Sources
    from ..sim.rooms.settings import RoomSettings
    from ..sim.sensors import Sensor


def chosen(operator: Any, settings: bpy.types.PropertyGroup) -> Any:
    """The scene's settings, with those that the caller gave the operator in their place."""
    given = operator.properties
    values = {}
    for name in settings.bl_rna.properties.keys():  # noqa: SIM118 (iterating gives the properties themselves)
        is_given = name in given.bl_rna.properties and given.is_property_set(name, ghost=False)
        values[name] = getattr(given if is_given else settings, name)
    return SimpleNamespace(**values)


def as_path(text: str) -> Path | None:
    return Path(bpy.path.abspath(text)).expanduser().absolute() if text else None


def room_settings(options: Any) -> RoomSettings:
    from ..sim.rooms.settings import RoomSettings

    size = tuple(options.size) if any(options.size) else None
    return RoomSettings(options.kind, size, options.clutter, as_path(options.rules))


def make_sensor(options: Any) -> Sensor:
    from ..rgbd.frame import Intrinsics
    from ..sim import sensors

    preset = sensors.SENSORS[options.sensor]
    nearest, farthest = options.depth_range
    return sensors.make_sensor(
        options.sensor,
        size=tuple(options.resolution) if any(options.resolution) else None,
        intrinsics=Intrinsics(*options.intrinsics) if any(options.intrinsics) else None,
        baseline=options.baseline or None,
        depth_range=(nearest or preset.min_range, farthest or preset.max_range) if nearest or farthest else None,
        noise=options.noise,
        raw=options.raw,
    )


def furniture_sources(context: bpy.types.Context, room: Any) -> Sources:
    from ..jobs.sources import Sources
    from ..scene.sources import read_sources

    meshes = read_sources(context, room.source_collection) if room.source_collection else {}
    return Sources(as_path(room.source_folder), room.builtin_share, meshes)


def fitting_sources(context: bpy.types.Context, detect: Any) -> Sources:
    from ..jobs.sources import Sources

    return furniture_sources(context, context.scene.semantic_pose.room) if detect.own_models else Sources()


def reading_arguments(texts: dict[str, Any]) -> dict[str, Any]:
    """A task's `path` and `options`, from the import dialog's fields."""
    from ..rgbd.box import vector
    from ..rgbd.readers.options import ReadOptions, parse_intrinsics, parse_numbers

    if not texts["path"]:
        raise InputError("Choose a depth file, a recording or a scan")
    options = ReadOptions(
        color=as_path(texts["color"]),
        intrinsics=parse_intrinsics(bpy.path.abspath(texts["intrinsics"])) if texts["intrinsics"] else None,
        depth_scale=texts["depth_scale"] or None,
        gravity=vector(parse_numbers(texts["gravity"], "Gravity", "x,y,z")) if texts["gravity"] else None,
        sensor=None if texts["sensor"] == "auto" else texts["sensor"],
        depth_kind=None if texts["depth_kind"] == "auto" else texts["depth_kind"],
    )
    return {"path": as_path(texts["path"]), "options": options.absolute()}
