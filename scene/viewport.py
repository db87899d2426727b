"""Pointing the 3D views at what was just made."""

from collections.abc import Iterable, Iterator

import bpy
from bpy_extras import view3d_utils
from mathutils import Matrix, Vector

_PIVOT_DISTANCE = 3.0


def views(screens: Iterable[bpy.types.Screen]) -> Iterator[bpy.types.SpaceView3D]:
    for screen in filter(None, screens):
        yield from (area.spaces.active for area in screen.areas if area.type == "VIEW_3D")


def show_colors(view: bpy.types.SpaceView3D) -> None:
    """Texture colour shows the clouds' colours, and still shows every other object's material."""
    if view.shading.color_type == "MATERIAL":
        view.shading.color_type = "TEXTURE"
    if view.shading.studio_light == "Default":
        view.shading.studio_light = "paint.sl"  # It is white and even, where the default halves a photo's brightness.
    view.overlay.show_relationship_lines = False


def look_over(view: bpy.types.SpaceView3D, target: Vector, heading: float, distance: float) -> None:
    """Looks down on `target`, along a heading counter-clockwise from +Y."""
    region = view.region_3d
    region.view_perspective = "PERSP"
    region.view_location, region.view_distance = target, distance
    region.view_rotation = (Matrix.Rotation(heading, 3, "Z") @ Matrix.Rotation(1.0, 3, "X")).to_quaternion()


def look_through(view: bpy.types.SpaceView3D, camera: bpy.types.Object) -> None:
    """Orbiting away from the scene's camera turns about the view's old centre, so that moves into its sight."""
    view.region_3d.view_perspective = "CAMERA"
    view.region_3d.view_location = camera.matrix_basis @ Vector((0, 0, -_PIVOT_DISTANCE))


def point_under_mouse(context: bpy.types.Context, event: bpy.types.Event) -> Vector | None:
    """The surface that the mouse is over, in the 3D view that the operator started in."""
    for region in context.area.regions:
        pixel = event.mouse_x - region.x, event.mouse_y - region.y
        if region.type == "WINDOW" and 0 <= pixel[0] < region.width and 0 <= pixel[1] < region.height:
            origin = view3d_utils.region_2d_to_origin_3d(region, region.data, pixel)
            direction = view3d_utils.region_2d_to_vector_3d(region, region.data, pixel)
            hit, location, *_ = context.scene.ray_cast(context.evaluated_depsgraph_get(), origin, direction)
            return location if hit else None
    return None
