"""Teach: choose welds, draw regions, teach, and compare."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

from aiohttp import web
from pydantic import ValidationError

from weld_monitor.app.layout import Layout
from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.app.teaching.recipe_writer import recipe_text
from weld_monitor.console.lesson import Compared, Lesson, Order
from weld_monitor.console.site import Route, Visit, redirect
from weld_monitor.console.trials import trials_on
from weld_monitor.core.errors import InputError, first_fault
from weld_monitor.core.evidence import GOOD
from weld_monitor.records import search
from weld_monitor.records.record import read_record
from weld_monitor.records.reviews import bag_of
from weld_monitor.records.search import Selection

MAX_WELDS, _TICKED, _COMPARED_WELDS, _LISTED_LESSONS = 50, 10, 100, 20
_RECORDED = Selection().where("has_bag AND finished")
# A confirmed defect is never a good weld, whatever the monitor made of it.
_GOOD = _RECORDED.where("review = ? OR (review = '' AND NOT stopped AND result != 'not_ok')", GOOD)


def _bag(visit: Visit, name: str) -> Path | None:
    folder = visit.site.index.root / name
    return bag_of(folder, read_record(folder))


def _with_bags(visit: Visit, chosen: Selection, limit: int) -> list[tuple[Any, Path]]:
    rows = search.welds(visit.site.index, chosen, limit)
    return [(row, bag) for row in rows if (bag := _bag(visit, row["folder"]))]


def _overview(visit: Visit) -> web.Response:
    index = visit.site.index
    index.refresh()
    jobs = search.jobs(index, _RECORDED)
    job = visit.query.get("job") or (str(jobs[0]) if jobs else "")
    rows = [row for row, _ in _with_bags(visit, _GOOD.where("job = ?", job), MAX_WELDS)]
    whole = (row for row in rows if not row["stopped"])  # a false stop is good, but cut short
    sure = [row["folder"] for row in whole if row["result"] == "ok" or row["review"]]
    return visit.page(
        "teach.html",
        jobs=jobs,
        job=job,
        rows=rows,
        ticked=sure[:_TICKED],
        lessons=[(each.name, each.state()) for each in Lesson.all()[:_LISTED_LESSONS]],
        choices=visit.site.choices,
        trials=trials_on(index.root)[:_LISTED_LESSONS],
        stem=lambda path: Path(path).stem,
    )


def _chosen_welds(visit: Visit) -> tuple[int, list[Path]]:
    """Their job, and their bags."""
    names = list(dict.fromkeys(visit.request.query.getall("weld", [])))
    if not 0 < len(names) <= MAX_WELDS:
        raise InputError(f"{len(names)} welds are ticked. Tick 1 to {MAX_WELDS}.")
    visit.site.index.refresh()
    listed = f"id IN (SELECT id FROM files WHERE folder IN ({', '.join('?' * len(names))}))"
    found = _with_bags(visit, _GOOD.where(listed, *names), MAX_WELDS)
    jobs = {row["job"] for row, _ in found}
    if len(found) < len(names) or len(jobs) > 1:
        raise InputError("Not all of these are good, recorded welds of one job. Choose again.")
    return jobs.pop(), [bag for _, bag in reversed(found)]


def _book(visit: Visit) -> RecipeBook:
    return visit.site.live.book if visit.site.live else RecipeBook.load(visit.site.recipe)


def _recipe_of(book: RecipeBook, job: int) -> Recipe:
    if not book.knows(job):
        raise InputError(f"Job {job} is not in the recipe's table of jobs. Add it there first.")
    return load_recipe(book.base.jobs[job]) if book.by_job else book.base


def _cameras(recipe: Recipe) -> dict[str, Any]:
    return {name: section for name, section in recipe.senses.items() if section.kind == "vision"}


def _frame_uri(recipe: Recipe, sense: str, bag: Path) -> str:
    """Empty if the bag has nothing of that sense's camera."""
    from weld_monitor.app.one_sense import in_usual_place
    from weld_monitor.app.preview import choose_frames
    from weld_monitor.app.streams import SensorStreams
    from weld_monitor.core.pages import image_uri
    from weld_monitor.recordings.opening import open_recording

    layout = Layout.of(recipe)
    stream = SensorStreams(open_recording(bag), layout).names.get(layout.senses[sense].sensor.name)
    if not stream:
        return ""
    frames = choose_frames(bag, in_usual_place(recipe, "vision", sense), None, lambda _: stream)
    return image_uri(frames.popitem()[1].pixels)


