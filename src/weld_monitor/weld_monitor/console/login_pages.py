"""Logging in and out."""

import re

from aiohttp import web

from weld_monitor.console.access import LOGIN_PATH
from weld_monitor.console.site import Route, Visit, redirect

# Anything else could lead a browser to another site.
_OWN_PAGE = re.compile(r"/[a-z][!-~]*")


def _form(visit: Visit) -> web.Response:
    return visit.page("login.html", is_refused=False)


async def _log_in(visit: Visit) -> web.Response:
    wanted = visit.query.get("next", "")
    onward = redirect(wanted if _OWN_PAGE.fullmatch(wanted) else "/")
    name, password = visit.form.get("name", "").strip(), visit.form.get("password", "")
    if await visit.site.gate.log_in(visit.request, name, password, onward):
        return onward
    return visit.page("login.html", 401, is_refused=True)


async def _log_out(visit: Visit) -> web.Response:
    visit.site.gate.log_out(visit.request)
    return redirect(LOGIN_PATH)


ROUTES = (
    Route("GET", LOGIN_PATH, None, _form),
    Route("POST", LOGIN_PATH, None, _log_in),
    Route("POST", "/logout", None, _log_out),
)
