"""Import Capture, from the sidebar, File > Import, or a file dropped on the viewport."""

import os
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty, StringProperty

from ..rgbd.errors import InputError
from . import facts
from .arguments import as_path, chosen, reading_arguments
from .drawing import as_form, draw_facts, draw_text
from .options import AlignOptions, table_property
from .running import JobOperator, Steps

# Where dropping a file already has a meaning, Blender offers a menu of both.
_DROPPED = ".png;.tif;.tiff;.pgm;.exr;.npy;.npz;.raw;.pcd;.r3d;.mkv;.ply;.obj;.glb"
_READING = ("depth_scale", "sensor", "intrinsics", "color", "gravity", "depth_kind")


def _devices() -> list[tuple[str, str]]:
    from ..rgbd.readers.devices import DEVICES

    return [("auto", "As the Files Say"), *((name, device.title) for name, device in DEVICES.items())]


def _depth_kinds() -> list[tuple[str, str]]:
    return [("auto", "As the Files Say"), ("z", "Along the Axis"), ("ray", "Along Each Ray")]


def _text(name: str, description: str) -> Any:
    # What settles one capture would silently misread the next, so none of these is remembered.
    return StringProperty(name=name, description=description, options={"SKIP_SAVE"})


def _anchored(texts: dict[str, Any]) -> dict[str, Any]:
    """Detection reads the files again, perhaps in a Blender that was started in another folder."""
    paths = {name: as_path(texts[name]) for name in ("path", "color", "intrinsics") if not texts[name].startswith("//")}
    return texts | {name: str(path) for name, path in paths.items() if path and path.exists()}


class Import(JobOperator, AlignOptions):
    color: _text("Color", "A picture of the same view, or a folder of them. Empty looks beside the depth")
    intrinsics: _text("Intrinsics", "A calibration file, or fx,fy,cx,cy in pixels. Empty looks beside the depth")
    gravity: _text("Gravity", "Down as x,y,z in camera axes (x right, y down, z forward). Empty measures it")
    depth_scale: FloatProperty(
        name="Depth Scale",
        description="Stored units in a metre, such as 1000 for millimetres. Zero follows the files",
        min=0,
        precision=1,
        options={"SKIP_SAVE"},
    )
    sensor: table_property("Sensor", "Fills in what the files leave out", _devices, "auto", options={"SKIP_SAVE"})
    depth_kind: table_property("Depth Kind", "What depth measures", _depth_kinds, "auto", options={"SKIP_SAVE"})
    whole: BoolProperty(
        name="Whole Room",
        description="Fuse a sequence that has poses into one room. Otherwise import one frame",
        default=True,
    )
    frame: IntProperty(name="Frame", description="Which frame to import, from 0", min=0, options={"SKIP_SAVE"})

    def source(self) -> str:
        raise NotImplementedError

    def browsed(self, browser: bpy.types.FileSelectParams) -> str:
        """What the file browser is at. It tells the operator of a clicked file, but not of a change of folder."""
        raise NotImplementedError

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        facts.forget()
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, context: bpy.types.Context) -> None:
        layout = as_form(self.layout)  # type: ignore[attr-defined]
        for name in (*_READING, "whole", "frame"):
            layout.prop(self, name)
        layout.prop(context.scene.semantic_pose.detect, "align_walls")
        box, path = layout.box(), self.browsed(context.space_data.params)
        try:
            answer = facts.preview(reading_arguments(self._texts(path)))
        except InputError as error:
            answer = facts.Preview(error=str(error))
        box.alert = bool(answer.error and path)
        if answer.facts:
            draw_facts(box, answer.facts)
        else:
            draw_text(box, answer.error or "Reading...")

    def steps(self) -> Steps:
        from ..rgbd.box import upright_pose
        from ..scene import records
        from ..scene.captures import add_capture, present
        from ..scene.objects import activate

        context, texts = bpy.context, self._texts(self.source())
        align_walls = chosen(self, context.scene.semantic_pose.detect).align_walls
        wanted = {"index": self.frame, "whole": self.whole, "align_walls": align_walls}
        survey, turn = yield "importing:load", {**reading_arguments(texts), **wanted}
        capture = add_capture(context.scene, survey, upright_pose(turn))
        if survey.frame is None:
            records.write(capture, "source", {**_anchored(texts), "align_walls": align_walls})
        present(context.scene, [context.screen], capture, survey)
        activate(context, capture)
        if survey.warnings:
            self.report({"WARNING"}, f"{capture.name}: {'; '.join(survey.warnings)}")

    def _texts(self, path: str) -> dict[str, Any]:
        return {"path": path, **{name: getattr(self, name) for name in _READING}}


class SEMANTIC_POSE_OT_import_capture(Import, bpy.types.Operator):
    """Import a depth image, a recording or a scan as a coloured point cloud with its camera"""

    bl_idname = "semantic_pose.import_capture"
    bl_label = "Import Capture"

    filepath: StringProperty(name="File", subtype="FILE_PATH")

    def source(self) -> str:
        return self.filepath

    def browsed(self, browser: bpy.types.FileSelectParams) -> str:
        return browser.filename and os.fsdecode(browser.directory) + browser.filename


class SEMANTIC_POSE_OT_import_folder(Import, bpy.types.Operator):
    """Import a capture's folder. A walk-through with poses becomes one room with an animated camera"""

    bl_idname = "semantic_pose.import_folder"
    bl_label = "Import Folder"

    directory: StringProperty(name="Folder", subtype="DIR_PATH")

    def source(self) -> str:
        return self.directory

    def browsed(self, browser: bpy.types.FileSelectParams) -> str:
        return os.fsdecode(browser.directory)


class SEMANTIC_POSE_FH_capture(bpy.types.FileHandler):
    bl_label = "RGB-D Capture"
    bl_import_operator = SEMANTIC_POSE_OT_import_capture.bl_idname
    bl_file_extensions = _DROPPED

    @classmethod
    def poll_drop(cls, context: bpy.types.Context) -> bool:
        return context.area is not None and context.area.type == "VIEW_3D"


def _draw_menu(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    menu.layout.operator(SEMANTIC_POSE_OT_import_capture.bl_idname, text="RGB-D Capture")
    menu.layout.operator(SEMANTIC_POSE_OT_import_folder.bl_idname, text="RGB-D Capture Folder")


CLASSES = (SEMANTIC_POSE_OT_import_capture, SEMANTIC_POSE_OT_import_folder, SEMANTIC_POSE_FH_capture)


def register() -> None:
    bpy.types.TOPBAR_MT_file_import.append(_draw_menu)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_import.remove(_draw_menu)
