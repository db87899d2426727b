"""Pictures of a result: the frame with its boxes, beside the placed models seen from the same camera."""

import colorsys
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..furniture.classes import CLASSES
from ..furniture.library import Library
from ..furniture.mesh import join
from ..furniture.placed import posed_model
from ..rgbd.box import Box
from ..rgbd.files import replacing
from ..rgbd.frame import Frame, inverse, resample, transform
from ..rgbd.result import Result
from .raster import rasterise

_SIDE = 640
_SUPERSAMPLING = 2
_NEAR = 0.1
_EDGES = [(i + up, (i + 1) % 4 + up) for i in range(4) for up in (0, 4)] + [(i, i + 4) for i in range(4)]
_NEAR_TO_FAR = np.array([[253, 231, 150], [240, 130, 70], [150, 60, 120], [40, 40, 110]])


def write_picture(path: Path, frame: Frame, result: Result) -> None:
    """The file's suffix chooses the image format."""
    with replacing(path) as partial:
        draw_result(frame, result).save(partial, Image.registered_extensions()[path.suffix.lower()], compress_level=1)


def draw_result(frame: Frame, result: Result, library: Library | None = None) -> Image.Image:
    rows, columns = frame.depth.shape
    height, width = (round(side * _SIDE / max(rows, columns)) * _SUPERSAMPLING for side in (rows, columns))
    photo = Image.fromarray(depth_colors(frame.depth) if frame.color is None else frame.color)
    photo = photo.resize((width, height), Image.Resampling.BILINEAR)
    intrinsics = frame.intrinsics.resized(width / columns, height / rows)
    large = replace(frame, depth=resample(frame.depth, (height, width)), intrinsics=intrinsics)
    camera_from_world = inverse(result.world_from_camera)

    picture = Image.new("RGB", (2 * width, height))
    picture.paste(_with_models(photo, large, camera_from_world, result.objects or (), library), (width, 0))
    for box in result.objects or ():
        _draw_box(photo, large, camera_from_world, box)
    picture.paste(photo)
    return picture.reduce(_SUPERSAMPLING)


def class_color(label: str) -> tuple[int, int, int]:
    number = CLASSES.index(label) if label in CLASSES else zlib.crc32(label.encode())
    red, green, blue = colorsys.hsv_to_rgb(number * 0.381966 % 1, 0.6, 1.0)  # The golden angle keeps hues apart.
    return round(red * 255), round(green * 255), round(blue * 255)


def depth_colors(depth: np.ndarray) -> np.ndarray:
    """(H, W, 3) uint8: light where near, dark blue where far, and black without depth."""
    seen = depth > 0
    near, far = np.percentile(depth[seen][::7], [1, 99]) if seen.any() else (0, 1)
    stops = np.linspace(1, 255, len(_NEAR_TO_FAR))
    palette = np.stack([np.interp(np.arange(256), stops, channel, left=0) for channel in _NEAR_TO_FAR.T], axis=1)
    shades = (1 + 254 * ((depth - near) / max(far - near, 1e-3)).clip(0, 1)).astype(np.uint8)
    return palette.astype(np.uint8).take(shades * seen, axis=0)


def _with_models(
    photo: Image.Image, frame: Frame, camera_from_world: np.ndarray, boxes: Sequence[Box], library: Library | None
) -> Image.Image:
    backdrop = photo.convert("L").point(lambda shade: 30 + shade // 2).convert("RGB")
    if not boxes:
        return backdrop
    models = [posed_model(box, library) for box in boxes]
    whole = join(models)
    _, face_index = rasterise(whole.vertices, whole.faces, camera_from_world, frame.intrinsics, photo.size[::-1])
    corners = whole.vertices[whole.faces]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    shade = 0.45 + 0.55 * abs(normals @ [0.25, -0.45, 0.85])
    tints = np.repeat([class_color(box.label) for box in boxes], [len(model.faces) for model in models], axis=0)
    colors = (tints * shade[:, None]).clip(0, 255).astype(np.uint8)
    backdrop.paste(Image.fromarray(colors.take(face_index, axis=0)), mask=Image.fromarray(face_index >= 0))
    return backdrop


def _draw_box(photo: Image.Image, frame: Frame, camera_from_world: np.ndarray, box: Box) -> None:
    """The front is the face with a cross."""
    draw, color = ImageDraw.Draw(photo), class_color(box.label)
    corners = transform(camera_from_world, box.corners())
    for edges, width in ((_EDGES, 4), ([(0, 5), (1, 4)], 2)):
        for edge in edges:
            near, far = sorted(corners[list(edge)], key=lambda point: point[2])
            if far[2] > _NEAR:
                if near[2] < _NEAR:
                    near = near + (far - near) * (_NEAR - near[2]) / (far[2] - near[2])
                draw.line(frame.intrinsics.project(np.array([near, far])).ravel().tolist(), color, width)
    top = corners[4:].mean(axis=0)
    if top[2] > _NEAR:
        text = box.label if box.score is None else f"{box.label} {box.score:.2f}"
        x, y = frame.intrinsics.project(top).clip((90, 20), (photo.width - 90, photo.height - 20))
        font = ImageFont.load_default(26)
        draw.text((x, y), text, color, font, anchor="mm", stroke_width=4, stroke_fill="black")
