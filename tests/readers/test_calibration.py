import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from semantic_pose.rgbd.errors import InputError
from semantic_pose.rgbd.frame import Intrinsics
from semantic_pose.rgbd.readers.calibration import Calibration
from semantic_pose.rgbd.readers.calibration_files import read_calibration
from semantic_pose.rgbd.readers.capture import open_capture
from semantic_pose.rgbd.readers.limits import RefusalError
from semantic_pose.rgbd.readers.options import ReadOptions, parse_intrinsics

TEXTS = [
    ("txt", "FX 0 CX\n0 FY CY\n0 0 1"),
    ("txt", "Camera 1, measured 2024\r\n\r\nFX\t0\tCX # first row\r\n0\tFY\tCY\r\n0\t0\t1\r\n"),
    ("txt", "K = [FX, 0, CX; 0, FY, CY; 0, 0, 1];"),
    ("txt", "[[FX 0. CX]\n [0. FY CY]\n [0. 0. 1.]]"),
    ("txt", "FX 0 CX 0\n0 FY CY 0\n0 0 1 0\n0 0 0 1"),
    ("txt", "FX 0 0 0 FY 0 CX CY 1"),
    ("txt", "FX FY CX CY"),
    ("txt", "Fy: FY\nFx = FX\ncx CX\nC_y=CY"),
    ("txt", "fx_color = 1170\nfx_depth = FX\nfy_depth = FY\ncx_depth = CX\ncy_depth = CY"),
    ("ini", "[depth]\nfx=FX\nfy=FY\ncx=CX\ncy=CY"),
    ("txt", "[ 640x480  p[CX CY]  f[FX FY]  Brown Conrady [0 0 0 0 0] ]"),
    ("txt", "m_calibrationColorIntrinsic = 9 0 3 0 9 2 0 0 1\nm_calibrationDepthIntrinsic = FX 0 CX 0 FY CY 0 0 1"),
    (
        "txt",
        "[image]\n\nwidth\n640\n\nheight\n480\n\n[ir]\n\ncamera matrix\nFX 0 CX\n0 FY CY\n0 0 1\n\nprojection\n1 0",
    ),
    ("xml", '<?xml version="1.0"?>\n<a><K><dt>d</dt><data>\n FX 0. CX 0.\n FY CY 0 0 1</data></K></a>'),
    ("csv", "FX,0,CX,\n,,,\n0,FY,CY,\n0,0,1,"),
    ("csv", 'sep=;\n"FX";"0";"CX"\n0;FY;CY\n0;0;1'),
    ("csv", "cx,cy,fx,fy\nCX,CY,FX,FY"),
    ("csv", "camera,cx,cy,fx,fy,checked\nD435,CX,CY,FX,FY,yes"),
    ("json", '// depth\n{"Fx": FX, "Fy": FY, "ppx": CX, "ppy": CY, "coeffs": [0, 0, 0, 0, 0]}'),
    ("json", '{"color": {"K": [9, 0, 3, 0, 9, 2, 0, 0, 1]}, "depth": {"K": [[FX, 0, CX], [0, FY, CY], [0, 0, 1]]}}'),
    ("yaml", "%YAML:1.0\n---\ncamera_matrix: !!opencv-matrix\n  data: [ FX, 0., CX, 0.,\n    FY, CY, 0., 0., 1. ]"),
    ("yaml", "height: 480\nwidth: 640\nk: [FX, 0, CX, 0, FY, CY, 0, 0, 1]\nroi:\n  width: 0\n---\nheight: 480"),
    ("yaml", "%YAML:1.0\nCamera.fx: FX\nCamera.fy: FY\nCamera.cx: CX\nCamera.cy: CY"),
]
DECIMAL_COMMAS = [
    ("csv", "FX;0;CX\n0;FY;CY\n0;0;1"),
    ("txt", "FX 0 CX\n0 FY CY\n0 0 1"),
    ("csv", '"FX","FY","CX","CY"'),
]


