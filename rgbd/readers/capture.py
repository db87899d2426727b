"""Opens a file or folder as frames, and keeps account of where each fact about them came from."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..frame import Frame, resample
from .calibration import Calibration
from .camera_choice import settle_camera
from .devices import DEVICES, Size, same_shape
from .images import read_color
from .layouts.choose import choose_layout, layout_of
from .layouts.plain import Layout, Picture
from .lens import looks_like_ray_length, ray_lengths, register, undistort
from .limits import RefusalError, blaming
from .names import PICTURE_SUFFIXES, by_frame, frame_key, listing, series_of
from .options import RECORDING_SUFFIXES, ReadOptions
from .orientation import may_be_turned, turned_gravity
from .poses import Pose
from .units import SETTLE, Unit, assume_unit, doubt, is_rotated

_AS_THE_FILES_SAY = ReadOptions()
_TURNED = "the frame looks sideways or upside down, and is levelled so; --gravity overrules that"


def open_capture(path: Path, options: ReadOptions = _AS_THE_FILES_SAY) -> "Capture":
    """A depth file, a capture's folder or a recording. Frames are read, and may be refused, one at a time."""
    return Capture(Path(path), choose_layout(Path(path)), options)


def open_series(files: list[Path], options: ReadOptions) -> "Capture":
    """Some of one folder's depth files, which is far quicker than opening each. They are not fused."""
    return Capture(files[0], layout_of(files), options)


@dataclass(frozen=True)
class _Recorded:
    stored: np.ndarray
    picture: Picture | None
    camera: Calibration
    index: int


