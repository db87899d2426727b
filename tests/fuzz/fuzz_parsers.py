"""Fuzzes the parsers that are written here. Anything but a one-line InputError is a failure.

    pip install atheris
    python tests/fuzz/fuzz_parsers.py calibration CORPUS_FOLDER -max_total_time=600

Each target starts from its own small valid files, which are written to the corpus folder.
"""

import shutil
import struct
import sys
import tempfile
import warnings
from pathlib import Path

import atheris
import lzf
import lzfse
import numpy as np

with atheris.instrument_imports(include=["semantic_pose"], exclude=["semantic_pose.rgbd.normals"]):
    from semantic_pose.rgbd.errors import InputError
    from semantic_pose.rgbd.readers.calibration_files import read_calibration
    from semantic_pose.rgbd.readers.images import read_depth
    from semantic_pose.rgbd.readers.layouts.azure_kinect import AzureRecording
    from semantic_pose.rgbd.readers.limits import blaming
    from semantic_pose.rgbd.readers.lzfse_blocks import unpack_lzfse
    from semantic_pose.rgbd.readers.pcd import read_pcd
    from semantic_pose.rgbd.readers.poses import read_trajectory

DEPTH = (2000 + np.arange(64)).astype(">u2").tobytes()
POINTS = np.ones(12, "<f4").tobytes()
PACKED = lzf.compress(POINTS)
PCD = b"FIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F U\nCOUNT 1 1 1 1\nWIDTH 3\nHEIGHT 1\nDATA "


def calibration(path):
    for suffix in (".txt", ".yaml", ".xml"):
        path = path.rename(path.with_suffix(suffix))
        try:
            camera = read_calibration(path, (640, 480))
        except InputError as error:
            assert "\n" not in str(error)
            continue
        with blaming(path):
            fitted = camera.fitted((640, 480))
        assert np.isfinite(fitted.intrinsics.matrix).all() and fitted.intrinsics.fx > 50


def poses(path):
    for pose in read_trajectory(path).poses:
        assert pose is None or abs(np.linalg.det(pose) - 1) < 0.1


def pgm(path):
    assert read_depth(path.rename(path.with_suffix(".pgm"))).ndim == 2


def pcd(path):
    assert read_pcd(path).points.shape[2] == 3


def matroska(path):
    with blaming(path):
        recording = AzureRecording(path)
        recording.depth(0)
        recording.color(0)


def lzfse_blocks(path):
    with blaming(path):
        unpack_lzfse(path.read_bytes())


def element(name, content):
    return bytes.fromhex(name) + (len(content) | 1 << 14).to_bytes(2) + content


TRACK = element("d7", b"\1") + element("536e", b"DEPTH") + element("b0", b"\x08") + element("ba", b"\x08")
ATTACHED = element("61a7", element("466e", b"calibration.json") + element("465c", b"{}"))
SEEDS = {
    calibration: [
        b"525 0 320\n0 525 240\n0 0 1",
        b"Resolution x,640\nResolution y,480\nFx;525,5\nfy=525\nPPx 320\ncy: 240",
        b'{"depth": {"K": [525, 0, 320, 0, 525, 240, 0, 0, 1], "D": [0.1, 0], "depth_scale": 1, "w": 640, "h": 480}}',
        b"<a><K><data>525 0 320 0 525 240 0 0 1</data></K></a>",
        b"[ 640x480  p[320 240]  f[525 525]  Brown Conrady [0 0 0 0 0] ]",
        b"m_depthWidth = 640\nm_depthShift = 1000\nm_calibrationDepthIntrinsic = 525 0 320 0 525 240 0 0 1",
        b"width\n640\nheight\n480\ncamera matrix\n525 0 320\n0 525 240\n0 0 1\ndistortion\n0.1 0 0 0 0",
        b'{"rectified.2.fx": 525, "rectified.2.fy": 525, "rectified.2.ppx": 320, "rectified.2.width": 640}',
        b"%YAML:1.0\ncameraMatrix: !!opencv-matrix\n  data: [525, 0, 320, 0, 525, 240, 0, 0, 1]",
    ],
    poses: [
        b"0 0 1\n1 0 0 2\n0 1 0 0\n0 0 1 0\n0 0 0 1",
        b"# t x y z qw qx qy qz\n1.5 1 2 3 0 0 0 1",
        b"1,0,0,0,0,1,0,0,0,0,1,0",
    ],
    pgm: [b"P5\n# c\n8 8 65535\n" + DEPTH, b"P2 8 8 999\n" + b"7 " * 64],
    pcd: [
        PCD + b"binary\n" + POINTS,
        PCD + b"ascii\n" + b"1 2 nan 4\n" * 3,
        PCD + b"binary_compressed\n" + struct.pack("<II", len(PACKED), len(POINTS)) + PACKED,
    ],
    matroska: [element("1a45dfa3", b"") + element("ae", TRACK) + ATTACHED + element("a3", b"\x81\0\0\0" + DEPTH)],
    lzfse_blocks: [lzfse.compress(data) for data in (b"abc", DEPTH * 4, DEPTH * 60)],
}


def main():
    target, corpus = {target.__name__: target for target in SEEDS}[sys.argv.pop(1)], Path(sys.argv[1])
    corpus.mkdir(parents=True, exist_ok=True)
    for index, seed in enumerate(SEEDS[target]):
        (corpus / f"seed{index}").write_bytes(seed)
    scratch = Path(tempfile.mkdtemp())

    def run(data):
        (scratch / "input").write_bytes(data)
        # A warning would be a second line on the user's terminal.
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", RuntimeWarning)
            try:
                target(scratch / "input")
            except InputError as error:
                assert "\n" not in str(error) and str(error).startswith(str(scratch))
        assert not caught, caught[0]

    atheris.Setup(sys.argv, run)
    try:
        atheris.Fuzz()
    finally:
        shutil.rmtree(scratch)


if __name__ == "__main__":
    main()
