"""The user's own merges and splits, which outrank resolution."""

import tomllib
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from spid.errors import DefinitionError

# A project's id shares its hash with the mention that founded it, so either kind of id names a mention.
_Id = Annotated[
    str,
    StringConstraints(strip_whitespace=True, to_lower=True, pattern=r"^\s*[pmPM][0-9a-fA-F]+\s*$"),
    AfterValidator(lambda name: "m" + name[1:]),
]


class Overrides(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    merge: tuple[Annotated[tuple[_Id, ...], Field(min_length=2)], ...] = ()  # each list is one project
    split: tuple[Annotated[tuple[_Id, ...], Field(min_length=1)], ...] = ()  # each list is a project of its own


def load_overrides(path: Path | None) -> Overrides:
    if path is None:
        return Overrides()
    try:
        overrides = Overrides.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise DefinitionError(f"Cannot read the merges and splits in {path}: {error.strerror}.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise DefinitionError(f"{path} is not TOML in UTF-8: {error}.") from None
    except ValidationError as error:
        problem = error.errors()[0]
        raise DefinitionError(
            f"{path} has {problem['input']!r} under {problem['loc'][0]!r}. "
            'Write lists of project or mention ids: merge = [["p1a2b", "p3c4d"]] or split = [["m5e6f"]].'
        ) from None
    listed = [mention for group in overrides.split for mention in set(group)]
    if len(set(listed)) < len(listed):
        twice = next(mention for mention in listed if listed.count(mention) > 1)
        raise DefinitionError(f"{path} splits {twice} into two different projects.")
    return overrides
