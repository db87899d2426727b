"""A capture in the scene: a point cloud that is the parent of its camera and furniture, in their own collection.

The cloud's own axes are the levelled world of the result, so users can move the whole capture by moving the cloud.
"""

import io
import math
from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np

from ..jobs.survey import Survey
from ..rgbd.frame import Frame, Intrinsics, transform
from ..rgbd.result import Result
from . import records
from .cameras import TURN, animate, make_camera, use_camera
from .clouds import add_cloud
from .detections import box_of
from .finding import has_frame
from .images import set_images
from .objects import add_child, add_collection, add_object, as_array, remove, scene_from_metres
from .records import KEY, role_of, with_role
from .viewport import look_over, show_colors, views


def add_capture(
    scene: bpy.types.Scene, survey: Survey, world_from_capture: np.ndarray | None = None
) -> bpy.types.Object:
    collection = add_collection(scene, survey.name)
    records.mark(collection, "capture")
    pose = scene_from_metres(scene) @ (np.eye(4) if world_from_capture is None else world_from_capture)
    if len(survey.points):
        capture = add_cloud(collection, survey.name, survey.points, survey.colors, survey.spacing, pose)
    else:
        capture = add_object(collection, survey.name, None, pose)
    records.mark(capture, "capture", images={}, models={})
    set_images(capture, survey.images)
    records.write(capture, "world_from_camera", survey.result.world_from_camera.tolist())
    records.write(capture, "facts", survey.facts)
    if survey.frame:
        capture[KEY]["frame"] = _frame_bytes(survey.frame)
    if survey.intrinsics and survey.shape:
        lens = make_camera(f"{survey.name} Camera", survey.intrinsics, survey.shape)
        camera = add_child(capture, lens.name, lens, survey.result.world_from_camera @ TURN)
        records.mark(camera, "camera")
        if survey.path is not None:
            animate(camera, survey.path)
        elif "Color" in survey.images:
            lens.show_background_images = True
            lens.background_images.new().image = capture[KEY]["images"]["Color"]
    return capture


def add_scan(context: bpy.types.Context, survey: Survey, world_from_capture: np.ndarray) -> bpy.types.Object:
    """A simulated capture lies on the surfaces that it came from, and leaves the view and the camera as they are."""
    capture = add_capture(context.scene, survey, world_from_capture)
    capture[KEY]["simulated"] = True
    for view in views([context.screen]):
        show_colors(view)
    return capture


def present(
    scene: bpy.types.Scene, screens: Iterable[bpy.types.Screen], capture: bpy.types.Object, survey: Survey
) -> None:
    """Gives the scene a new capture's camera, and turns the 3D views to its cloud."""
    if camera := camera_of(capture):
        use_camera(scene, camera)
    if survey.path is not None:
        scene.frame_end = max(scene.frame_end, len(survey.path))
    pose = as_array(capture.matrix_basis)
    low, high = np.percentile(transform(pose, survey.points[::16]), [5, 95], axis=0)
    x, y, _ = pose[:3, :3] @ survey.result.world_from_camera[:3, 2]
    for view in views(screens):
        show_colors(view)
        look_over(view, (low + high) / 2, np.arctan2(-x, y) + 0.3, 1.5 * math.dist(low, high))


def remove_capture(scene: bpy.types.Scene, capture: bpy.types.Object) -> None:
    """Objects that the user added to it stay. If its camera was the scene's, the newest other camera takes over."""
    collections = with_role(capture.users_collection, "capture")
    for child in capture.children:
        if not role_of(child):
            pose = child.matrix_world.copy()
            child.parent = None
            child.matrix_world = pose
    remove([capture, *filter(role_of, capture.children)])
    bpy.data.batch_remove([collection for collection in collections if not (collection.objects or collection.children)])
    if scene.camera is None:
        cameras = (obj for obj in scene.objects if obj.type == "CAMERA")
        scene.camera = max(cameras, key=lambda obj: obj.session_uid, default=None)


def camera_of(capture: bpy.types.Object) -> bpy.types.Object | None:
    return next(iter(with_role(capture.children, "camera")), None)


def align_walls(capture: bpy.types.Object, wall_yaw: float) -> None:
    """A simulated capture stays on the scene that it scanned."""
    if "simulated" not in capture[KEY]:
        capture.rotation_euler = (0, 0, -wall_yaw)


def read_view(capture: bpy.types.Object, detections: Iterable[bpy.types.Object] = ()) -> dict[str, Any]:
    """A task's `frame`, which only a single-frame capture has, and its `result` with the pose and these objects."""
    frame = None
    if has_frame(capture):
        with np.load(io.BytesIO(capture[KEY]["frame"])) as arrays:
            frame = Frame(arrays["depth"], Intrinsics.from_matrix(arrays["intrinsics"]), arrays.get("color"))
    pose = np.array(records.read(capture, "world_from_camera"))
    return {"frame": frame, "result": Result(pose, tuple(map(box_of, detections)), records.read(capture, "extra", {}))}


def _frame_bytes(frame: Frame) -> bytes:
    """The .blend file holds the frame itself, so that detection still works once the capture's files are gone."""
    arrays = {"depth": frame.depth, "intrinsics": frame.intrinsics.matrix}
    if frame.color is not None:
        arrays["color"] = frame.color
    file = io.BytesIO()
    np.savez(file, **arrays)  # type: ignore[arg-type, unused-ignore]
    return file.getvalue()
