import numpy as np
import pytest

from semantic_pose.rgbd.dataset import Dataset


@pytest.fixture
def surest(bpy, ops, capture, furniture):
    """The best detection of the sample, selected."""
    from semantic_pose.scene.objects import select_only

    ops.detect_furniture()
    select_only(bpy.context, furniture(capture)[0])
    return bpy.context.active_object


def is_true(obj, boxes):
    middle = np.mean([obj.matrix_world @ type(obj.location)(corner) for corner in obj.bound_box], axis=0)
    return any(box.label == obj["class"] and box.contains(middle) for box in boxes)


def true_boxes(bpy):
    from semantic_pose.scene.reading import read_things

    return [thing.box for thing in read_things(bpy.context, lambda obj: obj.get("boxed", False))]


def test_furniture_stands_on_the_scanned_room(bpy, ops, furniture):
    ops.generate_room(kind="dining_room", seed=19)
    ops.simulate_kinect()
    ops.detect_furniture()
    found = furniture(bpy.context.active_object)
    assert found and is_true(found[0], true_boxes(bpy))


def test_detect_in_selected_finds_a_rooms_furniture_where_it_stands(bpy, ops, furniture):
    ops.generate_room(kind="dining_room", seed=19, clutter=0)
    bpy.ops.object.select_all(action="SELECT")
    ops.detect_in_selected(fast=True)
    found = furniture(bpy.context.active_object)
    assert sum(is_true(obj, true_boxes(bpy)) for obj in found) > len(found) / 2


def test_detecting_again_replaces_and_removing_leaves_nothing(ops, capture, census, furniture):
    ops.detect_furniture(shell=True)
    assert furniture(capture) and any(child.name == "Floor" for child in capture.children)
    counts = census()
    ops.detect_furniture(shell=True)
    assert census() == counts
    ops.remove_capture()
    assert not any(census().values())


def test_a_bare_wall_has_no_furniture(bpy, ops, camera, furniture):
    bpy.ops.mesh.primitive_cube_add(size=6, location=(0, 0, 3))
    ops.simulate_kinect()
    assert ops.detect_furniture() == {"FINISHED"}
    assert furniture(bpy.context.active_object) == []


def test_the_slider_hides_and_brings_back_all_but_corrected_objects(bpy, ops, capture, surest, furniture):
    settings = bpy.context.scene.semantic_pose
    usual, before = settings.min_score, [(obj["class"], obj["style"]) for obj in furniture(capture)]
    settings.min_score = 1
    assert furniture(capture) == []
    settings.min_score = usual
    assert [(obj["class"], obj["style"]) for obj in furniture(capture)] == before
    moved = furniture(capture)[0]
    moved.location.x += 0.1
    settings.min_score = 1
    assert furniture(capture) == [moved]
    ops.detect_furniture()
    assert moved in furniture(capture) and len(furniture(capture)) == len(before)


def test_corrections_change_class_style_and_front(bpy, ops, surest):
    style, place = surest["style"], surest.location.copy()
    ops.next_style()
    assert bpy.context.active_object["style"] != style
    yaw = bpy.context.active_object.rotation_euler.z
    ops.flip_front()
    assert np.cos(bpy.context.active_object.rotation_euler.z - yaw) == pytest.approx(-1)
    ops.refit()
    assert np.cos(bpy.context.active_object.rotation_euler.z - yaw) < -0.8
    ops.change_class(label="piano; $(rm) <b>")
    assert bpy.context.active_object["class"] == "piano; $(rm) <b>"
    assert (bpy.context.active_object.location - place).length < 0.6


def test_a_missed_object_is_added_at_a_point(bpy, ops, surest):
    label, place = surest["class"], surest.location.copy()
    bpy.data.objects.remove(surest)
    ops.add_missed(label=label, location=(place.x, place.y, place.z + 0.3))
    added = bpy.context.active_object
    assert added["class"] == label and (added.location - place).length < 0.3


