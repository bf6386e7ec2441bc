"""Whether good welds are of one kind, by their lengths and the levels of their measures."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from weld_monitor.app.teaching.good_weld import FEWEST_WELDS, GoodWeld, are_mostly_short

_STRETCHES = ("first third", "middle", "last third")
_LENGTH_SHARE = 0.12
# The level of a stretch that changes by more than this depends on the weld's timing.
_STEP_SHARE = 0.3
# Pieces cut from longer welds of one job differ by up to this share.
_WIDE_GAP = 0.25
# Most welds of one kind have levels within this share of each other.
_WIDEST_SPREAD = 0.3


class _Feature(NamedTuple):
    words: str
    unit: str
    share: float  # by which welds of one kind may differ


_LENGTH = _Feature("length", "mm", _LENGTH_SHARE)


def _features(weld: GoodWeld) -> dict[_Feature, float]:
    found = {}
    looseness = 2 if weld.is_short else 1  # a tack gives few samples
    for measure in weld.traces:
        followed, values = measure[1], weld.settled(measure, min(0.5, weld.burnt_s / 2))[:, 1]
        if followed.least_share and len(values) >= len(_STRETCHES):
            for stretch, third in zip(_STRETCHES, np.array_split(values, 3), strict=True):
                low, high = np.quantile(third, (0.1, 0.9))
                if high - low <= _STEP_SHARE * third.mean():
                    words = f"{followed.words} in the {stretch}"
                    share = looseness * followed.least_share
                    found[_Feature(words, followed.unit, share)] = float(third.mean())
    if weld.is_whole and not weld.is_short:
        found[_LENGTH] = weld.length_mm
    return {feature: value for feature, value in found.items() if value > 0}


def _by_feature(welds: Sequence[GoodWeld]) -> dict[_Feature, list[tuple[float, GoodWeld]]]:
    found = defaultdict(list)
    for weld in welds:
        for feature, value in _features(weld).items():
            found[feature].append((value, weld))
    return found


def differ(groups: Sequence[Sequence[GoodWeld]]) -> bool:
    """Whether the groups' usual welds are unlike enough to need limits of their own."""
    if len(set(map(are_mostly_short, groups))) > 1:
        return True
    usual = defaultdict(list)
    for group in groups:
        for feature, values in _by_feature(group).items():
            usual[feature].append(median(value for value, _ in values))
    return any(max(x) > (1 + 2 / 3 * feature.share) * min(x) for feature, x in usual.items())


def clear_groups(welds: Sequence[GoodWeld]) -> str:
    """How the welds fall into groups, in words, or nothing."""
    are_whole = all(weld.is_whole for weld in welds)
    for feature, values in _by_feature(welds).items():
        values.sort(key=lambda pair: pair[0])
        least_gap = 2 * feature.share if are_whole else max(2 * feature.share, _WIDE_GAP)
        groups = [values[:1]]
        for before, after in pairwise(values):
            if after[0] > (1 + least_gap) * before[0]:
                groups.append([])
            groups[-1].append(after)
        # A weld or two that stand apart are odd ones, which the teachers leave out.
        groups = [g for g in groups if len(g) >= max(2, min(FEWEST_WELDS, len(welds) / 3))]
        are_all_wide = all(g[-1][0] > (1 + least_gap) * g[0][0] for g in groups)
        if len(groups) > 1 and not (are_all_wide or _are_stragglers(groups)):
            told = (
                f"{len(g)} at about {g[len(g) // 2][0]:.3g} {feature.unit}, such as {g[0][1].name}"
                for g in groups
            )
            return f"their {feature.words} ({'; '.join(told)})"
    return ""


def _are_stragglers(groups: Sequence[Sequence[tuple[float, GoodWeld]]]) -> bool:
    """Two welds lie beside a wide group by chance, or where a cell adapts from layer to layer."""
    gap = max(above[0][0] - below[-1][0] for below, above in pairwise(groups))
    spread = max(group[-1][0] - group[0][0] for group in groups)
    return min(map(len, groups)) < FEWEST_WELDS and gap < 2 * spread


def wide_spread(welds: Sequence[GoodWeld]) -> str:
    """In words, a level on which most of the welds do not agree, or nothing."""
    for feature, values in _by_feature(welds).items():
        levels = np.sort([value for value, _ in values])
        most = max(FEWEST_WELDS, len(levels) // 2 + 1)
        if feature == _LENGTH or len(levels) < most:
            continue
        # The highest level over the lowest, among the `most` welds that lie closest together.
        closest = (levels[most - 1 :] / levels[: 1 - most]).min()
        if closest > 1 + _WIDEST_SPREAD:
            return f"their {feature.words} ({levels[0]:.3g} to {levels[-1]:.3g} {feature.unit})"
    return ""
