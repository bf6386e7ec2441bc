"""The live page, and what it asks for."""

import asyncio
from contextlib import suppress

from aiohttp import WSMsgType, web

from weld_monitor.console.live import LiveCell
from weld_monitor.console.site import Route, Visit, redirect, weld_url
from weld_monitor.records.record import read_record
from weld_monitor.records.search import find_weld

# A page gets its next state after six looks at the command, or at the first that shows a change.
_LOOK_S, _LOOKS_A_STATE = 0.02, 6
_STALLED_S = 10.0


def _live(visit: Visit) -> LiveCell:
    if visit.site.live is None:
        raise web.HTTPNotFound(text="This console shows records alone. Launch with console:=true.")
    return visit.site.live


async def _home(visit: Visit) -> web.Response:
    return visit.page("live.html") if visit.site.live else redirect("/history")


async def _states(visit: Visit) -> web.StreamResponse:
    """A page asks for each state once it has drawn the last, so nothing queues for a slow one."""
    _live(visit)
    socket = web.WebSocketResponse(receive_timeout=_STALLED_S, max_msg_size=64, compress=False)
    await socket.prepare(visit.request)
    banner_key = None
    with suppress(asyncio.TimeoutError, ConnectionError):
        while (await socket.receive()).type == WSMsgType.TEXT:
            if visit.site.gate.user(visit.request) is None:
                break
            live = _live(visit)
            live.watch()
            for _ in range(_LOOKS_A_STATE):
                if live.banner_key() != banner_key:
                    break
                await asyncio.sleep(_LOOK_S)
            banner_key = live.banner_key()
            await asyncio.wait_for(socket.send_json(live.state()), _STALLED_S)
    # Closing would wait for a stalled browser to take what is still unsent.
    if (link := visit.request.transport) and link.get_write_buffer_size():
        link.abort()
    return socket


def _picture(visit: Visit) -> web.Response:
    panel = _live(visit).panels.get(visit.query.get("sense", ""))
    if not (panel and (jpeg := panel.jpeg())):
        raise web.HTTPNotFound(text="That sense has no picture.")
    return web.Response(body=jpeg, content_type="image/jpeg")


def _stop(visit: Visit) -> web.Response:
    """The record of a stopped weld, and the frame that each camera kept of the stop."""
    index = visit.site.index
    folder = find_weld(index, visit.query.get("sender", ""), visit.query.get("weld", ""))
    if folder is None:
        return web.json_response({})
    frames = {
        frame.sense: f"{weld_url(folder, '/history/file')}&name={frame.file}"
        for frame in read_record(index.root / folder).frames
        if frame.occasion == "stop"
    }
    return web.json_response({"record": weld_url(folder), "frames": frames})


async def _acknowledge(visit: Visit) -> web.Response:
    answer = _live(visit).acknowledge(visit.name or visit.request.remote or "")
    accepted, detail = await asyncio.wrap_future(answer)
    return web.json_response({"accepted": accepted, "detail": detail})


ROUTES = (
    Route("GET", "/", "viewer", _home),
    Route("GET", "/live/states", "viewer", _states),
    Route("GET", "/live/picture", "viewer", _picture),
    Route("GET", "/live/stop", "viewer", _stop),
    Route("POST", "/live/acknowledge", "operator", _acknowledge),
)
