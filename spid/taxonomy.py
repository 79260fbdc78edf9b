"""The project types, statuses and technologies, from `taxonomy.toml` or the user's copy of it."""

import hashlib
import re
import tomllib
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from spid.errors import DefinitionError
from spid.phrases import PhraseMatcher

BUILT_IN = Path(__file__).with_name("taxonomy.toml")
STATUSES = ("planned", "in_progress", "completed", "delayed", "cancelled", "unknown")


class ProjectType(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    description: str
    family: str | None = None
    assets: tuple[str, ...] = ()


class Taxonomy(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    definition: str
    statuses: dict[str, str]
    types: dict[str, ProjectType] = Field(min_length=1)
    technologies: dict[str, tuple[str, ...]] = {}

    @field_validator("statuses")
    @classmethod
    def _check_statuses(cls, statuses: dict[str, str]) -> dict[str, str]:
        if set(statuses) != set(STATUSES):
            raise ValueError(f"timelines and marts need exactly these: {', '.join(STATUSES)}")
        return statuses

    @field_validator("types")
    @classmethod
    def _check_type_names(cls, types: dict[str, ProjectType]) -> dict[str, ProjectType]:
        if odd := [name for name in types if not re.fullmatch(r"[a-z][a-z0-9_]*", name)]:
            raise ValueError(f"write {odd[0]!r} in lower-case letters, digits and underscores")
        return types

    @cached_property
    def digest(self) -> str:
        """Changes with the meaning of the file, not with its comments or layout."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]

    @cached_property
    def assets(self) -> PhraseMatcher:
        """Finds the nouns that are built or closed, each with its project type."""
        return PhraseMatcher({name: kind.assets for name, kind in self.types.items()})

    @cached_property
    def technology_names(self) -> PhraseMatcher:
        return PhraseMatcher(self.technologies)

    def family(self, project_type: str) -> str:
        kind = self.types.get(project_type)
        return (kind and kind.family) or project_type


def load_taxonomy(path: Path | None = None) -> Taxonomy:
    path = path or BUILT_IN
    try:
        return Taxonomy.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise DefinitionError(f"Cannot read the taxonomy {path}: {error.strerror}.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise DefinitionError(f"The taxonomy {path} is not TOML in UTF-8: {error}.") from None
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" for problem in error.errors())
        raise DefinitionError(f"The taxonomy {path} is invalid. {'; '.join(problems)}.") from None
