"""The web server, on a thread of its own."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from aiohttp import web

from weld_monitor.console import (
    history_pages,
    live_pages,
    login_pages,
    review_pages,
    teach_pages,
    use_pages,
)
from weld_monitor.console.access import HEADERS, Gate
from weld_monitor.console.accounts import console_home
from weld_monitor.console.address import Address
from weld_monitor.console.site import Route, Site, Visit
from weld_monitor.console.trials import TrialRunner
from weld_monitor.core.errors import InputError
from weld_monitor.records.index import RecordIndex
from weld_monitor.records.search import minute_of, parse_shifts

_STATIC = Path(__file__).with_name("static")
_MAX_REQUEST_BYTES = 2**18
_FAREWELL_S = 0.2
ROUTES = (
    *login_pages.ROUTES,
    *live_pages.ROUTES,
    *history_pages.ROUTES,
    *review_pages.ROUTES,
    *teach_pages.ROUTES,
    *use_pages.ROUTES,
)


def _unknown_address(visit: Visit) -> web.Response:
    raise web.HTTPNotFound(text="The console has no page at this address.")


async def _answer(site: Site, route: Route, request: web.Request) -> web.StreamResponse:
    visit = Visit(site, request, None, {})
    try:
        visit = replace(visit, user=site.gate.check(request, route.role))
        fields = (await request.post()).items()
        visit = replace(visit, form={key: text for key, text in fields if isinstance(text, str)})
        if inspect.iscoroutinefunction(route.handler):
            return await route.handler(visit)
        return await asyncio.to_thread(route.handler, visit)  # type: ignore[arg-type]
    except web.HTTPError as refusal:
        status, message = refusal.status, refusal.text
    except (InputError, UnicodeError) as error:
        status, message = 400, str(error)
    except OSError as error:
        status, message = 500, f"{error}; check the path, its permissions and the disk"
    if request.headers.get("Accept") == "application/json":
        return web.json_response({"accepted": False, "detail": message}, status=status)
    return visit.page("refusal.html", status, message=message)


def _application(site: Site) -> web.Application:
    def handler(route: Route) -> Callable[[web.Request], Awaitable[web.StreamResponse]]:
        async def handle(request: web.Request) -> web.StreamResponse:
            return await _answer(site, route, request)

        return handle

    async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(HEADERS)

    application = web.Application(client_max_size=_MAX_REQUEST_BYTES)
    application.add_routes(web.route(each.method, each.path, handler(each)) for each in ROUTES)
    application.router.add_static("/static", _STATIC)
    anything_else = Route("*", "/{path:.*}", "viewer", _unknown_address)
    application.router.add_route(anything_else.method, anything_else.path, handler(anything_else))
    application.on_response_prepare.append(add_headers)
    return application


class Console:
    """It serves while it is entered. `address` then has the port that it got."""

    def __init__(self, records: Path, address: Address, shifts: str, recipe: str = "") -> None:
        self.address, self._tls = address, address.tls()
        starts = parse_shifts(shifts)
        day_start = timedelta(minutes=minute_of(starts[0].start))
        self._index = RecordIndex(records, console_home() / "indexes", day_start)
        self._trials = TrialRunner(self._index)
        self.site = Site(self._index, starts, Gate(address.is_public), recipe)
        self._runner = web.AppRunner(
            _application(self.site), access_log=None, shutdown_timeout=_FAREWELL_S
        )
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    async def _listen(self) -> None:
        await self._runner.setup()
        host, port = self.address.host, self.address.port
        try:
            await web.TCPSite(self._runner, host, port, ssl_context=self._tls).start()
        except OSError as error:
            raise InputError(
                f"the console cannot listen on {host}:{port} ({error.strerror}): "
                "give another port or host"
            ) from None
        self.address = replace(self.address, port=self._runner.addresses[0][1])

    def __enter__(self) -> "Console":
        self._thread.start()
        try:
            asyncio.run_coroutine_threadsafe(self._listen(), self._loop).result()
        except BaseException:
            self.__exit__()
            raise
        self._trials.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._trials.close()
        self._index.close()
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
