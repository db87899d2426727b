from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from semantic_pose.furniture.catalog import build
from semantic_pose.jobs.parcel import pack, unpack
from semantic_pose.sim.world import Thing, World

words = st.sampled_from(["", "array", "dict", 'é\n"x'])
leaves = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | words | st.just(Path("é b/c"))
leaves |= st.binary(max_size=4)
values = st.recursive(
    leaves,
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(words, inner),
    max_leaves=8,
)


@given(value=values)
def test_plain_values_come_back(tmp_path_factory, value):
    path = tmp_path_factory.getbasetemp() / "parcel.npz"
    pack(path, value)
    assert unpack(path) == value


def test_arrays_keep_their_type_and_shape(tmp_path):
    arrays = [np.arange(6, dtype="f").reshape(2, 3).T, np.empty((0, 3)), np.array([True]), np.ones(2, "f")]
    pack(tmp_path / "parcel.npz", arrays)
    for back, array in zip(unpack(tmp_path / "parcel.npz"), arrays, strict=True):
        np.testing.assert_array_equal(back, array, strict=True)


def test_a_shared_mesh_travels_once(tmp_path):
    mesh = build("chair", (0.5, 0.5, 0.9))
    pack(tmp_path / "parcel.npz", World(tuple(Thing(name, "chair", mesh, np.eye(4)) for name in "ab"), (0, 0, 2)))
    first, second = unpack(tmp_path / "parcel.npz").things
    assert first.mesh is second.mesh and first.mesh.materials == mesh.materials
