"""Search spaces: for each setting, the values to try."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from gaitzoo.catalog.config import Settings
from gaitzoo.support.errors import GaitzooError
from gaitzoo.support.files import StrPath

Space = dict[str, list[Any]]
SpaceLike = Mapping[str, Any] | StrPath
_FIXED = (
    "objective",
    "per",
    "stages",
    "epochs",
)  # they decide the data or the budget of all trials
MAX_FILE_BYTES = 2**16


def read_space(given: SpaceLike | None) -> dict[str, Any]:
    """A mapping, or a YAML or JSON file of one."""
    if given is None or isinstance(given, Mapping):
        return dict(given or {})
    try:
        if Path(given).stat().st_size > MAX_FILE_BYTES:
            raise ValueError(f"it is over the limit of {MAX_FILE_BYTES:,} bytes")
        # JSON is YAML, but for the tabs that JSON may be indented with.
        content = yaml.safe_load(Path(given).read_text(encoding="utf-8-sig").expandtabs(2))
    except (OSError, ValueError, yaml.YAMLError, RecursionError) as error:
        raise GaitzooError(
            f"{given} cannot be read as UTF-8 YAML or JSON: {' '.join(str(error).split())}"
        ) from error
    if not isinstance(content, dict):
        raise GaitzooError(
            f"{given} must map settings to values, as in 'learning_rate: [0.001, 0.0001]'."
        )
    return {str(key).strip().lower(): value for key, value in content.items()}


def resolve_space(
    default: Space, changes: Mapping[str, Any], pinned: Mapping[str, Any], settings: Settings
) -> Space:
    """The model's space with the user's changes, less the settings that the user has fixed."""
    space: Space = {}
    for name, values in (
        {key: value for key, value in default.items() if key not in pinned} | dict(changes)
    ).items():
        if name in _FIXED:
            raise GaitzooError(
                f"{name} cannot be searched, since all trials share it. Give it as a setting."
            )
        listed = (
            list(values)
            if isinstance(values, Sequence) and not isinstance(values, str)
            else [values]
        )
        if not listed or not all(isinstance(value, str | int | float) for value in listed):
            raise GaitzooError(
                f"The search space needs a list of plain values for {name}, such as [0.1, 0.2]."
            )
        space[name] = list(
            dict.fromkeys(getattr(settings.but({name: value}), name) for value in listed)
        )
    if not space:
        raise GaitzooError(
            "The search space is empty. Give values to try, such as learning_rate=0.001,0.0001."
        )
    return space


def one_at_a_time(space: Space) -> list[dict[str, Any]]:
    """The paper's study: each setting's first value, then every single change from that."""
    base = {name: values[0] for name, values in space.items()}
    return [
        base,
        *({**base, name: value} for name, values in space.items() for value in values[1:]),
    ]
