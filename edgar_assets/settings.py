"""Every setting, from `EDGAR_ASSETS_*` variables or an `edgar-assets.toml` in the working folder."""

import os
import tomllib
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import (
    BaseSettings,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    TomlConfigSettingsSource,
)

from edgar_assets.errors import ConfigurationError

PREFIX = "EDGAR_ASSETS_"
FILE_NAME = "edgar-assets.toml"


def _split(value: object) -> object:
    """A variable holds a list as "a,b"; the file holds it as a TOML array."""
    return value.replace(",", " ").split() if isinstance(value, str) else value


Names = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)]
AbsolutePath = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]
BaseUrl = Annotated[str, Field(pattern=r"^https?://\S+$"), AfterValidator(lambda url: url.rstrip("/"))]


class Settings(BaseSettings):
    """docs/configuration.md describes each field."""

    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_ignore_empty=True, toml_file=FILE_NAME, frozen=True, populate_by_name=True
    )

    # Store
    home: AbsolutePath = Path("data")
    catalog_url: SecretStr | None = None
    storage_url: str | None = None
    shards: int = Field(4, ge=1, le=1024)
    workers: int = Field(default_factory=lambda: os.cpu_count() or 1, ge=1)
    cleanup_grace_hours: float = Field(24, ge=0)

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

    # Meaning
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
    openai_prices: tuple[float, float, float] | None = None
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
        return init_settings, env_settings, TomlConfigSettingsSource(settings_cls)


def load_settings(**overrides: Any) -> Settings:
    try:
        return Settings(**overrides)
    except ValidationError as error:
        problems = (f"{PREFIX}{str(problem['loc'][0]).upper()}: {problem['msg']}" for problem in error.errors())
        raise ConfigurationError(f"Invalid setting. {'; '.join(problems)}.") from None
    except tomllib.TOMLDecodeError as error:
        raise ConfigurationError(f"{FILE_NAME} is not valid TOML: {error}.") from None
