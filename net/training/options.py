"""A recipe's own settings, which users write as KEY=VALUE."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from ...rgbd.errors import InputError

_KINDS = {bool: "true or false", int: "a whole number", float: "a number"}


def parse_options(pairs: Iterable[str]) -> dict[str, Any]:
    """A value is JSON where it can be read as that, and otherwise text."""
    options = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not equals:
            raise InputError(f"option {pair}: write it as KEY=VALUE")
        try:
            options[key] = json.loads(text)
        except ValueError:
            options[key] = text
    return options


def check_options(options: Mapping[str, Any], defaults: Mapping[str, Any]) -> None:
    """Each value must be of its default's kind, unless that is text."""
    for key, value in options.items():
        if key not in defaults:
            raise InputError(f"option {key}: this recipe has only {', '.join(defaults)}")
        kind = type(defaults[key])
        if kind in _KINDS and type(value) is not kind and (type(value), kind) != (int, float):
            raise InputError(f"option {key}: must be {_KINDS[kind]}, not {value}")
