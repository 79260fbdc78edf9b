"""FRED on loopback: keys in the query, vintages cut to the period asked for, pages, and its errors."""

import json
import time
from dataclasses import dataclass, field
from datetime import date, timedelta

from edgar_assets.demo.loopback import Reply

KEY = "0123456789abcdef0123456789abcdef"
FOREVER = "9999-12-31"


@dataclass
class Series:
    vintages: dict = field(default_factory=dict)  # {day: {date: value}}, each the whole series as it was then
    last_updated: str = ""
    has_history: bool = True

    def spans(self):
        """(date, realtime_start, realtime_end, value), as FRED lists them."""
        days, spans = sorted(self.vintages), {}
        for day, following in zip(days, [*days[1:], None], strict=True):
            end = str(date.fromisoformat(following) - timedelta(days=1)) if following else FOREVER
            for observed, value in self.vintages[day].items():
                own = spans.setdefault(observed, [])
                eve = str(date.fromisoformat(day) - timedelta(days=1))
                start = own.pop()[1] if own and own[-1][2:] == (eve, value) else day
                own.append((observed, start, end, value))
        return sorted(span for own in spans.values() for span in own)


@dataclass
class FredStandIn:
    series: dict = field(default_factory=dict)
    recorded: dict = field(default_factory=dict)  # bodies to serve as they are, by path
    faults: list = field(default_factory=list)  # replies to give first
    today: str = "2025-06-02"
    max_vintages: int = 2000
    requests: list = field(default_factory=list)
    times: list = field(default_factory=list)

    def release(self, series_id, day, values, *, has_history=True):
        """Publish a vintage: `values` over the one before, where None withdraws a date."""
        series = self.series.setdefault(series_id, Series(has_history=has_history))
        before = series.vintages[max(series.vintages)] if series.vintages else {}
        series.vintages[day] = {observed: value for observed, value in (before | values).items() if value is not None}
        series.last_updated = f"{day} 07:54:01-05"

    def asked(self, path):
        return [request.query for request in self.requests if request.path == f"/fred/{path}"]

    def __call__(self, request):
        self.requests.append(request)
        self.times.append(time.time())
        query = request.query
        if self.faults:
            return self.faults.pop(0)
        if query.get("api_key") != KEY:
            return error(400, "Bad Request.  The value for variable api_key is not registered.")
        if query.get("file_type") != "json":
            return Reply(b"<seriess/>", content_type="text/xml")
        if request.path in self.recorded:
            return Reply(self.recorded[request.path], content_type="application/json")
        if not (series := self.series.get(query["series_id"])):
            return error(400, "Bad Request.  The series does not exist.")
        if request.path == "/fred/series":
            about = {"id": query["series_id"], "title": f"Invented {query['series_id']}", "units": "Percent"}
            about |= {"frequency": "Monthly", "seasonal_adjustment": "None", "last_updated": series.last_updated}
            return reply({"realtime_start": self.today, "realtime_end": self.today, "seriess": [about]})
        if request.path == "/fred/series/vintagedates":
            return page(query, "vintage_dates", sorted(series.vintages), 1000)
        return self._observations(series, query)

    def _observations(self, series, query):
        start, end = query.get("realtime_start", self.today), query.get("realtime_end", self.today)
        if start != self.today and not series.has_history:
            return error(400, "Bad Request.  The series does not exist in ALFRED but may exist in FRED.")
        if self.today < end < FOREVER:
            return error(400, "Bad Request.  Variable realtime_end can not be after today's date.")
        if sum(start <= day <= end for day in series.vintages) > self.max_vintages:
            return error(400, "Bad Request.  This exceeds the maximum number of vintage dates allowed (2000).")
        rows = [
            {"realtime_start": max(since, start), "realtime_end": min(until, end), "date": observed, "value": value}
            for observed, since, until, value in series.spans()
            if since <= end and until >= start
        ]
        return page(query, "observations", rows, 100_000)


def page(query, name, rows, most):
    offset, limit = int(query.get("offset", 0)), int(query.get("limit", most))
    if limit > most:
        return error(400, f"Bad Request.  Variable limit is not between 1 and {most}.")
    return reply({"count": len(rows), "offset": offset, "limit": limit, name: rows[offset : offset + limit]})


def reply(body, status=200):
    return Reply(json.dumps(body).encode(), status, "application/json; charset=UTF-8")


def error(status, message):
    return reply({"error_code": status, "error_message": message}, status)
