"""Start, Stop, Resume and Use This Model."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import EnumProperty, FloatProperty, IntProperty, StringProperty

from ..furniture.classes import CLASSES as BUILTIN_CLASSES
from ..rgbd.errors import InputError
from .arguments import as_path, chosen
from .options import path_property, sensor_rows, table_property, title_of
from .running import JobOperator, Steps
from .training_setup import interpreter, note, recall

if TYPE_CHECKING:
    from ..jobs.training import Run

_SET_UP_FIRST = "Set Up Training first"
_STARTS = (
    ("default", "Shipped Model", "Learns a new class or sensor in minutes", 0),
    ("synthetic", "Shipped Synthetic Model", "Trained on simulated frames alone", 1),
    ("folder", "Another Model", "A folder made by training", 2),
    ("nothing", "Nothing", "Random weights, which need hours", 3),
)


class TrainOptions:
    directory: path_property("Folder", "Where the run and its model go. Choose an earlier run's folder to see that run")
    start: EnumProperty(name="Start From", description="What the model knows at first", items=_STARTS)
    start_folder: path_property("Model", "The folder of the model to start from")
    minutes: FloatProperty(name="Minutes", description="How long to train", default=30, min=0.1, max=1e5, precision=1)
    recipe: EnumProperty(
        name="Recipe",
        description="The kind of detector to train",
        items=(
            ("topdown", "Top-Down", "The default detector", 0),
            ("paper", "Paper", "Geodesic proposals and a crop network, as in the Semantic Pose paper", 1),
        ),
    )
    builtin_classes: EnumProperty(
        name="Built-in Classes",
        description="The built-in classes to detect. Shift-click adds or removes one",
        items=[(label, title_of(label), "") for label in BUILTIN_CLASSES],
        default=set(BUILTIN_CLASSES),
        options={"ENUM_FLAG"},
    )
    new_classes: StringProperty(
        name="New Classes", description="Classes of your furniture sources, with commas between. Empty takes them all"
    )
    source_folder: path_property("Meshes", "Your furniture: a subfolder of OBJ, PLY or GLB files for each class")
    sensor: table_property("Sensor", "The depth camera to train for", lambda: [("all", "All"), *sensor_rows()], "all")
    real: path_property("Real Frames", "A data set folder. Its frames may have boxes, class masks or no labels")
    seed: IntProperty(name="Seed", description="Decides the rooms and the starting weights", min=0)
    recipe_options: StringProperty(name="Options", description="The recipe's own, as KEY=VALUE with spaces between")


def shown_run(context: bpy.types.Context) -> "Run | None":
    """The run in the scene's folder. A scene that names none shows the last run that this computer started."""
    from ..jobs.training import observe

    folder = as_path(context.scene.semantic_pose_training.directory) or recall("run")
    return observe(folder) if folder else None


class SEMANTIC_POSE_OT_start_training(JobOperator, TrainOptions, bpy.types.Operator):
    """Train a model in the background. It goes on when Blender is closed"""

    bl_idname = "semantic_pose.start_training"
    bl_label = "Start Training"
    bl_options = set()

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if interpreter() else _SET_UP_FIRST

    def steps(self) -> Steps:
        from ..jobs.sources import Sources
        from ..jobs.training import launch, require_idle
        from ..net.training.folder import why_taken
        from ..net.training.options import parse_options
        from ..net.training.settings import TrainSettings
        from ..scene.sources import read_sources

        options = chosen(self, bpy.context.scene.semantic_pose_training)
        folder, python, real = as_path(options.directory), interpreter(), as_path(options.real)
        if folder is None or python is None:
            raise InputError("Folder: choose where the run and its model go")
        require_idle(folder)
        if reason := why_taken(folder):
            raise InputError(f"{folder}: {reason}")
        start, recipe_options = _start_model(options), parse_options(options.recipe_options.split())
        furniture, offered = [], ()
        if options.source_folder or options.source_collection:
            meshes = read_sources(bpy.context, options.source_collection) if options.source_collection else {}
            sources = Sources(as_path(options.source_folder), meshes=meshes)
            furniture, offered = yield "training_sources:as_folders", {"sources": sources, "run": folder}
        settings = TrainSettings(
            recipe=options.recipe,
            classes=_classes(options, offered),
            furniture=tuple(map(str, furniture)),
            sensors=() if options.sensor == "all" else (options.sensor,),
            real=(str(real),) if real else (),
            start=start,
            seed=options.seed,
            options=recipe_options,
        )
        launch(python, folder, settings, options.minutes)
        note("run", folder)
        bpy.context.scene.semantic_pose_training.directory = options.directory
        self.report({"INFO"}, "Training has started, and goes on if Blender is closed")


