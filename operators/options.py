"""Settings that a panel keeps in the scene, and that a script can pass to the operator instead."""

import os
import zlib
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    IntVectorProperty,
    StringProperty,
)


def path_property(name: str, description: str, subtype: str = "DIR_PATH") -> Any:
    options = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()
    return StringProperty(name=name, description=description, subtype=subtype, options=options)


def table_property(
    name: str, description: str, rows: Callable[[], Iterable[tuple[str, str]]], default: str, **more: Any
) -> Any:
    """A choice among a table's keys and titles. The table loads on first use, since it may import NumPy."""

    @cache  # Blender needs the strings kept alive.
    def items() -> list[tuple[str, str, str, int]]:
        return [(key, title, "", _number(key)) for key, title in rows()]

    return EnumProperty(
        name=name, description=description, items=lambda _s, _c: items(), default=_number(default), **more
    )


def _number(key: str) -> int:
    """A .blend file stores this number, so it cannot depend on the table's order. The interface holds 24 bits."""
    return zlib.crc32(key.encode()) >> 9


def title_of(key: str) -> str:
    return key.replace("_", " ").title()


def _room_kinds() -> list[tuple[str, str]]:
    from ..sim.rooms.settings import KINDS

    return [(kind, title_of(kind)) for kind in KINDS]


def sensor_rows() -> list[tuple[str, str]]:
    from ..sim.sensors import SENSORS

    return [(name, sensor.title) for name, sensor in SENSORS.items()]


class RoomOptions:
    kind: table_property("Type", "What the room is for", _room_kinds, "any")
    seed: IntProperty(name="Seed", description="The same seed and settings give the same room", min=0)
    size: FloatVectorProperty(
        name="Size",
        description="The floor's width and length. Zero chooses a size that suits the type",
        size=2,
        subtype="XYZ_LENGTH",
        min=0,
        soft_max=20,
    )
    clutter: FloatProperty(name="Clutter", description="0 is tidy, and 1 a lived-in home", default=1, min=0, max=4)
    rules: path_property("Rules", "A TOML file of placement rules, in place of the type's own", "FILE_PATH")
    source_folder: path_property(
        "Folder", "ModelNet as downloaded, or a folder of OBJ, PLY or GLB files for each class"
    )
    builtin_share: FloatProperty(
        name="Built-in Share",
        description="How often a built-in model stands in for a class that your sources have",
        subtype="FACTOR",
        min=0,
        max=1,
    )


class SensorOptions:
    sensor: table_property("Sensor", "The depth camera to simulate", sensor_rows, "kinect_v1")
    resolution: IntVectorProperty(
        name="Resolution", description="In pixels. Zero keeps the sensor's", size=2, subtype="XYZ", min=0, max=4096
    )
    intrinsics: FloatVectorProperty(
        name="Intrinsics", description="fx, fy, cx and cy in pixels. Zero keeps the sensor's", size=4, min=0
    )
    baseline: FloatProperty(
        name="Baseline", description="From camera to projector. Zero keeps the sensor's", unit="LENGTH", min=0, max=1
    )
    depth_range: FloatVectorProperty(
        name="Range", description="Nearest and farthest depth. Zero keeps the sensor's", size=2, unit="LENGTH", min=0
    )
    noise: FloatProperty(name="Noise", description="Multiplies the sensor's noise", default=1, min=0, soft_max=5)
    raw: BoolProperty(name="Raw Depth", description="Keep the depth camera's view, not registered to colour")
    camera_height: FloatProperty(
        name="Camera Height",
        description="Above the floor of generated rooms. Zero varies it, as people do",
        unit="LENGTH",
        min=0,
        soft_max=2.2,
    )


class ScanOptions:
    output: path_property("Save To", "A data set folder to add the scan to. Empty saves nothing")
    animation: BoolProperty(name="Animation", description="Scan every frame of the scene's range into the folder")
    noise_seed: IntProperty(name="Noise Seed", description="The same seed gives the same noise", min=0)


class DatasetOptions:
    directory: path_property("Folder", "Where the data set goes. An unfinished one with the same settings is resumed")
    frames: IntProperty(name="Frames", description="How many frames the finished set has", default=1000, min=1)
    workers: IntProperty(
        name="Processes", description="Each uses one core", default=max((os.cpu_count() or 1) // 2, 1), min=1
    )


class AlignOptions:
    align_walls: BoolProperty(name="Align to Walls", description="Turn the capture so that its walls follow the axes")


class DetectOptions(AlignOptions):
    model: path_property("Model", "A folder made by training. Empty uses the model that comes with the extension")
    fast: BoolProperty(name="Fast", description="Skip the slower, more exact stages")
    shell: BoolProperty(name="Floor and Walls", description="Also build the room's floor and walls as clean meshes")
    own_models: BoolProperty(name="Use My Models", description="Also fit the Room panel's furniture sources")
