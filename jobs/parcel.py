"""Carries arrays and this package's dataclasses between processes, as one .npz file and without pickle.

A parcel is read by the release that wrote it, so it has no format version and must not be stored.
"""

import json
import pkgutil
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

# Inside Blender the package has a longer name than in the worker.
_PACKAGE = __name__.rsplit(".", 2)[0]
_resolve = cache(pkgutil.resolve_name)


def pack(path: Path, value: Any) -> None:
    # A room has a thousand small arrays, and .npz members are slow to open: arrays of one type share a member.
    chunks: dict[str, list[np.ndarray]] = defaultdict(list)
    lengths: dict[str, int] = defaultdict(int)
    numbers: dict[int, int] = {}

    def encode(item: Any) -> Any:
        if isinstance(item, np.generic):
            return item.item()
        if isinstance(item, np.ndarray):
            member = item.dtype.name
            chunks[member].append(item.ravel())
            lengths[member] += item.size
            return {"array": [member, lengths[member] - item.size, lengths[member], item.shape]}
        if isinstance(item, bytes):
            return {"bytes": encode(np.frombuffer(item, np.uint8))}
        if is_dataclass(item):
            if id(item) in numbers:  # Instances of one mesh travel once.
                return {"again": numbers[id(item)]}
            values = [[field.name, encode(getattr(item, field.name))] for field in fields(item) if field.init]
            name = f"{type(item).__module__.removeprefix(_PACKAGE)}:{type(item).__name__}"
            numbers[id(item)] = len(numbers)
            return {"dataclass": [name, values]}
        if isinstance(item, Mapping):
            return {"dict": [[encode(key), encode(part)] for key, part in item.items()]}
        if isinstance(item, tuple):
            return {"tuple": [encode(part) for part in item]}
        if isinstance(item, list):
            return [encode(part) for part in item]
        return {"path": str(item)} if isinstance(item, Path) else item

    tree = np.frombuffer(json.dumps(encode(value)).encode(), np.uint8)
    members: dict[str, Any] = {member: np.concatenate(parts) for member, parts in chunks.items()}
    np.savez(path, tree=tree, **members)


def unpack(path: Path) -> Any:
    with np.load(path) as file:
        members = dict(file)
    built: list[Any] = []

    def decode(tagged: dict[str, Any]) -> Any:
        ((tag, body),) = tagged.items()
        match tag:
            case "array":
                member, start, end, shape = body
                return members[member][start:end].reshape(shape)
            case "dataclass":
                name, values = body
                built.append(_resolve(_PACKAGE + name)(**dict(values)))
                return built[-1]
            case "again":
                return built[body]
        return {"bytes": bytes, "dict": dict, "tuple": tuple, "path": Path}[tag](body)

    return json.loads(members["tree"].tobytes(), object_hook=decode)
