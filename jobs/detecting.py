"""The worker task that detects furniture in one frame."""

from pathlib import Path

from ..net.detector import detect_and_fit, load_detector
from ..rgbd.dataset import encode_jpeg
from ..rgbd.frame import Frame
from ..rgbd.levelling import find_wall_yaw, sample_surface
from ..rgbd.result import Result
from .sources import Sources, used_models
from .survey import LOWEST_SCORE, Findings


def detect_frame(frame: Frame, result: Result, model: Path | None, fast: bool, sources: Sources) -> Findings:
    """`result` has the frame's levelled pose. Only the detections that are shown at first are fitted."""
    detector, library, pose = load_detector(model), sources.open(), result.world_from_camera
    lowest = min(LOWEST_SCORE, detector.min_score)
    found = detect_and_fit(detector, frame, lowest, fast, pose, library=library, fit_from=detector.min_score)
    boxes = found.objects or ()
    pictures = detector.heat_maps(frame, pose).pictures(frame) if hasattr(detector, "heat_maps") else {}
    return Findings(
        boxes,
        detector.min_score,
        detector.classes,
        used_models(boxes, library),
        found.extra,
        find_wall_yaw(sample_surface(frame), pose),
        {name: encode_jpeg(pixels) for name, pixels in pictures.items()},
    )
