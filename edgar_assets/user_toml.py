"""Reads a TOML file that an operator wrote, and says what is wrong with it."""

import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from edgar_assets.errors import ConfigurationError

T = TypeVar("T")


def read_toml(path: Path, shape: type[T]) -> T:
    try:
        return TypeAdapter(shape).validate_python(tomllib.loads(path.read_text("utf-8-sig")))
    except OSError as error:
        raise ConfigurationError(f"Cannot read {path}: {error.strerror}.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise ConfigurationError(f"{path.name} is not valid TOML in UTF-8: {error}.") from None
    except ValidationError as error:
        problems = (
            f"{' '.join(f'#{part + 1}' if isinstance(part, int) else part for part in problem['loc'])}: "
            + problem["msg"].removeprefix("Value error, ")
            for problem in error.errors()
        )
        raise ConfigurationError(f"{path.name} cannot be used. {'; '.join(problems)}.") from None
