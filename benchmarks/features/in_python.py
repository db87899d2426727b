"""The features through Python. Each function prepares a case, and returns the call to time."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import semantic_pose
from semantic_pose.furniture.library import load_library
from semantic_pose.net.detector import detect_and_fit, load_detector
from semantic_pose.net.evaluation import evaluate as evaluation
from semantic_pose.net.fit import scene
from semantic_pose.net.fit.masks import instance_masks
from semantic_pose.net.fusion.room import detect_room
from semantic_pose.net.fusion.scanned import detect_scanned
from semantic_pose.rgbd.dataset import Dataset
from semantic_pose.rgbd.exports import bop, coco, sunrgbd
from semantic_pose.rgbd.readers.capture import open_capture
from semantic_pose.rgbd.readers.options import ReadOptions
from semantic_pose.rgbd.readers.scans import read_scan
from semantic_pose.sim import scan as scanning
from semantic_pose.sim.generation import generate_dataset
from semantic_pose.sim.picture import draw_result
from semantic_pose.sim.raster import rasterise
from semantic_pose.sim.recipe import Recipe
from semantic_pose.sim.rooms.cameras import sample_camera
from semantic_pose.sim.rooms.generate import generate_room
from semantic_pose.sim.rooms.settings import RoomSettings
from semantic_pose.sim.sensors import make_sensor

from .table import GENERATED_FRAMES, SEED, Case

Call = Callable[[], object]


def room(case: Case) -> Call:
    return partial(generate_room, np.random.default_rng(SEED), RoomSettings("classroom", case.room_size))


def scan(case: Case) -> Call:
    rng = np.random.default_rng(SEED)
    made = generate_room(rng, RoomSettings("living_room"))
    pose, sensor = sample_camera(made, rng), make_sensor(size=case.image_size)
    return lambda: scanning.scan(scanning.prepare(made.world), pose, sensor, rng)


def generate(case: Case) -> Call:
    return partial(generate_dataset, case.new_folder(), GENERATED_FRAMES * case.scale, Recipe(SEED, make_sensor()))


def read(case: Case) -> Call:
    return lambda: open_capture(case.depth_file)[0]


def detect(case: Case, **options: Any) -> Call:
    frame = open_capture(case.depth_file)[0]
    return partial(semantic_pose.detect, frame.depth, frame.intrinsics.matrix, frame.color, **options)


def detect_fast(case: Case) -> Call:
    return detect(case, fast=True)


def detect_paper(case: Case) -> Call:
    return detect(case, model=case.paper_model)


def own_furniture(case: Case) -> Call:
    frame, folders = open_capture(case.depth_file)[0], [case.folder / "meshes"]
    return lambda: detect_and_fit(load_detector(), frame, library=load_library(folders, builtin_share=0))


def picture_masks(case: Case) -> Call:
    frame = open_capture(case.depth_file)[0]
    result = detect_and_fit(load_detector(), frame)
    return lambda: (draw_result(frame, result), instance_masks(frame, result))


def refit(case: Case) -> Call:
    frame = open_capture(case.depth_file)[0]
    return partial(scene.refit, frame, detect_and_fit(load_detector(), frame), 0)


def walk(case: Case) -> Call:
    return lambda: detect_room(open_capture(case.folder / "walk"), load_detector())


def scanned_mesh(case: Case) -> Call:
    mesh = read_scan(case.folder / "scan.ply", ReadOptions())
    return partial(detect_scanned, mesh.vertices, mesh.faces, load_detector())


def export_coco(case: Case) -> Call:
    return partial(coco.export_coco, Dataset(case.folder / "set"), case.new_folder())


def export_bop(case: Case) -> Call:
    return partial(bop.export_bop, Dataset(case.folder / "set"), case.new_folder(), rasterise)


def export_sunrgbd(case: Case) -> Call:
    return partial(sunrgbd.export_sunrgbd, Dataset(case.folder / "set"), case.new_folder())


def evaluate(case: Case) -> Call:
    return partial(evaluation.evaluate, Dataset(case.folder / "set"), load_detector())
