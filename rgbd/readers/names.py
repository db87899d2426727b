"""Which files in a folder are depth, and which others belong to the same frame."""

import re
from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError
from .images import is_8_bit
from .options import DEPTH_SUFFIXES, RECORDING_SUFFIXES, SCAN_SUFFIXES

PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".ppm", ".bmp", ".webp", ".tif", ".tiff")
COLOR_FOLDER = re.compile(r"(colou?r|rgb|image|img)s?([_ -]?(images?|frames?|raw))?|lowres_wide|jpegimages", re.I)
DEPTH_FOLDER = re.compile(r".*depth.*", re.IGNORECASE)
COLOR_WORD = re.compile(r"colou?r|rgb(?!d)|image|img|^frame", re.IGNORECASE)
_DEPTH_FOLDERS = ("depth", "depths", "lowres_depth")
_NOT_DEPTH = re.compile(
    r"(?<![a-z])(colou?r(ed|ized|map)?|rgb|conf|confidence|ir|infrared|vis|preview|masks?|labels?|instances|normals?"
    r"|truth|heat|thumbnail|intrinsics?|poses?|camera_matrix|cam_k|^k$)(?![a-z])",
    re.IGNORECASE,
)
_ROLE = re.compile(
    r"depth|colou?r|rgb|image|img|frame|confidence|conf|pose|metadata|intrinsics?|aligned|registered|transformed|abs|raw"
)
_CALIBRATION_ROLE = re.compile(r"(?<![a-z])(camera|cam|calib|calibration|k|info|matrix|params)(?![a-z])")
_ALIGNED = re.compile(r"(?<!un)(?<!no[nt][_ -])(aligned|registered|transformed)|to[_ -]?(colou?r|rgb)", re.IGNORECASE)
_MAX_NESTING = 4


def listing(folder: Path) -> list[Path]:
    """Without hidden files, and in the order people count in: 2 before 10. Empty if it cannot be listed."""
    try:
        return sorted((path for path in folder.iterdir() if not path.name.startswith(".")), key=_counting_order)
    except OSError:
        return []


def _counting_order(path: Path) -> list[str]:
    parts = re.split(r"(\d+(?:\.\d+)?)", path.name.lower())
    for index in range(1, len(parts), 2):
        whole, point, fraction = parts[index].partition(".")
        parts[index] = whole.zfill(24) + point + fraction
    return parts


def frame_key(path: Path) -> str:
    """What the files of one frame share: "7" of depth_7.png and frame-007.color.jpg."""
    return _key(path.stem)


def calibration_key(path: Path) -> str:
    """The `frame_key` of the frame that a calibration file is named after."""
    return _key(_CALIBRATION_ROLE.sub(" ", path.stem.lower()))


def _key(stem: str) -> str:
    unpadded = re.sub(r"(?<![\d.])0+(?=\d)", "", stem.lower())
    return " ".join(re.findall(r"[^\W_]+", _ROLE.sub(" ", unpadded)))


def series_of(path: Path) -> Path:
    """What the numbered files of one recording share."""
    return path.with_name(re.sub(r"\d+", "0", path.name))


def by_frame(paths: Iterable[Path], suffixes: tuple[str, ...]) -> dict[str, Path]:
    return {frame_key(path): path for path in paths if path.suffix.lower() in suffixes}


def is_other_image(path: Path) -> bool:
    """Named as something that is neither depth nor the colour picture."""
    word = _NOT_DEPTH.search(path.stem)
    return word is not None and word[0].lower() not in ("color", "colour", "rgb")


def capture_root(depth_folder: Path) -> Path:
    return depth_folder.parent if DEPTH_FOLDER.fullmatch(depth_folder.name) else depth_folder


def color_folders(depth_folder: Path) -> str:
    """A pattern for the usual names, and for room-color beside room-depth or room-depth-clean."""
    before, word, after = map(re.escape, depth_folder.name.lower().partition("depth"))
    return COLOR_FOLDER.pattern + f"|{before}(colou?r|rgb)({after})?" * bool(word)


def is_aligned(depth_file: Path) -> bool:
    """Whether its name, or its folder's, says that it has been moved into the colour camera."""
    names = depth_file.stem, depth_file.absolute().parent.name
    return any("depth" in name.lower() and _ALIGNED.search(name) for name in names)


def depth_files(folder: Path) -> list[Path]:
    """The depth images directly in a folder."""
    files = [path for path in listing(folder) if path.suffix.lower() in DEPTH_SUFFIXES]
    # RealSense Viewer saves a colour-mapped PNG beside each .raw, and people save pictures beside their arrays.
    arrays = {path.stem for path in files if path.suffix.lower() != ".png"}
    files = [path for path in files if path.suffix.lower() != ".png" or path.stem not in arrays]
    plain = [path for path in files if not _NOT_DEPTH.search(path.stem)]
    named = [path for path in files if "depth" in path.stem.lower()]
    chosen = set(named).intersection(plain) or {path for path in named if not is_8_bit(path)}
    # Beside files that are named as depth, an 8-bit picture is colour. Elsewhere it is a mistake to report.
    pictures = [path for path in plain if path not in chosen and (chosen or COLOR_WORD.search(path.stem))]
    chosen |= set(plain) - {path for path in pictures if is_8_bit(path)}
    if not named:
        # sofa_mask.png goes with sofa.png, but heat_lamp.png is a frame of its own.
        keys = {"", *map(frame_key, chosen)}
        worded = [path for path in files if _NOT_DEPTH.search(path.stem)]
        chosen |= {path for path in worded if _key(_NOT_DEPTH.sub(" ", path.stem)) not in keys and not is_8_bit(path)}
    return [path for path in files if path in chosen]


def depth_folder_of(folder: Path) -> Path | None:
    """The subfolder with the depth images, if there is one."""
    found = [path for path in listing(folder) if DEPTH_FOLDER.fullmatch(path.name) and path.is_dir()]
    usual = [path for path in found if path.name.lower() in _DEPTH_FOLDERS]
    found = usual or [path for path in found if not all(map(is_8_bit, depth_files(path)))]
    if len(found) > 1:
        raise InputError(f"{folder}: has several depth folders ({found[0].name}, {found[1].name}); give one of them")
    return found[0] if found else None


def find_captures(path: Path, nesting: int = 0) -> list[Path]:
    """The path itself if it is a file or one capture's folder, and otherwise the captures below it."""
    own = depth_folder_of(path)
    if not path.is_dir() or (own and own.name.lower() in _DEPTH_FOLDERS):
        return [path]
    entries = listing(path)
    found = [entry for entry in entries if entry.suffix.lower() in RECORDING_SUFFIXES]
    loose = depth_files(path)
    if not all(is_8_bit(file) for file in loose) or (path / "rgbd" / "0.depth").is_file():
        found.insert(0, path)
    if nesting < _MAX_NESTING:
        for entry in entries:
            if not _NOT_DEPTH.fullmatch(entry.name) and not COLOR_FOLDER.fullmatch(entry.name):
                found += find_captures(entry, nesting + 1) if entry.is_dir() else []
    if own:
        # Beside kitchen/depth/, depth_test/ is one capture among others.
        below = [one for one in found if one != path]
        return below if any(_names_its_depth(one) for one in below if one != own) else [path]
    # A scan beside a capture was made from it. It counts only where there is nothing else.
    scans = [entry for entry in entries if entry.suffix.lower() in SCAN_SUFFIXES]
    return found or scans or ([] if nesting else [path])


def _names_its_depth(folder: Path) -> bool:
    return any("depth" in entry.name.lower() for entry in listing(folder))
