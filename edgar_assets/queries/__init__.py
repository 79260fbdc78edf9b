"""The one set of queries below the commands, Python, the HTTP API and the pages. `registry.query` declares one.

Each is a function of this package, such as `queries.list_projects(status="delayed", as_of="2024-12-31")`.
"""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from edgar_assets.queries.registry import QUERIES, Query


def all_queries() -> dict[str, Query[..., Any]]:
    """By name. The modules load only now, so that a command pays for just the one that it imports."""
    for module in iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return QUERIES


def __getattr__(name: str) -> Query[..., Any]:
    if name.startswith("_") or name not in all_queries():
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return QUERIES[name]


def __dir__() -> list[str]:
    return ["all_queries", *all_queries()]
