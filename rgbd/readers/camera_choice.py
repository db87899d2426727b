"""Settles which camera a frame was taken with."""

from dataclasses import replace

from ..errors import InputError
from ..frame import Intrinsics
from .calibration import Calibration
from .calibration_files import fits, read_calibration
from .devices import DEVICES, USUAL_DEVICE, Size, same_shape
from .layouts.plain import Layout
from .limits import RefusalError, blaming
from .names import is_aligned
from .options import ReadOptions


def settle_camera(layout: Layout, options: ReadOptions, index: int, size: Size, color_size: Size | None) -> Calibration:
    """From the options, else the files, else a usual device; fitted to a depth image of `size`."""
    given, sensor = options.intrinsics, options.sensor
    if isinstance(given, Intrinsics):
        camera = Calibration(given, "--intrinsics")
    else:
        found = read_calibration(given, size, color_size) if given else layout.calibration(index, size, color_size)
        camera = found if found and not (sensor and found.source.startswith("assumed")) else _nominal(size, sensor)
    if camera.color and is_aligned(layout.files[index]) and fits(camera.color, size):
        source = f"{camera.color.source or camera.source}: the colour camera's, as the depth is named as aligned"
        camera = replace(camera.color, source=source, units_per_metre=camera.units_per_metre)
    with blaming(f"{layout.files[index]}: {camera.source}"):
        fitted = camera.fitted(size, color_size)
    if given and not fitted.units_per_metre:
        # Other intrinsics do not change the unit that the capture's own files state.
        try:
            own = layout.calibration(index, size, color_size)
        except InputError:
            own = None
        fitted = replace(fitted, units_per_metre=own.units_per_metre if own else None)
    if fitted.color and color_size:
        # A picture of another shape is not the colour camera's own, but has been mapped onto the depth or cropped.
        color = replace(fitted.color, size=(own_size := fitted.color.own_size(color_size)))
        fitted = replace(fitted, color=color if same_shape(own_size, color_size) else None)
    return fitted


def _nominal(size: Size, sensor: str | None) -> Calibration:
    name = sensor or USUAL_DEVICE.get(size)
    intrinsics = DEVICES[name].intrinsics(size) if name else None
    if name is None or intrinsics is None:
        whose = f"no {DEVICES[name].title} image" if name else "no one camera"
        raise RefusalError(
            f"no calibration was found, and {size[0]}x{size[1]} points to {whose}; give --intrinsics or --sensor"
        )
    source = f"nominal for {DEVICES[name].title}"
    return Calibration(intrinsics, f"--sensor: {source}" if sensor else f"assumed from the size: {source}", size)
