"""What all of the console's pages share."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

from aiohttp import web

from weld_monitor.console.access import Gate, User
from weld_monitor.console.accounts import Role
from weld_monitor.core import pages
from weld_monitor.core.errors import InputError
from weld_monitor.core.text import spoken
from weld_monitor.records.index import RecordIndex
from weld_monitor.records.reviews import UNREADABLE
from weld_monitor.records.search import Shift

if TYPE_CHECKING:
    from weld_monitor.app.recipe_choice import Choices
    from weld_monitor.console.live import LiveCell

TEMPLATES = Path(__file__).with_name("templates")


@dataclass
class Site:
    """`live` is replaced when the cell's nodes start afresh. Without it, teaching has `recipe`."""

    index: RecordIndex
    shifts: tuple[Shift, ...]
    gate: Gate
    recipe: str
    live: "LiveCell | None" = None

    @property
    def choices(self) -> "Choices | None":
        """Of a cell whose recipe can be changed here."""
        return self.live.choices if self.live and self.live.choices.folder else None


@dataclass(frozen=True)
class Visit:
    """One request that has passed the gate, with the text fields of its form."""

    site: Site
    request: web.Request
    user: User | None
    form: Mapping[str, str]

    @property
    def query(self) -> Mapping[str, str]:
        return self.request.query

    @property
    def name(self) -> str:
        """Who acts: the account or, where there are none, the name that they typed."""
        return (self.user.name if self.user else "") or self.form.get("by", "").strip()

    def required_name(self) -> str:
        if not 0 < len(self.name) <= 100:
            raise InputError("Give your name, in up to 100 characters: it is logged.")
        return self.name

    def values(self) -> dict[str, Any]:
        return {
            "user": self.user,
            "is_live": self.site.live is not None,
            "is_in_shadow": self.site.live is not None and self.site.live.choices.shadow,
            "section": self.request.path.split("/")[1],
            "query": self.query,
            "is_indexing": self.site.index.is_scanning,
            "UNREADABLE": UNREADABLE,
            "spoken": spoken,
            "local": local_time,
            "weld_url": weld_url,
            "with_query": self._with_query,
        }

    def _with_query(self, path: str, **changes: object) -> str:
        merged = {**self.query, "page": "", **changes}
        return f"{path}?{urlencode({key: value for key, value in merged.items() if value})}"

    def page(self, template: str, status: int = 200, **values: Any) -> web.Response:
        return html(pages.render(TEMPLATES / template, **self.values(), **values), status)


@dataclass(frozen=True)
class Route:
    """A handler that is no coroutine runs in a thread, so that it never holds up a live page."""

    method: str
    path: str
    role: Role | None
    handler: Callable[[Visit], web.StreamResponse | Awaitable[web.StreamResponse]]


def html(text: str, status: int = 200) -> web.Response:
    body = text.encode(errors="replace")
    return web.Response(body=body, status=status, content_type="text/html", charset="utf-8")


def csv_download(name: str) -> dict[str, str]:
    """The headers that make a browser save the answer."""
    return {"Content-Type": "text/csv", "Content-Disposition": f'attachment; filename="{name}"'}


def redirect(location: str) -> web.Response:
    return web.Response(status=303, headers={"Location": location})


def local_time(moment: float | datetime) -> str:
    stamp_s = moment.timestamp() if isinstance(moment, datetime) else moment
    return f"{datetime.fromtimestamp(stamp_s):%Y-%m-%d %H:%M:%S}"


def weld_url(folder: str, path: str = "/history/weld") -> str:
    return f"{path}?record={quote(folder)}"
