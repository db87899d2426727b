"""The Capture and Furniture panels."""

from typing import Any

import bpy

from ..furniture.classes import CLASSES as FURNITURE_CLASSES
from ..operators.drawing import draw_facts
from ..operators.options import title_of
from ..scene import records
from ..scene.finding import active_capture, is_detection
from ..scene.images import images_of
from ..scene.records import KEY
from .common import Sidebar, is_running, job_button, main_button


def _draw_images(layout: bpy.types.UILayout, images: dict[str, bpy.types.Image]) -> None:
    if images:
        buttons = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for title, image in images.items():
            buttons.operator("semantic_pose.show_image", text=title).image = image.name


class SEMANTIC_POSE_PT_capture(Sidebar, bpy.types.Panel):
    bl_label = "Capture"

    def draw(self, context: bpy.types.Context) -> None:
        layout, capture = self.layout, active_capture(context)
        if is_running("semantic_pose.import_folder"):
            main_button(layout, "semantic_pose.import_folder", "FILE_FOLDER")
        else:
            row = main_button(layout, "semantic_pose.import_capture", "IMPORT")
            row.operator("semantic_pose.import_folder", text="", icon="FILE_FOLDER")
        main_button(layout, "semantic_pose.detect_furniture", "VIEWZOOM")
        job_button(layout, "semantic_pose.detect_in_selected", icon="RESTRICT_SELECT_OFF")
        job_button(layout, "semantic_pose.try_sample", icon="PLAY")
        if form := self.subpanel("Detection Settings"):
            for name in ("model", "fast", "shell", "own_models", "align_walls"):
                form.prop(context.scene.semantic_pose.detect, name)
        if capture and (form := self.subpanel("About This Capture")):
            form.label(text=capture.name, icon="OUTLINER_OB_POINTCLOUD", translate=False)
            draw_facts(form, records.read(capture, "facts"))
            _draw_images(form, images_of(capture, heat_maps=False))
            form.separator()
            form.operator("semantic_pose.remove_capture", icon="TRASH")


class SEMANTIC_POSE_UL_detections(bpy.types.UIList):
    def draw_item(
        self,
        _context: Any,
        layout: bpy.types.UILayout,
        _scene: Any,
        obj: bpy.types.Object,
        _icon: int,
        _data: Any,
        _name: str,
    ) -> None:
        row = layout.split(factor=0.75)
        icon = "CHECKMARK" if obj[KEY]["corrected"] else "MESH_CUBE"
        row.label(text=f"{obj.get('class', '')}, {obj.get('style', '')}".replace("_", " "), icon=icon, translate=False)
        row.label(text=f"{obj.get('score', 1):.2f}")

    def filter_items(self, context: bpy.types.Context, scene: bpy.types.Scene, _name: str) -> tuple[list[int], Any]:
        capture = active_capture(context)
        listed = [obj.parent == capture and is_detection(obj) for obj in scene.objects]
        scores = [-obj.get("score", 1) if shown else 0 for obj, shown in zip(scene.objects, listed, strict=True)]
        order = bpy.types.UI_UL_list.sort_items_helper(list(enumerate(scores)), lambda item: item[1])
        return [self.bitflag_filter_item * shown for shown in listed], order

    def draw_filter(self, context: bpy.types.Context, layout: bpy.types.UILayout) -> None:
        """The score slider is this list's filter."""


class ClassMenu:
    """Mix-in for a menu that runs `target` with one of the classes that the capture's detector knows."""

    target: str
    layout: bpy.types.UILayout

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        for label in records.read(active_capture(context), "classes") or FURNITURE_CLASSES:
            self.layout.operator(self.target, text=title_of(label)).label = label


class SEMANTIC_POSE_MT_change_class(ClassMenu, bpy.types.Menu):
    """Give the active detection another class"""

    bl_label = "Change Class"
    target = "semantic_pose.change_class"


class SEMANTIC_POSE_MT_add_missed(ClassMenu, bpy.types.Menu):
    """Choose a class, then click on the point cloud where detection missed one"""

    bl_label = "Add Missed"
    target = "semantic_pose.pick_missed"


class SEMANTIC_POSE_PT_furniture(Sidebar, bpy.types.Panel):
    bl_label = "Furniture"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        capture = active_capture(context)
        return capture is not None and "min_score" in capture[KEY]

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.semantic_pose
        layout.prop(settings, "min_score")
        layout.template_list("SEMANTIC_POSE_UL_detections", "", context.scene, "objects", settings, "listed", rows=5)
        buttons = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        buttons.menu("SEMANTIC_POSE_MT_change_class")
        buttons.menu("SEMANTIC_POSE_MT_add_missed")
        for name in ("next_style", "flip_front", "refit", "select_points"):
            buttons.operator(f"semantic_pose.{name}")
        _draw_images(layout, images_of(active_capture(context), heat_maps=True))
        layout.operator("semantic_pose.save_labelled", icon="EXPORT")


CLASSES = (
    SEMANTIC_POSE_PT_capture,
    SEMANTIC_POSE_UL_detections,
    SEMANTIC_POSE_MT_change_class,
    SEMANTIC_POSE_MT_add_missed,
    SEMANTIC_POSE_PT_furniture,
)
