"""The errors that a user can mend. The command line prints them without a traceback."""

import difflib
from collections.abc import Iterable
from importlib.util import find_spec


class GaitzooError(ValueError):
    """Bad input or a failed job. The message names the file, the cause and the remedy."""


class UnusableWalkError(GaitzooError):
    """One walk cannot be used. Jobs over many walks skip it and say so."""


def unknown(what: str, value: object, choices: Iterable[str]) -> GaitzooError:
    """The error for a name that is not among `choices`, with the likeliest one suggested."""
    names = list(choices)
    close = difflib.get_close_matches(str(value), names, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return GaitzooError(f"Unknown {what} {value!r}.{hint} Choose from: {', '.join(names)}.")


def need_extra(extra: str, *modules: str) -> None:
    if missing := [module for module in modules if find_spec(module) is None]:
        raise GaitzooError(
            f"This needs {' and '.join(missing)}. Install gaitzoo's {extra} extra: in its folder, "
            f'pip install ".[{extra}]"'
        )
