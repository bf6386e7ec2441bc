"""Puts a taught recipe on trial or into use, and goes back."""

from aiohttp import web

from weld_monitor.app.recipe_choice import Choice
from weld_monitor.console.lesson import Lesson
from weld_monitor.console.site import Route, Visit, redirect
from weld_monitor.console.teach_pages import asked_lesson
from weld_monitor.console.trials import MAX_TRIED, Trial, begin_trial, running_trial, trials_on
from weld_monitor.core.errors import InputError
from weld_monitor.records import search

_LISTED_WELDS = 50


def _finished_lesson(visit: Visit) -> Lesson:
    lesson = asked_lesson(visit)
    if "account" not in lesson.state():
        raise InputError(f"{lesson.name} is not finished. Wait for it, or teach again.")
    return lesson


def _use(visit: Visit) -> web.Response:
    """A lesson's recipe, or the state after an earlier change. Change 0 is the launch."""
    root, mode, live = visit.site.index.root, visit.form.get("mode"), visit.site.live
    if mode == "trial":
        trial = begin_trial(_finished_lesson(visit), root, visit.required_name())
        return redirect(f"/teach/trial?number={trial.number}")
    if not (live and (choices := visit.site.choices)):
        raise InputError("Only a monitor that was launched with a recipe can change it here.")
    if "withdraw" in visit.form:
        choices.withdraw()
        return redirect("/teach")
    if "back_to" in visit.form:
        earlier = {str(n): choice for n, choice in enumerate([Choice(), *choices.made])}
        if (choice := earlier.get(visit.form["back_to"])) is None:
            raise InputError("There was no such change. Load the page again.")
        taught, shadow = choice.taught, choice.shadow
    else:
        lesson = _finished_lesson(visit)
        if not live.book.knows(job := lesson.order().job):
            raise InputError(f"{lesson.name} is for job {job}, which this cell does not have.")
        taught = choices.current.taught | {live.book.key(job): str(lesson.recipe)}
        shadow = mode == "shadow"
    if shadow and not choices.shadow and not visit.form.get("unguarded"):
        raise InputError(
            "In shadow, nothing stops this cell. Go back and tick that you accept it, "
            "or choose to try the recipe first."
        )
    choices.ask(Choice(taught=taught, shadow=shadow, by=visit.required_name()))
    if (running := running_trial(root)) and running.lesson == visit.query.get("name"):
        running.end(visit.name)
    return redirect("/teach")


def _is_waiting(visit: Visit) -> web.Response:
    choices = visit.site.choices
    is_waiting = choices is not None and (choices.wanted() or choices.has_changed())
    return web.json_response({"step": "waiting"} if is_waiting else {})


def _asked_trial(visit: Visit) -> Trial:
    for trial in trials_on(visit.site.index.root):
        if str(trial.number) == visit.query.get("number"):
            return trial
    raise web.HTTPNotFound(text="There was no such trial on these records.")


def _trial(visit: Visit) -> web.Response:
    index, trial = visit.site.index, _asked_trial(visit)
    index.refresh()
    tried = list(trial.tried().values())[::-1]
    return visit.page(
        "teach_trial.html",
        trial=trial,
        tried=tried,
        listed=sorted(tried, key=lambda weld: not weld.differs)[:_LISTED_WELDS],
        made=search.count(index, trial.welds),
        unrecorded=search.count(index, trial.welds.where("NOT has_bag")),
        most=MAX_TRIED,
    )


def _is_unchanged(visit: Visit) -> web.Response:
    trial = _asked_trial(visit)
    is_unchanged = not trial.ended and str(len(trial.tried())) == visit.query.get("tried")
    return web.json_response({"step": "waiting"} if is_unchanged else {})


def _end(visit: Visit) -> web.Response:
    if not (trial := _asked_trial(visit)).ended:
        trial.end(visit.required_name())
    return redirect(f"/teach/trial?number={trial.number}")


ROUTES = (
    Route("POST", "/teach/use", "engineer", _use),
    Route("GET", "/teach/waiting", "viewer", _is_waiting),
    Route("GET", "/teach/trial", "viewer", _trial),
    Route("GET", "/teach/trial/unchanged", "viewer", _is_unchanged),
    Route("POST", "/teach/trial/end", "engineer", _end),
)
