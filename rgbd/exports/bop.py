"""The BOP layout for 6D pose: a model for each object, and scenes of images with poses and masks. Millimetres."""

from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist

from ..box import Box
from ..dataset import Dataset, encode_png, millimetres, write_files
from ..frame import Frame, Intrinsics, inverse
from .common import Progress, Sample, json_bytes, new_folder, pixel_box, samples

Shape = tuple[np.ndarray, np.ndarray]
Rasteriser = Callable[[np.ndarray, np.ndarray, np.ndarray, Intrinsics, tuple[int, int]], tuple[np.ndarray, np.ndarray]]

FRAMES_PER_SCENE = 1000
_MILLIMETRES = 1000


def export_bop(dataset: Dataset, out: Path, rasterise: Rasteriser, progress: Progress = None) -> None:
    """`rasterise` (sim.raster's) draws whole silhouettes. An object whose mesh the set lacks has its box as a model."""
    model_ids: dict[object, int] = {}
    models: dict[int, dict[str, Any]] = {}
    tables: dict[str, dict[int, Any]] = {"scene_camera": {}, "scene_gt": {}, "scene_gt_info": {}}
    with new_folder(out) as folder:
        for index, sample in enumerate(samples(dataset, progress)):
            scene_id, image_id = divmod(index, FRAMES_PER_SCENE)
            scene, frame = folder / "train_pbr" / f"{scene_id:06}", sample.frame
            camera_from_world = inverse(sample.truth.world_from_camera)
            files = {
                f"rgb/{image_id:06}.jpg": sample.jpeg,
                f"depth/{image_id:06}.png": encode_png(millimetres(frame.depth)),
            }
            poses, facts = [], []
            for number, (box, visible) in enumerate(sample.objects):
                key, shape, exact = _model(dataset, sample, box)
                if key not in model_ids:
                    model_ids[key] = len(model_ids) + 1
                    models[model_ids[key]] = _write_model(folder, model_ids[key], shape) | {"class": box.label}
                camera_from_model = camera_from_world @ box.world_from_box
                poses.append({"obj_id": model_ids[key], **_pose(camera_from_model, "m2c")})
                whole, fact = _silhouette(rasterise, shape, camera_from_model, frame, visible)
                if not exact:
                    fact["visib_fract"] = box.extra.get("visible_fraction", fact["visib_fract"])
                facts.append(fact)
                for kind, mask in (("mask", whole), ("mask_visib", visible)):
                    files[f"{kind}/{image_id:06}_{number:06}.png"] = encode_png(mask * np.uint8(255))
            camera = {"cam_K": frame.intrinsics.matrix.ravel().tolist(), "depth_scale": 1.0}
            tables["scene_camera"][image_id] = camera | _pose(camera_from_world, "w2c")
            tables["scene_gt"][image_id], tables["scene_gt_info"][image_id] = poses, facts
            if image_id == FRAMES_PER_SCENE - 1 or index == len(dataset) - 1:
                files |= {f"{name}.json": json_bytes(table) for name, table in tables.items()}
                tables = {name: {} for name in tables}
            write_files(scene, files)
        height, width = frame.depth.shape
        camera = asdict(frame.intrinsics) | {"width": width, "height": height, "depth_scale": 1.0}
        write_files(folder, {"camera.json": json_bytes(camera), "models/models_info.json": json_bytes(models)})


def _model(dataset: Dataset, sample: Sample, box: Box) -> tuple[object, Shape, bool]:
    """What tells the model from others, its triangles around the box's centre, and whether they are the true ones."""
    if mesh := dataset.mesh(sample.truth, box):
        return (sample.truth.extra["room"], box.extra["id"]), mesh, True
    cuboid = trimesh.creation.box(box.size)
    return (box.label, box.size), (cuboid.vertices, cuboid.faces), False


def _write_model(folder: Path, model_id: int, shape: Shape) -> dict[str, Any]:
    vertices = shape[0].astype(float) * _MILLIMETRES
    ply = trimesh.exchange.ply.export_ply(trimesh.Trimesh(vertices, shape[1], process=False), vertex_normal=True)
    write_files(folder, {f"models/obj_{model_id:06}.ply": ply})
    # Joggling lets a flat model have a hull too.
    diameter = pdist(vertices[ConvexHull(vertices, qhull_options="QJ").vertices]).max()
    extents = {"min": vertices.min(axis=0), "size": np.ptp(vertices, axis=0)}
    return {"diameter": diameter} | {
        f"{name}_{axis}": value for name, values in extents.items() for axis, value in zip("xyz", values, strict=True)
    }


def _pose(transform: np.ndarray, suffix: str) -> dict[str, Any]:
    return {
        f"cam_R_{suffix}": transform[:3, :3].ravel().round(8).tolist(),
        f"cam_t_{suffix}": (transform[:3, 3] * _MILLIMETRES).round(3).tolist(),
    }


def _silhouette(
    rasterise: Rasteriser, shape: Shape, camera_from_model: np.ndarray, frame: Frame, visible: np.ndarray
) -> tuple[np.ndarray, dict[str, Any]]:
    """The object's mask with nothing in front, and its `scene_gt_info` entry.

    As in BOP's toolkit, the counts take in a border of one image on every side, so that cut-off parts count as unseen.
    """
    (height, width), intrinsics = visible.shape, frame.intrinsics
    wide = replace(intrinsics, cx=intrinsics.cx + width, cy=intrinsics.cy + height)
    canvas = rasterise(*shape, camera_from_model, wide, (3 * height, 3 * width))[1] >= 0
    whole = canvas[height : 2 * height, width : 2 * width]
    whole |= visible
    bounds = pixel_box(canvas)
    count_all, count_visible = int(np.count_nonzero(canvas)), int(np.count_nonzero(visible))
    return whole, {
        "bbox_obj": [bounds[0] - width, bounds[1] - height, *bounds[2:]] if bounds else [-1] * 4,
        "bbox_visib": pixel_box(visible) or [-1] * 4,
        "px_count_all": count_all,
        "px_count_valid": int(np.count_nonzero(whole & (frame.depth > 0))),
        "px_count_visib": count_visible,
        "visib_fract": count_visible / max(count_all, 1),
    }
