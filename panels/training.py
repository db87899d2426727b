"""The Training panel."""

from __future__ import annotations

from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
import bpy.utils.previews

from ..operators.arguments import as_path
from ..operators.drawing import draw_text, redraw_sidebars
from ..operators.training import TrainOptions, shown_run
from ..operators.training_install import download
from ..operators.training_setup import interpreter
from .common import Sidebar, main_button

if TYPE_CHECKING:
    from ..jobs.training import Run

_DEVICES = {"cpu": "CPU", "cuda": "NVIDIA GPU", "mps": "Apple GPU"}
_CURVE_ROWS = 6


class SemanticPoseTraining(TrainOptions, bpy.types.PropertyGroup):
    source_collection: bpy.props.PointerProperty(
        type=bpy.types.Collection,
        name="Collection",
        description="Your furniture, facing -Y. Each object's class is its `class` property or its collection's name",
    )


class SEMANTIC_POSE_PT_training(Sidebar, bpy.types.Panel):
    bl_label = "Training"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, options, python = self.layout, context.scene.semantic_pose_training, interpreter()
        if installation := download.installation:
            row = layout.row(align=True)
            row.scale_y = 1.4
            row.progress(factor=installation.progress, text=installation.text)
            row.operator("semantic_pose.cancel_set_up", text="", icon="X")
        elif python is None:
            main_button(layout, "semantic_pose.set_up_training", "IMPORT")
        else:
            main_button(layout, "semantic_pose.start_training", "PLAY")
        form = self.form()
        form.prop(options, "directory")
        form.prop(options, "minutes")
        if run := shown_run(context):
            _draw_run(layout.box(), run, as_path(context.scene.semantic_pose.detect.model) == run.folder)
        if form := self.subpanel("Classes and Furniture"):
            grid = form.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
            grid.use_property_split = False
            grid.prop(options, "builtin_classes")
            form.separator()
            form.prop(options, "source_folder")
            form.prop(options, "source_collection")
            form.prop(options, "new_classes", placeholder="All")
        if form := self.subpanel("Sensor and Frames"):
            form.prop(options, "sensor")
            form.prop(options, "real")
        if form := self.subpanel("Model"):
            form.prop(options, "start")
            if options.start == "folder":
                form.prop(options, "start_folder")
            for name in ("recipe", "recipe_options", "seed"):
                form.prop(options, name)
        if python and (form := self.subpanel("Environment")):
            draw_text(form, str(python))
            form.operator("semantic_pose.set_up_training", text="Set Up Again")


def _draw_run(layout: bpy.types.UILayout, run: Run, in_use: bool) -> None:
    status = run.status
    if run.active and not bpy.app.timers.is_registered(redraw_sidebars):
        # Each drawing asks for the next, so nothing runs while the panel is out of sight.
        bpy.app.timers.register(redraw_sidebars, first_interval=1)
    layout.label(text=run.folder.name, icon="ERROR" if status.state == "failed" else "FILE_FOLDER", translate=False)
    layout.progress(factor=1 - run.seconds_left / status.budget if status.budget else 0, text=describe(run))
    buttons = layout.column(align=True)
    row = buttons.row(align=True)
    row.operator("semantic_pose.stop_training", icon="PAUSE")
    row.operator("semantic_pose.resume_training", icon="PLAY")
    buttons.operator("semantic_pose.use_model", icon="CHECKMARK", depress=in_use)
    if status.message:
        message = status.message.removeprefix(f"{run.folder}: ")
        draw_text(layout, message if ":" in message else message[0].upper() + message[1:])
    if curve := _curve(run.folder, status.updated):
        _draw_curve(layout, *curve)
    facts = layout.column(align=True)
    for title, text in (
        ("Device", _DEVICES.get(status.device.partition(":")[0], status.device)),
        ("Step", f"{status.step:,}" if status.step else ""),
        ("Loss", "" if status.loss is None else f"{status.loss:.3f}"),
        ("Validation", "Not yet" if status.validation is None else f"{status.validation:.1f}%"),
    ):
        if text:
            row = facts.row()
            row.label(text=title)
            row.label(text=text)


def describe(run: Run) -> str:
    minutes, seconds = divmod(round(run.seconds_left), 60)
    left = f"{minutes // 60} h {minutes % 60} min left" if minutes >= 60 else f"{minutes}:{seconds:02} left"
    if run.stopping or (run.status.state == "running" and not run.seconds_left):
        return "Saving the model..."
    texts = {"starting": "Starting (slow the first time)...", "running": left, "finished": "Finished"}
    return texts.get(run.status.state, f"{run.status.state.title()}, {left}")


def _draw_curve(layout: bpy.types.UILayout, icon: int, least: float, most: float) -> None:
    row = layout.row(align=True)
    row.alignment = "CENTER"
    axis = row.column(align=True)
    axis.ui_units_x = 2
    for text in (f"{most:.3g}", "", "Loss", *[""] * (_CURVE_ROWS - 4), f"{least:.3g}"):
        axis.label(text=text)
    row.template_icon(icon, scale=_CURVE_ROWS)


@cache
def _previews() -> Any:
    previews = bpy.utils.previews.new()
    previews.new("curve")
    return previews


@lru_cache(maxsize=1)
def _curve(folder: Path, _updated: float) -> tuple[int, float, float] | None:
    """The curve's icon, and its least and greatest loss."""
    from ..jobs.training import read_losses
    from .training_curve import SIDE, plot, thinned

    logged = read_losses(folder)
    if len(logged) < 2:
        return None
    preview, points = _previews()["curve"], thinned(logged)
    preview.image_size = SIDE, SIDE
    preview.image_pixels_float.foreach_set(plot(points).ravel())
    return preview.icon_id, points[:, 1].min(), points[:, 1].max()


CLASSES = (SemanticPoseTraining, SEMANTIC_POSE_PT_training)


def register() -> None:
    bpy.types.Scene.semantic_pose_training = bpy.props.PointerProperty(type=SemanticPoseTraining)


def unregister() -> None:
    del bpy.types.Scene.semantic_pose_training
    if bpy.app.timers.is_registered(redraw_sidebars):
        bpy.app.timers.unregister(redraw_sidebars)
    if _previews.cache_info().currsize:
        bpy.utils.previews.remove(_previews())
    _previews.cache_clear()
    _curve.cache_clear()