@given(
    values=st.tuples(*[st.floats(100, 2000)] * 4),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_every_spelling_reads_like_the_clean_file(tmp_path_factory, values, encoding):
    folder = tmp_path_factory.mktemp("calibration")
    for mark, texts in ((".", TEXTS), (",", DECIMAL_COMMAS)):
        for suffix, text in texts:
            for name, value in zip(("FX", "FY", "CX", "CY"), values, strict=True):
                text = text.replace(name, repr(value).replace(".", mark))
            (folder / f"k.{suffix}").write_bytes(text.encode(encoding))
            camera = read_calibration(folder / f"k.{suffix}", (int(2 * values[2]), int(2 * values[3])))
            assert camera.intrinsics == Intrinsics(*values), text


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("intrinsics.txt", "131 0 80\n0 131 60", "6 numbers"),
        ("intrinsics.txt", "1 2 3\n4 5 6\n7 8 9", "not a camera matrix"),
        ("intrinsics.txt", "0 0 80 60", "absurd"),
        ("intrinsics.txt", "0.8 1.1 0.5 0.5", "absurd"),
        ("intrinsics.txt", "131 131 nan 60", "absurd"),
        ("intrinsics.csv", "fx,fy,cx,cy\nnan,131,80,60", "fx nan.*absurd"),
        ("intrinsics.csv", "name,fx,fy,cx,cy\nleft,131,131,80,60\nright,140,140,80,60", "fx twice"),
        ("intrinsics.csv", "fx,131,5\nfy,131,5\ncx,80\ncy,60", "two numbers"),
        ("camera.json", '{"focal": 131}', "holds no camera"),
        ("camera.json", '{"width": 1280, "height": 720, "fx": 900, "fy": 900, "cx": 640, "cy": 360}', "another shape"),
        ("camera.yaml", "K: [131, 0, 80, 0, 131, 60, 0, 0, 1]\ndistortion_model: equidistant", "fisheye"),
        ("camera.yaml", "a: &a [*a, *a]", "calibration"),
    ],
)
def test_a_bad_calibration_is_refused_by_name(tmp_path, view, save, name, text, cause):
    save(tmp_path / name, text)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        open_capture(save(tmp_path / "depth.png", view.mm))[0]


def test_the_realsense_table_gives_the_depth_images_own_mode(tmp_path, save):
    modes = {1: (1280, 720, 638.1), 2: (640, 480, 382.9), 3: (848, 480, 422.8), 9: (0, 0, 459), 12: (640, 400, 0)}
    table = {"baseline": "-50.1", "intrinsic_left.x.x": "0.5"}
    for mode, (width, height, focal) in modes.items():
        row = {"width": width, "height": height, "fx": focal, "fy": focal, "ppx": width / 2, "ppy": height / 2}
        table |= {f"rectified.{mode}.{name}": str(value) for name, value in row.items()}
    path = save(tmp_path / "d435.json", json.dumps(table))
    assert read_calibration(path, (640, 480)).intrinsics == Intrinsics(382.9, 382.9, 320, 240)
    assert read_calibration(path, (848, 480)).intrinsics == Intrinsics(422.8, 422.8, 424, 240)


@pytest.mark.parametrize(("scale", "units"), [(6553.5, 6553.5), (0.5, None)])
def test_a_cameras_scale_is_its_unit_unless_it_is_a_zoom(tmp_path, save, scale, units):
    camera = {"w": 640, "h": 480, "fx": 600, "fy": 600, "cx": 320, "cy": 240, "scale": scale}
    path = save(tmp_path / "cam_params.json", json.dumps({"camera": camera}))
    assert read_calibration(path, (640, 480)).units_per_metre == units


def test_two_calibrations_that_differ_are_refused(folder, view, save):
    save(folder / "intrinsics_old.txt", "140 140 80 60")
    with pytest.raises(InputError, match=r"several calibrations.*--intrinsics"):
        open_capture(save(folder / "depth.png", view.mm))[0]