class Capture:
    def __init__(self, path: Path, layout: Layout, options: ReadOptions) -> None:
        self.path = path
        self.layout = layout
        self.options = options
        self.names = [layout.name(index) for index in range(len(layout.files))]
        self._doubts: dict[tuple[Path, Unit], str | None] = {}
        self._warned: dict[str, None] = {}
        self._whole = path.is_dir() or path.suffix.lower() in RECORDING_SUFFIXES
        if options.color and len(self) > 1 and not options.color.is_dir():
            raise InputError(f"{options.color}: one picture cannot colour {len(self)} frames; give a folder")

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process opens the files for itself, and may have another working folder.
        options = self.options.absolute()
        if self._whole:
            return open_capture, (self.path.absolute(), options)
        return open_series, ([file.absolute() for file in self.layout.files], options)

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[Frame]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: int) -> Frame:
        return self.read(index)

    def read(self, index: int, color: bool = True) -> Frame:
        """The frame as a pinhole camera would give it. Leaving out colour saves decoding it."""
        with blaming(self.layout.files[index]):
            recorded = self._recorded(index, color)
            camera = recorded.camera
            depth, unit = self._metres(index, recorded)
            self._warned |= dict.fromkeys(self._warnings(recorded, unit))
            if self.options.depth_kind == "ray":
                depth /= ray_lengths(camera.intrinsics, depth.shape)
            if (confidence := self.layout.confidence(index)) is not None:
                depth = _confident(depth, confidence)
            depth = undistort(depth, camera)
            if not depth.any():
                raise RefusalError("no depth is left after undoing the lens distortion; check the calibration")
            pixels = None
            if color and recorded.picture and not self._why_no_color(recorded):
                pixels = recorded.picture[0]
                pixels = register(pixels, depth, camera) if camera.color else undistort(pixels, camera)
            pose = self.layout.pose(index)
        return Frame(depth, camera.intrinsics, pixels, self._gravity(depth, camera, pose), pose, self.names[index])

    @property
    def warnings(self) -> list[str]:
        """What was assumed or left out in the frames read so far."""
        return list(self._warned)

    @cached_property
    def poses(self) -> list[Pose]:
        """Each frame's recorded `world_from_camera`, or None. No image is read."""
        poses: list[Pose] = [None] * len(self)
        for index in range(len(self)):
            with suppress(InputError), blaming(self.path):  # reading that frame names the cause
                poses[index] = self.layout.pose(index)
        return poses

    @property
    def has_poses(self) -> bool:
        """Whether this is a folder or a recording that can be fused into a room."""
        return self._whole and any(pose is not None for pose in self.poses)

    @cached_property
    def facts(self) -> dict[str, Any]:
        """How the first readable frame is read, ready for JSON. Depth figures are of the image as recorded."""
        failure = None
        for index in range(min(len(self), 10)):
            try:
                with blaming(self.layout.files[index]):
                    return self._facts(index)
            except InputError as error:
                failure = failure or error
        assert failure
        raise failure

    def _facts(self, index: int) -> dict[str, Any]:
        recorded = self._recorded(index, color=True)
        depth, unit = self._metres(index, recorded)
        camera, no_color = recorded.camera, self._why_no_color(recorded)
        posed = sum(pose is not None for pose in self.poses)
        notes = list(self.layout.notes)
        if camera.distortion:
            notes.append("lens distortion is undone")
        if self.layout.confidence(index) is not None:
            notes.append("readings of the lowest confidence are dropped")
        if self.options.depth_kind == "ray":
            notes.append("ray lengths are converted to z")
        turned = not posed and self.options.gravity is None and self._gravity(depth, camera, None) is not None
        notes += [_TURNED] * turned
        color = "registered with the calibration" if camera.color else "taken to show the depth's view"
        from_poses = "from the recorded poses" if posed and self.layout.up is not None else "measured from the depth"
        return {
            "format": self.layout.title,
            "frames": len(self),
            "size": list(depth.shape[::-1]),
            "unit": unit.title,
            "units_per_metre": None if unit.coding == "disparity" else unit.per_metre,
            "unit_source": unit.source,
            "intrinsics": asdict(camera.intrinsics),
            "intrinsics_source": camera.source,
            "median_depth_m": round(float(np.median(depth[depth > 0])), 5),
            "valid_fraction": round(float((depth > 0).mean()), 5),
            "color": "none" if not recorded.picture else f"not used: {no_color}" if no_color else color,
            "poses": f"recorded for {posed} of {len(self)} frames" if posed else "none",
            "gravity": "given" if self.options.gravity is not None else from_poses,
            "notes": notes,
            "warnings": self._warnings(recorded, unit) + [_TURNED] * turned,
        }

    def _warnings(self, recorded: _Recorded, unit: Unit) -> list[str]:
        source, no_color = recorded.camera.source, self._why_no_color(recorded)
        return [
            *[f"{unit.title} {unit.source}"] * unit.assumed,
            *[f"intrinsics {source}"] * source.startswith("assumed"),
            *[f"detecting from depth alone: {no_color}"] * bool(no_color),
            *self.layout.notes,
        ]

    def _recorded(self, index: int, color: bool) -> _Recorded:
        stored = self.layout.depth(index)
        if not ((stored > 0) & np.isfinite(stored)).any():
            raise RefusalError("has no depth: every pixel is zero or NaN")
        size = stored.shape[1], stored.shape[0]
        picture = self._picture(index, size) if color else None
        color_size = picture[1] if picture else None
        try:
            return _Recorded(stored, picture, settle_camera(self.layout, self.options, index, size, color_size), index)
        except InputError:
            if color:
                raise
            return self._recorded(index, color=True)  # the intrinsics may be for the picture's size

    def _picture(self, index: int, size: Size) -> Picture | None:
        path = self.options.color
        if path is None:
            return self.layout.color(index)
        if path.is_dir():
            path = self._given_pictures.get(frame_key(self.layout.files[index]))
            if path is None:
                raise RefusalError(f"{self.options.color} has no picture named like it")
        return read_color(path, path)

    @cached_property
    def _given_pictures(self) -> dict[str, Path]:
        return by_frame(listing(self.options.color or Path()), PICTURE_SUFFIXES)

    def _why_no_color(self, recorded: _Recorded) -> str | None:
        camera = recorded.camera
        if recorded.picture is None or (camera.color and camera.color_from_depth):
            return None
        assert camera.size
        if not same_shape(recorded.picture[1], camera.size):
            sizes = "the {}x{} picture has another shape than the {}x{} depth".format(
                *recorded.picture[1], *camera.size
            )
            if self.options.color:
                raise InputError(f"{self.options.color}: {sizes} of {self.path.name}, so they are not the same view")
            return sizes
        if camera.color:
            return "the calibration has two cameras but not the transform between them"
        return self.layout.unregistered

    def _unit(self, recorded: _Recorded) -> Unit:
        stored, stated = recorded.stored, recorded.camera.units_per_metre
        if scale := self.options.depth_scale:
            return Unit(scale, "--depth-scale", coding="rotated" if scale == 1000 and is_rotated(stored) else "linear")
        convention = self.layout.unit
        if convention and not convention.assumed:
            return convention
        # A recorder's scale is for the device's integers, and may outlive their conversion to metres.
        if stored.dtype.kind != "f" or (stored > 100).mean() > 0.5 > (stored > 1e5).mean():
            unit = Unit(stated, "stated in the calibration") if stated else self.layout.stated_unit(recorded.index)
            if unit:
                return unit
        if (device := DEVICES.get(self.options.sensor or "")) and device.units_per_metre:
            convention = Unit.assume(device.units_per_metre, f"the unit of {device.title}")
        return assume_unit(stored, convention)

    def _metres(self, index: int, recorded: _Recorded) -> tuple[np.ndarray, Unit]:
        unit = self._unit(recorded)
        key = series_of(self.layout.files[index]), unit
        if key not in self._doubts:
            self._doubts[key] = self._shared_doubt(index, recorded, unit)
        if cause := self._doubts[key]:
            raise RefusalError(cause)
        depth = unit.metres(recorded.stored)
        sample = depth[depth > 0][::16]
        if not sample.size:
            raise RefusalError(f"has no depth within range in {unit.title}")
        # Whatever the unit's source, nothing could be found at these distances.
        if not 0.03 < (median := np.median(sample)) < (15 if unit.assumed else 100):
            raise RefusalError(f"in {unit.title} the median depth would be {median:.3g} m; {SETTLE}")
        return depth, unit

    def _shared_doubt(self, index: int, recorded: _Recorded, unit: Unit) -> str | None:
        """What most of three frames of its series hold against the reading. One close-up does not condemn it."""
        if self.layout.unit and not self.layout.unit.assumed:
            return None
        causes, series = [], self._series[series_of(self.layout.files[index])]
        for other in {series[0], series[len(series) // 2], series[-1]}:
            try:
                with blaming(self.path):
                    witness = recorded if other == index else self._recorded(other, color=False)
                    causes += [self._doubt(witness, unit)] if self._unit(witness) == unit else []
            except InputError:
                continue  # it is reported when its turn comes
        causes = causes or [self._doubt(recorded, unit)]
        return next(filter(None, causes)) if causes.count(None) < len(causes) / 2 else None

    @cached_property
    def _series(self) -> dict[Path, list[int]]:
        series: dict[Path, list[int]] = {}
        for index, file in enumerate(self.layout.files):
            series.setdefault(series_of(file), []).append(index)
        return series

    def _doubt(self, recorded: _Recorded, unit: Unit) -> str | None:
        camera = recorded.camera
        if unit.assumed and (cause := doubt(recorded.stored, camera.intrinsics, unit)):
            return f"in {unit.title} {cause}; {SETTLE}"
        suspect = self.options.depth_kind is None and not camera.distortion and not camera.source.startswith("assumed")
        if suspect and looks_like_ray_length(unit.metres(recorded.stored), camera.intrinsics):
            return "flat surfaces bulge, as when values are ray lengths; settle it with --depth-kind ray or z"
        return None

    def _gravity(self, depth: np.ndarray, camera: Calibration, pose: Pose) -> np.ndarray | None:
        if self.options.gravity is not None:
            down = np.array(self.options.gravity) / np.linalg.norm(self.options.gravity)
            if pose is None:
                return down
            first = next(other for other in self.poses if other is not None)
            return pose[:3, :3].T @ first[:3, :3] @ down
        if pose is None and may_be_turned(depth.shape):
            return turned_gravity(Frame(depth, camera.intrinsics))
        return None if pose is None or self.layout.up is None else pose[:3, :3].T @ -self.layout.up


def _confident(depth: np.ndarray, confidence: np.ndarray) -> np.ndarray:
    if not same_shape((confidence.shape[1], confidence.shape[0]), (depth.shape[1], depth.shape[0])):
        raise RefusalError("its confidence map has another shape")
    kept = np.where(resample(confidence, depth.shape) > 0, depth, np.float32(0))
    # A phone distrusts everything beyond about 5 m, and a doubtful view is better than none.
    return kept if np.count_nonzero(kept) > 0.1 * np.count_nonzero(depth) else depth
