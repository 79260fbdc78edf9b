"""Every setting, from `EDGAR_ASSETS_*` variables or an `edgar-assets.toml` in the working folder."""

import os
from datetime import date
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, InitSettingsSource, NoDecode, PydanticBaseSettingsSource, SettingsConfigDict

from edgar_assets.errors import ConfigurationError
from edgar_assets.user_toml import read_toml

PREFIX = "EDGAR_ASSETS_"
FILE = Path("edgar-assets.toml")


def _split(value: object) -> object:
    """A variable holds a list as "a,b"; the file holds it as a TOML array."""
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _split_at_commas(value: object) -> object:
    """A path may hold spaces."""
    return [each.strip() for each in value.split(",") if each.strip()] if isinstance(value, str) else value


def _split_numbers(value: object) -> object:
    return _split(value.strip("[]") if isinstance(value, str) else value)


def _usable_cores() -> int:
    """A container or a batch job may be given only a few of its machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


Names = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)]
AbsolutePath = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]
BaseUrl = Annotated[str, Field(pattern=r"^https?://\S+$"), AfterValidator(lambda url: url.rstrip("/"))]


class Settings(BaseSettings):
    """docs/configuration.md describes each field."""

    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True, populate_by_name=True)

    # Store
    home: AbsolutePath = Path("data")
    catalog_url: SecretStr | None = None
    storage_url: str | None = None
    dagster_url: BaseUrl | None = None
    shards: int = Field(4, ge=1, le=1024)
    workers: int = Field(default_factory=_usable_cores, ge=1)
    cleanup_grace_hours: float = Field(24, ge=0)
    plugins: Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split_at_commas)] = ()

    # SEC
    user_agent: SecretStr | None = None
    sec_url: BaseUrl = "https://www.sec.gov"
    sec_data_url: BaseUrl = "https://data.sec.gov"
    ishares_url: BaseUrl = "https://www.ishares.com"
    closures: Annotated[tuple[date, ...], NoDecode, BeforeValidator(_split)] = ()
    live: bool = False

    # Reading
    stylesheets: AbsolutePath | None = None
    filing_timeout_seconds: float = Field(300, gt=0)
    filing_memory_mb: int = Field(4096, ge=256)

    # Numbers
    metrics_file: AbsolutePath | None = None
    fred_api_key: SecretStr | None = Field(None, validation_alias="FRED_API_KEY")
    fred_url: BaseUrl = "https://api.stlouisfed.org"
    fred_bundles_file: AbsolutePath | None = None
    fred_bundles: Names = ("default",)
    fred_cleared_series: Names = ()

    # Search and factors
    embedding_model: str = "sentence-transformers/all-MiniLM-L6-v2"
    embedding_runtime: Literal["openvino", "sentence-transformers"] = "openvino"
    embedding_queue: str | None = None
    passage_tokens: int = Field(256, ge=32)
    passage_overlap: int = Field(32, ge=0)
    anchors_file: AbsolutePath | None = None

    # Projects
    extraction_backend: Literal["rules", "openai"] = "rules"
    openai_model: str = "gpt-6-luna"
    openai_batch: bool = False
    openai_concurrency: int = Field(8, ge=1)
    openai_prices: Annotated[tuple[float, float, float] | None, NoDecode, BeforeValidator(_split_numbers)] = None
    spending_cap_usd: float = Field(5, ge=0)
    taxonomy_file: AbsolutePath | None = None
    project_overrides_file: AbsolutePath | None = None

    # Exports and front ends
    kaggle_sources_file: AbsolutePath | None = None
    kaggle_url: BaseUrl | None = None
    staff_token: SecretStr | None = None
    allowed_hosts: Names = ("localhost", "127.0.0.1", "[::1]")
    app_url: BaseUrl | None = None
    site_url: BaseUrl | None = None

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        in_file = read_toml(FILE, dict[str, Any]) if FILE.exists() else {}
        return init_settings, env_settings, InitSettingsSource(settings_cls, in_file)


def load_settings(**overrides: Any) -> Settings:
    _refuse_misspelt_variables()
    try:
        return Settings(**overrides)
    except ValidationError as error:
        problems = (f"{PREFIX}{str(problem['loc'][0]).upper()}: {problem['msg']}" for problem in error.errors())
        raise ConfigurationError(f"Invalid setting. {'; '.join(problems)}.") from None


def _refuse_misspelt_variables() -> None:
    """A misspelt spending cap would go unnoticed. Names unlike any setting pass, since Kubernetes adds some."""
    given = {name.upper().removeprefix(PREFIX).lower() for name in os.environ if name.upper().startswith(PREFIX)}
    for name in sorted(given - set(Settings.model_fields)):
        for meant in get_close_matches(name, Settings.model_fields, n=1, cutoff=0.8):
            raise ConfigurationError(f"{PREFIX}{name.upper()} is not a setting. Is {PREFIX}{meant.upper()} meant?")
