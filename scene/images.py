"""A capture's images, packed into the .blend file under their titles."""

from collections.abc import Mapping

import bpy

from .records import KEY

_HEAT_MAP = " Heat Map"


def set_images(capture: bpy.types.Object, files: Mapping[str, bytes]) -> None:
    for title, file in files.items():
        image = capture[KEY]["images"][title] = bpy.data.images.new(f"{capture.name} {title}", 1, 1)
        image.pack(data=file, data_len=len(file))
        image.source = "FILE"
        if title == "Depth":
            image.colorspace_settings.is_data = True


def set_heat_maps(capture: bpy.types.Object, files: Mapping[str, bytes]) -> None:
    """They belong to one detection, so the last one's go even if this one has none."""
    bpy.data.batch_remove(images_of(capture, heat_maps=True).values())
    set_images(capture, {name.title() + _HEAT_MAP: file for name, file in files.items()})


def images_of(capture: bpy.types.Object, heat_maps: bool) -> dict[str, bpy.types.Image]:
    """Either the heat maps or the others, by title."""
    images = capture[KEY]["images"].items()
    return {title: image for title, image in images if image and title.endswith(_HEAT_MAP) == heat_maps}
