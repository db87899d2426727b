"""Looking at a capture's images, and removing it."""

import bpy

from ..scene.finding import active_capture
from .running import JobOperator

NO_CAPTURE = "Import a capture or simulate a scan first"


class OnCapture(JobOperator):
    """Mix-in for an operator on the active capture."""

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if active_capture(context) else NO_CAPTURE


class SEMANTIC_POSE_OT_remove_capture(OnCapture, bpy.types.Operator):
    """Delete the active capture with its camera, images and furniture"""

    bl_idname = "semantic_pose.remove_capture"
    bl_label = "Remove Capture"

    def execute(self, context: bpy.types.Context) -> set[str]:
        from ..scene.captures import remove_capture

        remove_capture(context.scene, active_capture(context))
        return {"FINISHED"}


class SEMANTIC_POSE_OT_show_image(bpy.types.Operator):
    """Open this image in a new window"""

    bl_idname = "semantic_pose.show_image"
    bl_label = "Show Image"
    bl_options = {"INTERNAL"}

    image: bpy.props.StringProperty()

    def execute(self, context: bpy.types.Context) -> set[str]:
        bpy.ops.wm.window_new()
        area = context.window_manager.windows[-1].screen.areas[0]
        area.type = "IMAGE_EDITOR"
        area.spaces.active.image = bpy.data.images[self.image]
        return {"FINISHED"}


CLASSES = (SEMANTIC_POSE_OT_remove_capture, SEMANTIC_POSE_OT_show_image)