def test_missing_intrinsics_are_assumed_aloud_or_asked_for(tmp_path, view, save):
    path = save(tmp_path / "depth.png", view.mm)
    with pytest.raises(InputError, match="--intrinsics or --sensor"):
        open_capture(path)[0]
    assert open_capture(path, ReadOptions(sensor="kinect_v1"))[0].intrinsics.fx == 525 / 4
    facts = open_capture(save(path, view.mm.repeat(2, 0).repeat(2, 1))).facts
    assert "intrinsics assumed from the size: nominal for Kinect v1" in facts["warnings"]


@pytest.mark.parametrize("scale", [0.00025, 0.25, 4000])
def test_each_meaning_of_depth_scale(tmp_path, view, save, scale):
    save(tmp_path / "intrinsics.json", json.dumps(vars(view.intrinsics) | {"depth_scale": scale}))
    path = save(tmp_path / "depth.png", view.mm * 4)
    for options in (ReadOptions(), ReadOptions(intrinsics=view.intrinsics)):
        assert abs(open_capture(path, options)[0].depth - view.depth).max() < 1e-3


def test_distortion_is_undone(tmp_path, view, save):
    k1, seen = -0.2, view.intrinsics.unproject(np.ones((120, 160)))[..., :2]
    true = seen
    for _ in range(30):
        true = seen / (1 + k1 * (true**2).sum(axis=2, keepdims=True))
    save(tmp_path / "camera.json", json.dumps(vars(view.intrinsics) | {"D": [k1, 0, 0, 0, 0]}))
    frame = open_capture(save(tmp_path / "depth.npy", 2 / (1 + 0.5 * true[..., 0])))[0]
    assert abs(frame.depth * (1 + 0.5 * seen[..., 0]) / 2 - 1).max() < 0.005


def test_typed_intrinsics():
    assert parse_intrinsics("525, 526,319.5;2.4e2") == Intrinsics(525, 526, 319.5, 240)
    with pytest.raises(InputError, match="fx,fy,cx,cy"):
        parse_intrinsics("525,319.5,239.5")


@pytest.mark.parametrize(
    ("own", "size"),
    [((640, 480), size) for size in ((512, 424), (848, 480), (640, 360), (540, 360))] + [((848, 480), (640, 480))],
)
def test_a_bare_matrix_for_an_image_of_another_shape(own, size):
    with pytest.raises(RefusalError, match="seem to be for {}x{}".format(*own)):
        Calibration(Intrinsics(525, 525, own[0] / 2 + 3, own[1] / 2 - 4)).fitted(size)


@pytest.mark.parametrize(
    ("center", "size", "focal"),
    [((319.5, 239.5), (576, 432), 450), ((333, 349), (640, 576), 500), ((355, 186), (739, 458), 500)],
)
def test_a_bare_matrix_is_rescaled_only_where_its_centre_points_to_another_size(center, size, focal):
    assert Calibration(Intrinsics(500, 500, *center)).fitted(size).intrinsics.fx == pytest.approx(focal)


@pytest.mark.parametrize("text", ["640 480 1066 1067 313 241", "1066 1067 313 241 640 480"])
def test_a_size_before_or_after_the_intrinsics(tmp_path, save, text):
    camera = read_calibration(save(tmp_path / "k.txt", text), (640, 480)).fitted((640, 480))
    assert camera.intrinsics == Intrinsics(1066, 1067, 313, 241)


def test_a_unit_by_name_and_distortion_in_a_group(tmp_path, view, save):
    document = vars(view.intrinsics) | {"depth_units": "Millimeters", "distortion": {"k1": 0.2, "p2": 0.01}}
    camera = read_calibration(save(tmp_path / "k.json", json.dumps(document)), (160, 120))
    assert (camera.units_per_metre, camera.distortion[:4]) == (1000, (0.2, 0, 0, 0.01))
