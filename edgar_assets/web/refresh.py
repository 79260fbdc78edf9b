"""A staff member's request to bring one company up to date. It is the only thing in the app that writes."""

import os
import secrets
import subprocess
import sys
import threading
from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel, Field

from edgar_assets.clock import now
from edgar_assets.errors import InputError
from edgar_assets.pipeline.acquisition.scope import remembered_scope, skipped_stages
from edgar_assets.queries.companies import get_company
from edgar_assets.settings import PREFIX
from edgar_assets.store import Store
from edgar_assets.web.requests import Data
from edgar_assets.web.schemas import Problem

LOG_FILE = "refresh.log"


class Refresh(BaseModel):
    cik: int
    started_at: datetime
    state: Literal["running", "succeeded", "failed"] = Field(description=f"The run's output is in {LOG_FILE}.")


class Refresher:
    """Runs `edgar-assets run` for one company at a time. The command launches Dagster, so the run shows in its UI."""

    def __init__(self, store: Store) -> None:
        self.store, self.settings = store, store.settings
        self.is_enabled = bool(self.settings.staff_token)
        self._lock = threading.Lock()
        self._last: tuple[Refresh, subprocess.Popen[bytes]] | None = None

    def last(self) -> Refresh | None:
        if self._last is None:
            return None
        refresh, process = self._last
        if (status := process.poll()) is not None:
            refresh.state = "failed" if status else "succeeded"
        return refresh

    def start(self, cik: int) -> Refresh:
        with self._lock:
            if (last := self.last()) and last.state == "running":
                raise HTTPException(409, f"The refresh of CIK {last.cik} is still running. Ask again when it ends.")
            command = [sys.executable, "-m", "edgar_assets", *self._arguments(cik)]
            environment = os.environ | {f"{PREFIX}HOME": str(self.settings.home)}
            with (self.settings.home / LOG_FILE).open("wb") as log:
                process = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
            self._last = Refresh(cik=cik, started_at=now(), state="running"), process
            return self._last[0]

    def _arguments(self, cik: int) -> list[str]:
        """Only the CIK comes from the request. The forms, first date and skipped stages are those of the last run."""
        scope = remembered_scope(self.store)
        arguments = ["run", f"--tickers={cik}", "--one-off", "--revalidate"]
        arguments += [f"--forms={','.join(scope.forms)}"] if scope.forms else []
        arguments += [f"--since={scope.since}"] if scope.since else []
        return arguments + [f"--skip={stage}" for stage in skipped_stages(self.store)]


def _require_staff(
    request: Request, given: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]
) -> Refresher:
    refresher: Refresher = request.app.state.refresher
    if not (token := refresher.settings.staff_token):
        raise HTTPException(403, f"Refreshing is off. Set {PREFIX}STAFF_TOKEN to turn it on.")
    if not given or not secrets.compare_digest(given.credentials.encode(), token.get_secret_value().encode()):
        raise HTTPException(401, "This needs the staff token, as a Bearer token.", {"WWW-Authenticate": "Bearer"})
    return refresher


StaffRefresher = Annotated[Refresher, Depends(_require_staff)]

router = APIRouter(
    prefix="/api/v1", tags=["Staff"], responses={status: {"model": Problem} for status in (400, 401, 403, 404, 409)}
)


@router.post("/companies/{company}/refresh", status_code=202)
def refresh(refresher: StaffRefresher, data: Data, company: str) -> Refresh:
    """Launch a run that fetches and processes what the company has newly filed. Needs the staff token."""
    found = get_company.run(data, company)
    if found["cik"] is None:
        raise InputError(f"{found['name']} has no CIK, so EDGAR cannot be asked for its filings.")
    data.store.refuse_demo()
    return refresher.start(int(found["cik"]))


@router.get("/refresh")
def last_refresh(refresher: StaffRefresher) -> Refresh:
    """The state of the latest refresh. Needs the staff token."""
    if last := refresher.last():
        return last
    raise HTTPException(404, "No refresh has been asked for since the server started.")
