"""Times each operator on a warm worker, and how much of that time Blender's own process is busy.

The busy time bounds how long the window can be blocked. It includes evaluating the changed scene.
"""

import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import bpy
from captures import REPEATS, SCANNED_FRAMES, long_sequence
from meshing import joined_mesh
from walkthroughs import record_walk

import semantic_pose
from semantic_pose.furniture.mesh import Material, Mesh
from semantic_pose.rgbd.readers.capture import open_capture
from semantic_pose.scene.meshes import make_mesh
from semantic_pose.scene.objects import select_only

ROUNDS = 7


def measure(title: str, action: Callable[[int], object], rounds: int = ROUNDS, tidy: bool = False) -> None:
    """With `tidy`, the capture that each round adds is removed again."""
    walls, busy = [], []
    for number in range(rounds + 1):
        wall, cpu = time.perf_counter(), time.process_time()
        action(number)
        bpy.context.view_layer.update()
        walls.append(time.perf_counter() - wall)
        busy.append(time.process_time() - cpu)
        if tidy:
            bpy.ops.semantic_pose.remove_capture()
    print(
        f"{title:44}{statistics.median(walls[1:]):9.3f}{statistics.median(busy[1:]):9.3f}{max(busy[1:]):9.3f}",
        flush=True,
    )


def measure_whole_rooms(folder: Path) -> None:
    ops, frames = bpy.ops.semantic_pose, f"{SCANNED_FRAMES * REPEATS:,} frames"
    poses, _ = record_walk(folder / "walk", 0, SCANNED_FRAMES)
    long_sequence(folder / "walk", folder / "long", poses)
    measure(f"Import Folder, {frames}", lambda _: ops.import_folder(directory=str(folder / "long")), 1)
    measure(f"Detect Furniture, {frames}", lambda _: ops.detect_furniture(), 1)
    vertices, faces = joined_mesh(list(open_capture(folder / "walk")), poses)
    scan = bpy.data.objects.new("Scan", make_mesh("Scan", Mesh.of(vertices, faces, Material())))
    bpy.context.scene.collection.objects.link(scan)

    def detect(_: int) -> None:
        select_only(bpy.context, scan)
        ops.detect_in_selected()

    measure(f"Detect in Selected, {len(faces) / 1e6:.1f} M triangles", detect, 1)


def main() -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    start = time.process_time()
    semantic_pose.register()
    print(f"Enabling: {time.process_time() - start:.3f} s\n\n{'seconds':44}{'wall':>9}{'busy':>9}{'worst':>9}")
    ops = bpy.ops.semantic_pose
    measure("Generate Room", lambda seed: ops.generate_room(seed=100 + seed), 20)
    measure(
        "Generate Room, 12 x 12 m classroom", lambda seed: ops.generate_room(seed=seed, kind="classroom", size=(12, 12))
    )
    ops.generate_room(seed=7, kind="living_room")
    measure("Simulate Kinect", lambda _: ops.simulate_kinect(), tidy=True)
    with tempfile.TemporaryDirectory() as folder:
        for title, size in (("640x480", (0, 0)), ("2024x1518", (2024, 1518))):
            ops.simulate_kinect(output=str(Path(folder, title)), resolution=size)
            ops.remove_capture()
            depth = str(Path(folder, title, "depth", "scan_000000.png"))
            measure(f"Import Capture, {title}", lambda _, depth=depth: ops.import_capture(filepath=depth), tidy=True)
            ops.import_capture(filepath=depth)
            measure(f"Detect Furniture, {title}", lambda _: ops.detect_furniture())
            measure(f"Detect Furniture, {title}, fast", lambda _: ops.detect_furniture(fast=True))
            ops.remove_capture()
    for side in (500, 1581):
        bpy.ops.mesh.primitive_grid_add(x_subdivisions=side, y_subdivisions=side, size=3, location=(0, 0, 0.01))
        grid = bpy.context.object
        measure(f"Simulate Kinect, {2 * side**2 / 1e6:.1f} M triangles", lambda _: ops.simulate_kinect(), 2, tidy=True)
        bpy.data.meshes.remove(grid.data)
    with tempfile.TemporaryDirectory() as folder:
        measure_whole_rooms(Path(folder))
    semantic_pose.unregister()


if __name__ == "__main__":
    main()