def _regions(visit: Visit) -> web.Response:
    job, bags = _chosen_welds(visit)
    recipe = _recipe_of(_book(visit), job)
    cameras = [
        (name, uri, json.dumps(section.model_dump()["regions"]))
        for name, section in _cameras(recipe).items()
        if (uri := _frame_uri(recipe, name, bags[-1]))
    ]
    return visit.page(
        "teach_regions.html",
        welds=len(bags),
        cameras=cameras,
        name=f"job{job}-{datetime.now():%Y%m%d-%H%M}",
        action=f"/teach?{visit.request.rel_url.raw_query_string}",
    )


def _starting_text(visit: Visit, recipe: Recipe) -> str:
    """The recipe with the regions as they were drawn, and without what was taught of the old."""
    content = recipe.model_dump(mode="json", exclude_unset=True)
    try:
        for name, old in _cameras(recipe).items():
            if drawn := visit.form.get(f"regions.{name}"):
                section = content.setdefault(name, {})
                section["regions"] = regions = dict(json.loads(drawn))
                section.pop("looks", None)
                # In a taught recipe, teach-in chose the regions that go unjudged.
                named = {r: model for r, model in old.models.items() if model or not old.looks}
                section["models"] = {
                    region: model
                    for region, model in named.items()
                    if region in (regions or ["frame"]) and region not in old.looks
                }
        return recipe_text(content, {})
    except ValidationError as error:
        raise InputError(f"{first_fault(error)}. Go back and correct that region.") from None
    except (ValueError, TypeError, RecursionError):
        raise InputError("The regions could not be read. Go back and draw them again.") from None


def _teach(visit: Visit) -> web.Response:
    lesson, book = Lesson(visit.form.get("name", "").strip()), _book(visit)
    job, bags = _chosen_welds(visit)
    recipe = _recipe_of(book, job)
    of_job = search.REVIEWED.where("has_bag AND finished AND job = ?", job)
    reviewed = [
        Compared(
            bag=bag,
            job=job,
            seam=row["seam"],
            earlier_passes=search.earlier_passes(visit.site.index, row),
            record=row["folder"],
            started=row["started"],
            label=row["review"],
        )
        for row, bag in _with_bags(visit, of_job, _COMPARED_WELDS)
    ]
    current = recipe_text(recipe.model_dump(mode="json", exclude_unset=True), {})
    keep_all = "keep_all" in visit.form
    order = Order(
        by=visit.required_name(), job=job, good=bags, reviewed=reviewed, keep_all=keep_all
    )
    lesson.begin(order, _starting_text(visit, recipe), None if book.untaught else current)
    return redirect(f"/teach/lesson?name={lesson.name}")


def asked_lesson(visit: Visit) -> Lesson:
    lesson = Lesson(visit.query.get("name", ""))
    if not lesson.exists():
        raise web.HTTPNotFound(text="Nothing of that name was taught here.")
    return lesson


def _account(visit: Visit) -> web.Response:
    lesson = asked_lesson(visit)
    return visit.page(
        "teach_lesson.html",
        lesson=lesson,
        order=lesson.order(),
        state=lesson.state(),
        choices=visit.site.choices,
    )


def _progress(visit: Visit) -> web.Response:
    state = asked_lesson(visit).state()
    return web.json_response(state if "step" in state else {})


def _cancel(visit: Visit) -> web.Response:
    lesson = asked_lesson(visit)
    lesson.cancel_mark.touch()
    return redirect(f"/teach/lesson?name={lesson.name}")


ROUTES = (
    Route("GET", "/teach", "viewer", _overview),
    Route("GET", "/teach/regions", "engineer", _regions),
    Route("POST", "/teach", "engineer", _teach),
    Route("GET", "/teach/lesson", "viewer", _account),
    Route("GET", "/teach/progress", "viewer", _progress),
    Route("POST", "/teach/cancel", "engineer", _cancel),
)
