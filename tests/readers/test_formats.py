"""Single files: any values come back from each format, and a bad file is refused in one line."""

import io
import struct
import sys
import zipfile

import lzf
import numpy as np
import OpenEXR
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from semantic_pose.rgbd.errors import InputError
from semantic_pose.rgbd.frame import Intrinsics
from semantic_pose.rgbd.readers.capture import open_capture
from semantic_pose.rgbd.readers.options import ReadOptions
from semantic_pose.rgbd.readers.scans import is_scan, read_scan
from semantic_pose.rgbd.readers.source import open_source

CAMERA = Intrinsics(30, 30, 15.5, 11.5)


def pcd(path, depth, coding):
    points = np.where(depth[..., None] > 0, CAMERA.unproject(depth), np.nan).reshape(-1, 3).astype("<f4")
    table = np.c_[points, np.full(len(points), 0x102030, "<u4").view("<f4")]
    packed = lzf.compress(table.T.tobytes(), 2 * table.nbytes)
    body = {
        "ascii": "\n".join(" ".join(f"{value:.9g}" for value in row) for row in table).encode(),
        "binary": table.tobytes(),
        "binary_compressed": struct.pack("<II", len(packed), table.nbytes) + packed,
    }
    header = f"# .PCD\nFIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F F\nWIDTH 32\nHEIGHT 24\nDATA {coding}\n"
    path.write_bytes(header.encode() + body[coding])


def mm(depth, kind="u2"):
    return np.rint(depth * 1000).astype(kind)


def element(name, content):
    return bytes.fromhex(name) + (len(content) | 1 << 28).to_bytes(4) + content


def mkv(path, depth):
    video = element("e0", element("b0", bytes([32])) + element("ba", bytes([24])))
    tracks = element("1654ae6b", element("ae", element("d7", b"\2") + element("536e", b"DEPTH") + video))
    cluster = element("1f43b675", element("e7", b"\0") + element("a3", b"\x82\0\0\x80" + mm(depth, ">u2").tobytes()))
    path.write_bytes(element("1a45dfa3", b"") + element("18538067", tracks + cluster))


WRITERS = {
    "a.png": lambda path, depth: Image.fromarray(mm(depth)).save(path),
    "a.tif": lambda path, depth: Image.fromarray(mm(depth)).save(path),
    "float.tiff": lambda path, depth: Image.fromarray(depth).save(path),
    "a.pgm": lambda path, depth: path.write_bytes(b"P5\n# mm\n32 24\n9999\n" + mm(depth, ">u2").tobytes()),
    "little.pgm": lambda path, depth: path.write_bytes(b"P5 32 24 65535\n" + mm(depth, "<u2").tobytes()),
    "text.pgm": lambda path, depth: path.write_text("P2 32 24 65535\n" + " ".join(map(str, mm(depth).ravel()))),
    "a.npy": lambda path, depth: np.save(path, np.where(depth > 0, depth, np.nan)[..., None].astype(">f8")),
    "mm.npy": lambda path, depth: np.save(path, depth * 1000),
    "a.npz": lambda path, depth: np.savez_compressed(path, rgb=np.zeros(3), depth=mm(depth, "i4")),
    "grey.exr": lambda path, depth: OpenEXR.File({}, {"RGB": np.dstack([depth] * 3)}).write(str(path)),
    "pass.exr": lambda path, depth: OpenEXR.File(
        {}, {"Layer.Combined.R": depth * 0, "Layer.Depth.Z": np.where(depth > 0, depth, np.float32(1e10))}
    ).write(str(path)),
    "a.mkv": mkv,
} | {f"{c}.pcd": lambda path, depth, c=c: pcd(path, depth, c) for c in ("ascii", "binary", "binary_compressed")}


def slope(seed):
    rng = np.random.default_rng(seed)
    depth = 1 / (rng.uniform(0.35, 0.55) + np.linspace(0, 0.2, 24)[:, None] + rng.normal(0, 0.002, (24, 32)))
    return np.where(rng.random(depth.shape) < 0.02, 0, depth).astype(np.float32)


def read(path, **options):
    return open_capture(path, ReadOptions(**{"intrinsics": CAMERA} | options))[0]


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=5)
@given(seed=st.integers(0, 1000), kept=st.floats(0, 0.9))
def test_a_format_reads_back_and_its_truncation_is_refused(name, tmp_path_factory, seed, kept):
    path = tmp_path_factory.mktemp("format") / name
    WRITERS[name](path, slope(seed))
    frame = read(path)
    assert frame.depth.dtype == np.float32 and abs(frame.depth - slope(seed)).max() < 1e-3
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match=name) as refusal:
        read(path)
    assert "\n" not in str(refusal.value)


def test_a_pcd_gives_its_camera_and_colours(tmp_path):
    pcd(tmp_path / "a.pcd", slope(0), "ascii")
    frame = read(tmp_path / "a.pcd", intrinsics=None)
    assert vars(frame.intrinsics) == pytest.approx(vars(CAMERA), abs=1e-3)
    assert frame.color[0, 0].tolist() == [0x10, 0x20, 0x30]