def test_select_points_picks_the_objects_points(bpy, ops, capture, surest):
    from semantic_pose.scene.detections import box_of

    ops.select_points()
    assert bpy.context.mode == "EDIT_MESH"
    bpy.ops.object.mode_set(mode="OBJECT")
    points = np.array([vertex.co for vertex in capture.data.vertices if vertex.select])
    assert len(points) > 100 and box_of(surest).contains(points, 0.15).mean() > 0.95


def test_a_corrected_scene_saves_as_a_labelled_frame(bpy, ops, capture, surest, furniture, tmp_path):
    ops.change_class(label="piano")
    for _ in range(2):
        ops.save_labelled(directory=str(tmp_path))
    labelled, _ = Dataset(tmp_path)
    assert sorted(box.label for box in labelled.truth.objects) == sorted(obj["class"] for obj in furniture(capture))
    assert (labelled.labels == labelled.label_names.index("piano")).sum() > 100


def test_the_users_own_model_is_a_style(bpy, ops, capture, surest):
    from semantic_pose.scene.objects import select_only

    label, sources = surest["class"], bpy.data.collections.new("Mine")
    bpy.ops.mesh.primitive_cube_add(size=1)
    bpy.context.object.name, bpy.context.object["class"] = "My Block", label
    sources.objects.link(bpy.context.object)
    settings = bpy.context.scene.semantic_pose
    settings.room.source_collection, settings.detect.own_models = sources, True
    select_only(bpy.context, surest)
    for _ in range(12):
        if bpy.context.active_object["style"] != "My Block":
            ops.next_style()
    assert len(bpy.context.active_object.data.polygons) == 12


def test_a_scan_is_fitted_with_the_users_own_models(bpy, ops, furniture):
    ops.generate_room(kind="dining_room", seed=19, clutter=0)
    sources = bpy.data.collections.new("Mine")
    for obj in bpy.context.scene.objects:
        if obj.get("class") in ("chair", "table"):
            sources.objects.link(obj)
    bpy.context.scene.semantic_pose.room.source_collection = sources
    bpy.ops.object.select_all(action="SELECT")
    ops.detect_in_selected(own_models=True)
    own = [obj for obj in furniture(bpy.context.active_object) if obj["style"] in sources.objects]
    assert own and all(len(obj.data.polygons) > 12 for obj in own)


def test_heat_maps_go_with_the_detection_that_made_them(bpy, ops, capture, sample_folder):
    from semantic_pose.jobs.survey import Findings
    from semantic_pose.scene.detections import show_findings
    from semantic_pose.scene.images import images_of

    picture, before = (sample_folder / "color" / "sample.jpg").read_bytes(), bpy.data.images.keys()
    for _ in range(2):
        show_findings(capture, Findings((), heat_maps={"class": picture}), shell=False)
    (image,) = images_of(capture, heat_maps=True).values()
    assert (image.name, tuple(image.size)) == ("sample Class Heat Map", (640, 480))
    ops.detect_furniture(fast=True)
    assert images_of(capture, heat_maps=True) == {} and bpy.data.images.keys() == before


def test_a_corrected_piece_may_be_in_an_excluded_collection(bpy, ops, capture, surest, furniture):
    ops.flip_front()
    aside = bpy.data.collections.new("Aside")
    bpy.context.scene.collection.children.link(aside)
    surest.users_collection[0].objects.unlink(surest)
    aside.objects.link(surest)
    bpy.context.view_layer.layer_collection.children["Aside"].exclude = True
    assert ops.detect_furniture(fast=True) == {"FINISHED"}
    assert surest in furniture(capture)


def test_try_a_sample_makes_a_furnished_scene(bpy, ops, furniture):
    ops.try_sample()
    assert bpy.context.scene.name == "Sample" and furniture(bpy.context.active_object)


def test_undo_save_and_reload(bpy, ops, capture, furniture, tmp_path):
    def found():
        return [(obj["class"], obj["score"]) for obj in furniture(bpy.data.objects["sample"])]

    bpy.ops.ed.undo_push(message="Imported")
    ops.detect_furniture("EXEC_DEFAULT", True)
    before = found()
    bpy.ops.ed.undo()
    assert before and found() == []
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    ops.detect_furniture()
    assert found() == before
    assert all(image.packed_file for image in bpy.data.images)