def _start_model(options: Any) -> str | None:
    from ..net.model import SHIPPED, read_info

    if options.start == "nothing":
        return None
    folder = SHIPPED.get(options.start) or as_path(options.start_folder)
    if folder is None:
        raise InputError("Model: choose the folder of the model to start from")
    if read_info(folder).pipeline != options.recipe:
        raise InputError("Start From: that model is of another recipe; start from nothing, or from one of this recipe")
    # A shipped model goes by its name, as its path changes with Blender's version.
    return options.start if options.start in SHIPPED else str(folder)


def _classes(options: Any, offered: tuple[str, ...]) -> tuple[str, ...]:
    named = [name.strip() for name in options.new_classes.split(",") if name.strip()]
    for name in named:
        if name not in (*offered, *BUILTIN_CLASSES):
            raise InputError(f"{name}: your furniture sources have no such class, only: {', '.join(offered) or 'none'}")
    builtin = [label for label in BUILTIN_CLASSES if label in options.builtin_classes]
    classes = builtin + (named or [label for label in offered if label not in BUILTIN_CLASSES])
    if not classes:
        raise InputError("Classes: choose at least one")
    return tuple(dict.fromkeys(classes))


class RunOperator:
    """Mix-in for a button that acts on the run that the panel shows."""

    @staticmethod
    def obstacle(run: "Run") -> str | None:
        raise NotImplementedError

    def act(self, context: bpy.types.Context, run: "Run") -> str:
        """Returns what to tell the user."""
        raise NotImplementedError

    @classmethod
    def poll(cls: Any, context: bpy.types.Context) -> bool:
        run = shown_run(context)
        reason = cls.obstacle(run) if run else "The folder holds no training run"
        if reason:
            cls.poll_message_set(reason)
        return not reason

    def execute(self: Any, context: bpy.types.Context) -> set[str]:
        try:
            self.report({"INFO"}, self.act(context, shown_run(context)))
        except (InputError, OSError) as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class SEMANTIC_POSE_OT_stop_training(RunOperator, bpy.types.Operator):
    """Save the model as it is now, and stop. The run can be resumed"""

    bl_idname = "semantic_pose.stop_training"
    bl_label = "Stop"

    @staticmethod
    def obstacle(run: "Run") -> str | None:
        if run.stopping:
            return "It is saving the model, and then stops"
        return None if run.active else "It is not running"

    def act(self, context: bpy.types.Context, run: "Run") -> str:
        from ..jobs.training import request_stop

        request_stop(run.folder)
        return "Training stops once it has saved the model"


class SEMANTIC_POSE_OT_resume_training(RunOperator, bpy.types.Operator):
    """Go on from the last checkpoint for the time left. A finished run goes on for Minutes more"""

    bl_idname = "semantic_pose.resume_training"
    bl_label = "Resume"

    @staticmethod
    def obstacle(run: "Run") -> str | None:
        return _SET_UP_FIRST if interpreter() is None else "It is running" if run.active else None

    def act(self, context: bpy.types.Context, run: "Run") -> str:
        from ..jobs.training import launch

        more = context.scene.semantic_pose_training.minutes if run.status.state == "finished" else None
        launch(Path(interpreter() or ""), run.folder, minutes=more)
        note("run", run.folder)
        return "Training has resumed"


class SEMANTIC_POSE_OT_use_model(RunOperator, bpy.types.Operator):
    """Detect with this run's model from now on"""

    bl_idname = "semantic_pose.use_model"
    bl_label = "Use This Model"
    bl_options = {"UNDO"}

    @staticmethod
    def obstacle(run: "Run") -> str | None:
        from ..net.training.folder import has_model

        return None if has_model(run.folder) else "The model is saved when the run stops or finishes"

    def act(self, context: bpy.types.Context, run: "Run") -> str:
        context.scene.semantic_pose.detect.model = str(run.folder)
        return f"Detect Furniture now uses {run.folder.name}"


CLASSES = (
    SEMANTIC_POSE_OT_start_training,
    SEMANTIC_POSE_OT_stop_training,
    SEMANTIC_POSE_OT_resume_training,
    SEMANTIC_POSE_OT_use_model,
)
