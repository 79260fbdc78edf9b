"""A project's page: its timeline with the quotes behind it, and a picture of the graph around it."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from functools import partial
from itertools import groupby
from typing import NamedTuple

from edgar_assets.dataset import Dataset
from edgar_assets.queries import filings, projects
from edgar_assets.queries.graph import load_graph
from edgar_assets.queries.registry import Row
from edgar_assets.web import formats
from edgar_assets.web.pages.graph_picture import picture
from edgar_assets.web.pages.page import Page, rows_by

_QUOTED = ("project_id", "mention_id", "accession", "document_id", "form", "quote", "reported_on", "backend")


class Change(NamedTuple):
    what: str
    before: str | None = None
    after: str | None = None


class Step(NamedTuple):
    """What one filing changed."""

    event: Row
    changes: list[Change]
    mentions: list[Row]


class ProjectPages:
    """The pages of the projects of a batch of companies."""

    def __init__(self, data: Dataset, companies: Sequence[str]) -> None:
        self.graph = load_graph(data)
        read = partial(data.query, companies=companies)
        self.events = rows_by(read(projects.TIMELINES).to_dicts(), "project_id")
        self.mentions = rows_by(read(projects.MENTIONS).select(_QUOTED).to_dicts(), "project_id")
        self.sec_urls = dict(read(filings.FILINGS).select("accession", "source_url").iter_rows())

    def page(self, project: Row) -> Page:
        project_id = project["project_id"]
        mentions = {mention["mention_id"]: mention for mention in self.mentions.get(project_id, [])}
        steps = []
        for _, group in groupby(self.events.get(project_id, []), key=lambda event: event["accession"]):
            events = list(group)
            cited = [mentions.pop(event["mention_id"]) for event in events if event["mention_id"] in mentions]
            changes = [change for event in events for change in _changes(event)]
            steps.append(Step(events[-1], changes, _distinct_quotes(cited)))
        context = {
            "project": project,
            "steps": steps,
            "repeats": _distinct_quotes(mentions.values()),
            "sec_urls": self.sec_urls,
            "picture": picture(self.graph, f"project:{project_id}"),
        }
        return Page(f"projects/{project_id}", "project.html", project["title"], context)


def _distinct_quotes(mentions: Iterable[Row]) -> list[Row]:
    """One sentence can give several mentions."""
    return list({(mention["accession"], mention["quote"]): mention for mention in mentions}.values())


def _changes(event: Row) -> list[Change]:
    kind, old, new = event["event"], event["old_value"], event["new_value"]
    if kind == "first_reported":
        return [Change("First reported")]
    if kind == "status":  # the step shows the new one
        return [] if old == "unknown" else [Change(f"Was {formats.label(old).lower()}")]
    what, is_money = "Completion by" if kind == "completion" else formats.label(kind), kind in ("cost", "spent")
    return [Change(what, _format_value(old, is_money), _format_value(new, is_money))]


def _format_value(value: str | None, is_money: bool) -> str | None:
    """The timeline keeps a date, or a quantity with its unit, as text."""
    if value is None:
        return None
    if re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        return formats.day(date.fromisoformat(value))
    if quantity := re.fullmatch(r"(\d[\d,]*(?:\.\d+)?) (.+)", value):
        amount, unit = float(quantity[1].replace(",", "")), quantity[2]
        return formats.money(amount, unit) if is_money else f"{formats.number(amount)} {unit}"
    return value
