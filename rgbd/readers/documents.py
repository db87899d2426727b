"""The values in a calibration or config file, whichever syntax it has."""

import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from .images import read_array
from .limits import MAX_CALIBRATION_BYTES, MAX_TABLE_BYTES, RefusalError, blaming, check_bytes
from .text import cells, number, number_rows, parse_json, read_text

_MAX_NODES = 2_000_000
# How librealsense prints a stream's intrinsics.
_REALSENSE = re.compile(r"\[ (?P<w>\d+)x(?P<h>\d+) +p\[(?P<cx>\S+) (?P<cy>\S+)] +f\[(?P<fx>\S+) (?P<fy>\S+)]")
# What ScanNet's and BundleFusion's info files call the depth camera's values.
_SENS = {
    "mcalibrationdepthintrinsic": "k",
    "mdepthwidth": "width",
    "mdepthheight": "height",
    "mdepthshift": "depthscale",
}


def read_document(path: Path) -> Any:
    limit = MAX_TABLE_BYTES if path.suffix.lower() == ".json" else MAX_CALIBRATION_BYTES
    with blaming(path, "not a calibration"):
        if path.suffix.lower() == ".npy":
            check_bytes(path.stat().st_size, limit)
            return read_array(path).ravel().tolist()
        return parse_document(read_text(path, limit), path.suffix.lower())


def parse_document(text: str, suffix: str) -> Any:
    """Nested dicts with plain keys, or a list of numbers."""
    if suffix == ".json" or text.lstrip().startswith('{"'):
        return _plain(parse_json(text), [_MAX_NODES])
    if suffix in (".yaml", ".yml") or re.search(r"(?m)^(distortion_model|camera_matrix|%YAML):", text):
        import yaml

        # OpenCV's first line is not YAML. The base loader builds only strings, lists and dicts, whatever the tags.
        text = re.sub(r"(?im)^%YAML[^\r\n]*", "", text).replace("\t", " ")
        return _plain(next(yaml.load_all(text, yaml.BaseLoader), None), [_MAX_NODES // 20])
    if suffix == ".xml":
        return _from_xml(ElementTree.fromstring(text))
    if len(printed := list(_REALSENSE.finditer(text))) == 1:
        return printed[0].groupdict()
    listed = _named_lists(text)
    if "mcalibrationdepthintrinsic" in listed:
        return {short: listed[name] for name, short in _SENS.items() if name in listed}
    if {"cameramatrix", "width", "height"} <= listed.keys():  # ROS's ost.txt
        return listed
    named = _named_values(text)
    if any(name in named for name in ("fx", "fxdepth", "depthfx")):
        return named
    return [value for row in number_rows(text) for value in row]


def plain_key(name: Any) -> str:
    return re.sub(r"[^a-z0-9]", "", str(name).lower())


def _plain(node: Any, budget: list[int]) -> Any:
    # YAML aliases let a small file unfold without end.
    budget[0] -= 1
    if budget[0] < 0:
        raise RefusalError("holds too many values to be a calibration")
    if isinstance(node, dict):
        return {plain_key(name): _plain(value, budget) for name, value in node.items()}
    return [_plain(value, budget) for value in node] if isinstance(node, list) else node


def _from_xml(element: ElementTree.Element) -> Any:
    if len(element):
        return {plain_key(child.tag): _from_xml(child) for child in element}
    return _one_or_all((element.text or "").split())


def _one_or_all(values: list[Any]) -> Any:
    return values[0] if len(values) == 1 else values


def _named_lists(text: str) -> dict[str, Any]:
    """Each line's words, with the numbers after them and on the lines below."""
    lists: dict[str, list[float]] = {}
    name = ""
    for row in map(cells, text.splitlines()):
        values = [value for cell in row if (value := number(cell)) is not None]
        name = plain_key("".join(cell for cell in row if number(cell) is None)) or name
        if values:
            lists.setdefault(name, []).extend(values)
    return {name: _one_or_all(values) for name, values in lists.items()}


def _named_values(text: str) -> dict[str, float]:
    """From "fx = 525" or "Resolution x,640", one or many to a line, or from a header above a row of numbers."""
    named: dict[str, float] = {}
    header: list[str] = []
    for line in text.splitlines():
        row = cells(line)
        values = [number(cell) for cell in row]
        columns = zip(header, values, strict=True) if len(row) == len(header) else ()
        pairs = [(plain_key(name), value) for name, value in columns if value is not None]
        # A table may also have columns of words, such as the camera's name.
        if not (pairs and (None not in values or "fx" in dict(pairs))):
            pairs, name = [], ""
            for cell, value in zip(row, values, strict=True):
                if value is not None and name:
                    pairs.append((plain_key(name), value))
                elif value is not None and pairs and pairs[-1][0] in ("fx", "fy", "cx", "cy", "ppx", "ppy"):
                    raise RefusalError(f"{pairs[-1][0]} is followed by two numbers; write decimals with a point")
                name = name + cell if value is None else ""
        for name, value in pairs:
            if name == "fx" and "fx" in named and named["fx"] != value:
                raise RefusalError("gives fx twice; keep the depth camera's values only")
            named.setdefault(name, value)
        if row and all(value is None for value in values):
            header = row
    return named