def huge_npy():
    np.lib.format.write_array_header_1_0(
        data := io.BytesIO(), {"descr": "<f4", "fortran_order": False, "shape": (10**5,) * 2}
    )
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.png", b"", "empty"),
        ("a.png", b"words", "not an image"),
        ("a.png", np.zeros((24, 32), np.uint16), "zero or NaN"),
        ("a.png", np.full((24, 32), 65535, np.uint16), "within range"),
        ("a.png", np.ones((24, 32), np.uint8), "8-bit"),
        ("a.npy", np.full((24, 32), np.nan), "zero or NaN"),
        ("a.npy", np.array([{}]), "pickled"),
        ("a.npy", np.ones((5, 24, 32)), "not one depth image"),
        ("a.npy", huge_npy(), "over the limit"),
        ("a.pgm", b"P5 90000 90000 65535\n", "over the limit"),
        ("a.pcd", b"FIELDS x y z\nWIDTH 90000\nHEIGHT 90000\nDATA binary\n", "points"),
        ("a.raw", b"12", "metadata"),
        ("a.r3d", b"12", "damaged"),
        ("a.doc", b"12", "not a kind of file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files(tmp_path, save, name, content, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read(save(tmp_path / name, content))


def test_an_archive_member_is_refused_before_it_is_unpacked(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.r3d", "w") as archive:
        archive.writestr("rgbd/0.depth", b"bvxn" + struct.pack("<II", 2**31, 0) + b"bvx$")
    with pytest.raises(InputError, match="over the limit"):
        read(tmp_path / "a.r3d")


def test_a_given_picture_of_another_shape(tmp_path, save):
    with pytest.raises(InputError, match=r"c\.png: .*another shape"):
        read(save(tmp_path / "a.npy", slope(0)), color=save(tmp_path / "c.png", np.zeros((20, 60, 3), np.uint8)))


@pytest.mark.parametrize("name", ["a.ply", "a.obj", "a.glb"])
def test_scans(tmp_path, name):
    mesh = trimesh.creation.box((4, 2.5, 3)).subdivide()
    mesh.visual.vertex_colors = [200, 100, 50, 255]
    mesh.export(path := tmp_path / name)
    scan = read_scan(path)
    assert is_scan(path) and scan.faces.shape == (48, 3) and scan.facts["extent_m"] == [4, 2.5, 3]
    assert scan.colors[0].tolist() == [200, 100, 50]
    mesh.apply_scale(1000).export(path)
    with pytest.raises(InputError, match="--depth-scale"):
        read_scan(path)
    assert read_scan(path, ReadOptions(depth_scale=1000)).facts["extent_m"] == [4, 2.5, 3]
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(InputError, match=name):
        read_scan(path)


def test_a_cloud(tmp_path):
    trimesh.PointCloud(np.eye(3) * 2, colors=[[9, 8, 7, 255]] * 3).export(tmp_path / "a.ply")
    scan = read_scan(tmp_path / "a.ply")
    assert scan.faces is None and scan.colors.tolist() == [[9, 8, 7]] * 3


@pytest.mark.parametrize(("encoding", "gap"), [("utf-8-sig", " "), ("cp1252", " "), ("utf-8", "\t")])
def test_an_obj_as_editors_save_it(tmp_path, save, monkeypatch, encoding, gap):
    monkeypatch.setitem(sys.modules, "charset_normalizer", None)  # trimesh would use it, and does not install it.
    text = "v 0 0 0\nv 4 0 0\nv 0 3 0\nv 0 0 2\nf 1 2 3\n# Büro\n".replace(" ", gap)
    scan = read_scan(save(tmp_path / "a.obj", text.encode(encoding)))
    assert scan.vertices[scan.faces].tolist() == [[[0, 0, 0], [4, 0, 0], [0, 3, 0]]]


@pytest.mark.parametrize(("comment", "faces"), [("PCL", "element face 0\n"), ("Büro", "")])
def test_a_binary_ply_as_pcl_and_older_tools_write_it(tmp_path, save, comment, faces):
    properties = "".join(f"property float {axis}\n" for axis in "xyz")
    header = f"ply\nformat binary_little_endian 1.0\ncomment {comment}\nelement vertex 3\n{properties}{faces}"
    header += "element camera 1\nproperty float view_px\nend_header\n"
    save(tmp_path / "a.ply", header.encode("latin-1") + np.eye(3, dtype="<f4").tobytes() + bytes(4))
    assert open_source(tmp_path, ReadOptions()).vertices.tolist() == np.eye(3).tolist()


def test_a_compressed_glb_is_refused_as_that(tmp_path, save):
    text = b'{"extensionsRequired": ["KHR_draco_mesh_compression"]}'
    with pytest.raises(InputError, match=r"a\.glb: .*Draco"):
        read_scan(save(tmp_path / "a.glb", b"glTF" + struct.pack("<3I", 2, 20 + len(text), len(text)) + b"JSON" + text))


def test_a_scan_in_map_coordinates_is_refused_and_not_rounded(tmp_path, save):
    text = "v 500000 5400000 0\nv 500004.1 5400000 0\nv 500000 5400003.2 2\nf 1 2 3\n"
    with pytest.raises(InputError, match=r"a\.obj: it lies 5,400 km from its origin"):
        read_scan(save(tmp_path / "a.obj", text))


@pytest.mark.parametrize("kind", ["1U", "S", "F4,F"])
def test_a_pcd_header_cannot_name_other_number_types(tmp_path, save, kind):
    header = f"FIELDS x y z\nSIZE 4 4 4\nTYPE F F {kind}\nWIDTH 2\nHEIGHT 2\nDATA binary\n"
    with pytest.raises(InputError, match="TYPE other than"):
        open_capture(save(tmp_path / "a.pcd", header.encode() + bytes(200)))[0]
