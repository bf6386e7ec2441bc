"""Self-contained HTML pages. A template starts with `{% extends "base.html" %}`.

It fills the blocks `title`, `body` and, if it likes, `style`. The filter `number(digits)` and
the filter `percent` show what was not measured as a dash.
"""

import base64
import io
import math
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from weld_monitor.core.text import sentence, with_spoken

_SHARED_TEMPLATES = Path(__file__).parent / "templates"


def render(template: Path, **values: Any) -> str:
    """Every value is escaped, so users' text stays text."""
    return load(template).render(**values)


def load(template: Path) -> jinja2.Template:
    return _environment(template.parent).get_template(template.name)


def figure_uri(figure: Any) -> str:
    """A matplotlib figure as the `src` of an image."""
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return _uri("image/svg+xml", svg.getvalue())


def image_uri(pixels: np.ndarray) -> str:
    """Grey or BGR uint8 pixels as the `src` of an image."""
    import cv2

    return _uri("image/jpeg", cv2.imencode(".jpg", pixels)[1].tobytes())


def _uri(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _number(value: float | None, digits: int = 2) -> str:
    return "–" if value is None or not math.isfinite(value) else f"{value:.{digits}f}"


def _percent(value: float | None, digits: int = 1) -> str:
    return "–" if value is None or not math.isfinite(value) else f"{value:.{digits}%}"


@cache
def _environment(folder: Path) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder, _SHARED_TEMPLATES]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number=_number, percent=_percent, with_spoken=with_spoken, sentence=sentence
    )
    return environment
