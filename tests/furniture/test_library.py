import os

import numpy as np
import pytest
import trimesh
from PIL import Image

from semantic_pose.furniture.catalog import build
from semantic_pose.furniture.classes import CLASSES
from semantic_pose.furniture.library import builtin_library, load_library
from semantic_pose.furniture.meshfiles import UNPAINTED, MeshFile, read_mesh
from semantic_pose.furniture.primitives import bounds, turned
from semantic_pose.furniture.sizes import size_priors
from semantic_pose.rgbd.errors import InputError

SIZE = (2.0, 0.9, 0.8)
SOFA = build("sofa", SIZE, "lounge")


def save(path, mesh, scale=1.0):
    path.parent.mkdir(parents=True, exist_ok=True)
    trimesh.Trimesh(mesh.vertices * scale, mesh.faces, process=False).export(path)


def draw(folder, label, size=None, split="train"):
    return load_library([folder], split, builtin_share=0).sample(label, np.random.default_rng(0), size)


def faces_front(piece):
    vertices = piece.mesh.vertices
    return vertices[vertices[:, 2] > 0.9 * piece.size[2], 1].min() > 0


@pytest.mark.parametrize("label", CLASSES)
def test_built_in_pieces_fill_their_size(label):
    piece = builtin_library().sample(label, np.random.default_rng(1))
    np.testing.assert_allclose(np.ptp(piece.mesh.vertices, axis=0), piece.size, atol=1e-5)
    assert piece.front_known == (label not in ("table", "bathtub"))


def test_modelnet10_as_downloaded(tmp_path):
    sideways = turned(SOFA, -np.pi / 2)
    doubled = type(SOFA).of(sideways.vertices, np.concatenate([SOFA.faces, SOFA.faces[:, ::-1]]), SOFA.materials[0])
    for split in ("train", "test"):
        path = tmp_path / "sofa" / split / f"sofa_{split}.off"
        save(path, doubled, scale=39.4)
        path.write_text(path.read_text().replace("OFF\n", "OFF"))
    piece = draw(tmp_path, "sofa")
    assert piece.style == "train/sofa_train.off"
    assert draw(tmp_path, "sofa", split="test").style == "test/sofa_test.off"
    assert faces_front(piece)
    assert piece.front_known
    assert len(piece.mesh.faces) <= len(SOFA.faces)
    assert size_priors()["sofa"].allows(np.array(piece.size))


@pytest.mark.parametrize("quarter", range(4))
def test_modelnet40_has_guessed_fronts_and_no_classes_without_a_size(tmp_path, quarter):
    save(tmp_path / "sofa/train/a.off", turned(SOFA, quarter * np.pi / 2))
    save(tmp_path / "airplane/train/a.off", SOFA)
    piece = draw(tmp_path, "sofa")
    assert faces_front(piece)
    assert not piece.front_known
    assert load_library([tmp_path]).labels == CLASSES


@pytest.mark.parametrize(("suffix", "y_up"), [("obj", True), ("glb", True), ("ply", False), ("off", False)])
def test_a_new_class_keeps_its_own_metres(tmp_path, suffix, y_up):
    save(tmp_path / f"pew/a.{suffix}", turned(SOFA, -np.pi / 2, axis=0) if y_up else SOFA)
    piece = draw(tmp_path, "pew")
    np.testing.assert_allclose(piece.size, SIZE, rtol=0.15)
    assert faces_front(piece)
    assert piece.front_known


def test_other_units_are_refused_until_a_size_is_given(tmp_path):
    save(tmp_path / "pew/a.obj", turned(SOFA, np.pi / 2), scale=100)
    with pytest.raises(InputError, match=r"pew/a\.obj: .* pew\.size in library\.toml"):
        draw(tmp_path, "pew")
    (tmp_path / "library.toml").write_text('[pew]\nsize = [2, 0.9, 0.8]\nup = "z"\nfront = "x"')
    piece = draw(tmp_path, "pew")
    np.testing.assert_allclose(piece.size, SIZE, rtol=0.15)
    assert faces_front(piece)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[pew]\nsize = 2", r"pew\.size"),
        ("[pew]\nsise = 2", r"pew\.sise"),
        ("[pew]\nfront = 'z'", r"pew\.front"),
        ("[pue]", "pue"),
        ("[pew", r"library\.toml"),
        ("format = 2", "newer"),
    ],
)
def test_a_mistake_in_the_settings_is_named(tmp_path, text, named):
    save(tmp_path / "pew/a.ply", SOFA)
    (tmp_path / "library.toml").write_text(text)
    with pytest.raises(InputError, match=named):
        load_library([tmp_path])


@pytest.mark.parametrize("name", ["a.off", "a.glb", "a.ply", "a.obj"])
@pytest.mark.parametrize("content", [b"", b"OFF\n4 2 0\n0 0 0\n", b"OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 7\n"])
def test_a_broken_mesh_is_named(tmp_path, name, content):
    (tmp_path / "chair").mkdir()
    (tmp_path / "chair" / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        draw(tmp_path, "chair")


def test_a_folder_without_meshes_is_refused(tmp_path):
    with pytest.raises(InputError, match="no meshes"):
        load_library([tmp_path])


def test_arrays_are_chosen_by_their_proportions_and_symmetry_is_noticed():
    meshes = {
        "stand": {"long": build("table", (2, 0.5, 0.5), "dining"), "tall": build("table", (0.5, 0.5, 1), "dining")}
    }
    library, rng = load_library(meshes=meshes), np.random.default_rng(0)
    piece = library.sample("stand", rng, (0.4, 0.4, 0.9))
    assert (piece.style, piece.front_known) == ("tall", False)
    assert bounds(piece.mesh)[1][2] == pytest.approx(0.9)
    assert library.sample("stand", rng, (1.5, 0.4, 0.4)).style == "long"


def test_a_file_that_was_edited_is_read_again(tmp_path):
    for scale in (1.0, 0.5):
        save(tmp_path / "pew/a.off", SOFA, scale)
        os.utime(tmp_path / "pew/a.off", (scale, scale))
        np.testing.assert_allclose(draw(tmp_path, "pew").size, np.multiply(SIZE, scale), rtol=0.15)


@pytest.mark.parametrize(
    ("head", "color"), [("", UNPAINTED.color), ("\ufeffmtllib a.mtl\nusemtl red\n", (0.8, 0.2, 0.2))]
)
def test_an_obj_takes_the_colour_in_its_mtl_or_none(tmp_path, head, color):
    (tmp_path / "a.mtl").write_text("newmtl red\nKd 0.8 0.2 0.2\n")
    (tmp_path / "a.obj").write_bytes(f"{head}v 0 0 0\nv 1 0 0\nv 0 1 1\nvt 0 0\nf 1/1 2/1 3/1\n".encode())
    assert read_mesh(MeshFile(tmp_path / "a.obj", "y", "z")).materials[0].color == pytest.approx(color)


def test_a_gltf_texture_is_tinted_by_its_factor(tmp_path):
    white, mesh = Image.new("RGB", (2, 2), "white"), trimesh.creation.box()
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=white, baseColorFactor=[204, 51, 51, 255])
    mesh.visual = trimesh.visual.TextureVisuals(np.zeros((8, 2)), material)
    mesh.export(tmp_path / "a.glb")
    assert read_mesh(MeshFile(tmp_path / "a.glb", "y", "z")).materials[0].color == pytest.approx((0.8, 0.2, 0.2))
