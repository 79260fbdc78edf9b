"""How a query is declared: as one typed function, from which its Python form and its HTTP route are derived."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, update_wrapper
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, Protocol, TypeVar, overload

from pydantic import ConfigDict, Field, ValidationError, validate_call

from edgar_assets.clock import Moment
from edgar_assets.dataset import Dataset, open_store
from edgar_assets.errors import InputError
from edgar_assets.store import Store
from edgar_assets.store.schema import Column

if TYPE_CHECKING:
    import polars as pl

P = ParamSpec("P")
R = TypeVar("R", covariant=True)
Row = dict[str, Any]

QUERIES: dict[str, "Query[..., Any]"] = {}


class Rows(Protocol):
    """A list that can be read a page at a time. A DataFrame is one."""

    def __len__(self) -> int: ...

    def slice(self, offset: int, length: int) -> "pl.DataFrame": ...


@dataclass(frozen=True)
class RowSchema:
    """The fields of a result, for the API's description: columns of a declared relation, and any others."""

    name: str
    relation: str
    extra: Sequence[Column] = ()
    only: Sequence[str] = ()
    without: Sequence[str] = ()
    nested: Mapping[str, "RowSchema | list[RowSchema]"] = field(default_factory=dict)


class Query(Generic[P, R]):
    """Call it with the function's arguments and `as_of`. Code that already has a Dataset calls `run`."""

    def __init__(self, run: Callable[Concatenate[Dataset, P], R], path: str, schema: RowSchema | type) -> None:
        self.run, self.path, self.schema = run, path, schema
        update_wrapper(self, run)
        signature = inspect.signature(run)
        self.parameters = list(signature.parameters.values())[1:]
        self.is_list = hasattr(signature.return_annotation, "slice")
        as_of = inspect.Parameter("as_of", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Moment | None)
        self.__signature__ = signature.replace(parameters=[*self.parameters, as_of])

    @overload
    def __call__(self: "Query[P, Rows]", *args: Any, **kwargs: Any) -> "pl.DataFrame": ...
    @overload
    def __call__(self, *args: Any, **kwargs: Any) -> R: ...
    def __call__(self, *args: Any, as_of: Moment | None = None, store: Store | None = None, **kwargs: Any) -> Any:
        given = self.__signature__.bind(*args, **kwargs).arguments
        with open_store(store, as_of) as store:
            try:
                result = self._validating(Dataset.at(store, as_of), **given)
            except ValidationError as error:
                raise InputError(" ".join(f"{each['loc'][0]}: {each['msg']}." for each in error.errors())) from None
            return result.slice(0, len(result)) if self.is_list else result

    def __repr__(self) -> str:
        return f"<query {self.run.__name__}({', '.join(self.__signature__.parameters)})>"

    @cached_property
    def _validating(self) -> Callable[..., Any]:
        config = ConfigDict(arbitrary_types_allowed=True, coerce_numbers_to_str=True)
        return validate_call(config=config)(self.run)


def query(path: str, schema: RowSchema | type) -> Callable[[Callable[Concatenate[Dataset, P], R]], Query[P, R]]:
    """Make a function `edgar_assets.queries.NAME` and `GET /api/v1/PATH`. `Rows` are served in pages."""

    def register(function: Callable[Concatenate[Dataset, P], R]) -> Query[P, R]:
        QUERIES[function.__name__] = declared = Query(function, path, schema)
        return declared

    return register


def described(description: str, example: str | None = None) -> Any:
    """Annotates a text parameter."""
    return Field(max_length=200, description=description, examples=[example] if example else None)
