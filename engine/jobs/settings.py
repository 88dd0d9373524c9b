"""Reading a TOML file of settings into a dataclass, with a clear message for each mistake."""

import tomllib
import types
from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from wugbench.engine.errors import WugbenchError

Settings = TypeVar("Settings")
_KINDS = {str: "text in quotes", int: "a whole number", float: "a number", bool: "true or false"}


def read_toml(path: Path) -> dict[str, Any]:
    from wugbench.engine.corpus.decoding import read_text

    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise WugbenchError(f"{path} is not valid TOML: {error}.") from None


def build(kind: type[Settings], values: Any, where: str) -> Settings:
    """`values` as a dataclass, list, dict or plain value of this type. `where` is for messages."""
    built: Settings = _build(kind, values, where)
    return built


def _build(kind: Any, value: Any, where: str) -> Any:
    if isinstance(kind, types.UnionType):  # always `X | None`
        return None if value is None else _build(get_args(kind)[0], value, where)
    if get_origin(kind) is list:
        items = value if isinstance(value, list) else [value]
        return [_build(get_args(kind)[0], item, where) for item in items]
    if is_dataclass(kind) or get_origin(kind) is dict:
        if not isinstance(value, dict):
            raise WugbenchError(f"{where} must be a table.")
        return _dataclass(kind, value, where) if is_dataclass(kind) else value
    if kind is float and type(value) is int:
        return float(value)
    if kind is int and type(value) is float and value.is_integer():
        return int(value)
    if type(value) is not kind:
        raise WugbenchError(f"{where} must be {_KINDS[kind]}, not {value!r}.")
    return value


def _dataclass(kind: Any, values: dict[str, Any], where: str) -> Any:
    hints = get_type_hints(kind)
    for name in values.keys() - hints:
        raise WugbenchError(f"{where} has no setting {name!r}. There are: {', '.join(hints)}.")
    for field in fields(kind):
        if field.name not in values and field.default is field.default_factory is MISSING:
            raise WugbenchError(f"{where} lacks {field.name!r}.")
    return kind(**{key: _build(hints[key], v, f"{where}: {key}") for key, v in values.items()})
