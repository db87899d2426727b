"""Set Up Training."""

from __future__ import annotations

import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy.props import StringProperty

from ..rgbd.errors import InputError
from .arguments import as_path
from .drawing import as_form, redraw_sidebars
from .options import table_property
from .training_setup import environment_folder, forget, note, recall

if TYPE_CHECKING:
    from ..jobs.training_environment import Installation


@dataclass
class Download:
    """The set-up that is under way, if any, and what to let go of when it ends."""

    installation: Installation | None = None
    held: ExitStack = field(default_factory=ExitStack)

    def abandon(self) -> None:
        if self.installation:
            self.installation.cancel()
        self.installation = None


download = Download()


def _sources() -> list[tuple[str, str]]:
    from ..jobs.training_environment import BUILDS

    return [*((name, build.title) for name, build in BUILDS.items()), ("existing", "An Existing Python")]


class SEMANTIC_POSE_OT_set_up_training(bpy.types.Operator):
    """Download PyTorch into an environment of its own, or choose a Python that has it. Only training needs this"""

    bl_idname = "semantic_pose.set_up_training"
    bl_label = "Set Up Training"

    build: table_property("PyTorch For", "What to train on", _sources, "cpu", options={"SKIP_SAVE"})
    python: StringProperty(
        name="Python",
        description="The python program of an environment that has PyTorch. Nothing is installed into it",
        subtype="FILE_PATH",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Setting up is under way")
        return download.installation is None

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        from ..jobs.training_environment import best_build

        self.build = best_build()
        return context.window_manager.invoke_props_dialog(self, width=440, confirm_text="Set Up")

    def draw(self, context: bpy.types.Context) -> None:
        from ..jobs.training_environment import BUILDS

        form = as_form(self.layout.column())
        form.prop(self, "build")
        form.separator()
        if self.build == "existing":
            form.prop(self, "python")
            form.label(text="Nothing is downloaded or changed.", icon="INFO")
            return
        build = BUILDS[self.build]
        form.label(text=f"Downloads about {build.download_gb:g} GB, and needs {build.disk_gb:g} GB free.", icon="URL")
        form.label(text="Blender's own Python stays as it is.", icon="BLANK1")
        if not bpy.app.online_access:
            form.label(text="First allow online access in Preferences > System > Network.", icon="ERROR")

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            if self.build == "existing" or (self.python and not self.options.is_invoke):
                return self._use(as_path(self.python))
            installation = self._begin()
            if self.options.is_invoke and not bpy.app.background:
                manager = context.window_manager
                download.held.callback(manager.event_timer_remove, manager.event_timer_add(0.25, window=context.window))
                manager.modal_handler_add(self)
                return {"RUNNING_MODAL"}
            with download.held:
                while not installation.poll():
                    time.sleep(0.1)
                return self._use(installation.python)
        except (InputError, OSError) as error:
            return self._fail(error)

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        installation = download.installation
        if installation is None or (event.type == "ESC" and event.value == "PRESS"):
            self.cancel(context)
            self.report({"INFO"}, "Setting up was cancelled")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        redraw_sidebars()
        try:
            return self._use(installation.python) if installation.poll() else {"PASS_THROUGH"}
        except (InputError, OSError) as error:
            return self._fail(error)

    def cancel(self, context: bpy.types.Context) -> None:
        """Blender also calls this when it quits or loads a file."""
        download.held.close()

    def _begin(self) -> Installation:
        from ..jobs.training import observe
        from ..jobs.training_environment import BUILDS, Installation, best_build
        from ..net.training.folder import locked

        if not bpy.app.online_access:
            raise InputError("Online access is off: allow it in Preferences > System > Network, or choose a Python")
        if (folder := recall("run")) and (run := observe(folder)) and run.active:
            raise InputError(f"{folder}: stop this run first, as setting up replaces the libraries that it uses")
        build = BUILDS[self.build if self.properties.is_property_set("build") else best_build()]
        download.held.enter_context(locked(environment_folder().parent, "Blender, which is setting up,"))
        installation = download.installation = Installation(environment_folder(), build)
        download.held.callback(download.abandon)
        if recall("python") == installation.python:
            forget("python")
        return installation

    def _use(self, python: Path | None) -> set[str]:
        from ..jobs.training_environment import check_interpreter

        if python is None:
            raise InputError("Python: choose the python program of an environment that has PyTorch")
        check_interpreter(python)
        note("python", python)
        download.installation = None
        download.held.close()
        redraw_sidebars()
        self.report({"INFO"}, "Training is set up")
        return {"FINISHED"}

    def _fail(self, error: Exception) -> set[str]:
        download.held.close()
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}


class SEMANTIC_POSE_OT_cancel_set_up(bpy.types.Operator):
    """Stop downloading, and remove what has come"""

    bl_idname = "semantic_pose.cancel_set_up"
    bl_label = "Cancel"
    bl_options = {"INTERNAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        download.abandon()
        return {"FINISHED"}


CLASSES = (SEMANTIC_POSE_OT_set_up_training, SEMANTIC_POSE_OT_cancel_set_up)


def unregister() -> None:
    download.held.close()
