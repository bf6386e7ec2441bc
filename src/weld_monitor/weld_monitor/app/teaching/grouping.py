"""Sorts good welds into seams and passes, and finds which seams make up a part."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any, TypeVar

from weld_monitor.app.teaching.good_weld import (
    AGREEING_SHARE,
    FEWEST_WELDS,
    SHORTEST_MAIN_S,
    GoodWeld,
    are_mostly_short,
)
from weld_monitor.app.teaching.likeness import clear_groups, differ, wide_spread
from weld_monitor.core.errors import InputError
from weld_monitor.core.seams import SeamSettings, comparable, entry_labels
from weld_monitor.supervisor.tack import DURATION_FACTOR

_SHORTEST_TACK_S = 0.15
Key = TypeVar("Key", bound=Hashable)


@dataclass
class Group:
    """The good welds of one entry of `seams`, with the keys that name it."""

    entry: dict[str, Any]
    welds: list[GoodWeld]
    label: str = ""

    @property
    def is_tack(self) -> bool:
        return _are_tacks(self.welds)


def _grouped_by(
    welds: Iterable[GoodWeld], key: Callable[[GoodWeld], Key]
) -> dict[Key, list[GoodWeld]]:
    found = defaultdict(list)
    for weld in welds:
        found[key(weld)].append(weld)
    return found


def group_welds(
    welds: Sequence[GoodWeld], listed: Sequence[SeamSettings], keep_all: bool
) -> list[Group]:
    """By the seams that the starting recipe lists, or else by the names that the cell gives."""
    groups = _as_listed(welds, listed) if listed else _as_named(welds)
    labels = entry_labels([SeamSettings(**group.entry) for group in groups])
    for group, label in zip(groups, labels, strict=True):
        group.label = label
        _check(group, f" of {group.label}" if len(groups) > 1 else "", keep_all)
    return groups


def _check(group: Group, of_seam: str, keep_all: bool) -> None:
    """Leaves out false starts, and tacks among seams, and refuses what cannot be one seam."""
    if group.is_tack:
        group.welds = [weld for weld in group.welds if weld.is_short]
    elif any(not weld.is_short for weld in group.welds):
        group.welds = [weld for weld in group.welds if not weld.is_short]
    elif group.welds:
        raise no_weld_error(group.welds[0].name)
    if len(group.welds) < FEWEST_WELDS:
        raise too_few_error(len(group.welds), of_seam)
    if how := clear_groups(group.welds):
        raise InputError(
            f"the welds{of_seam} fall into groups by {how}, and one band for all would pass bad "
            "welds: have the cell name each seam or job, or teach each group by itself"
        )
    if not keep_all and (how := wide_spread(group.welds)):
        raise InputError(
            f"the welds{of_seam} differ widely in {how}, and one band for all would pass bad "
            f"welds: give {FEWEST_WELDS} or more of each seam, or --keep-all if these are of one"
        )


def too_few_error(count: int, of_seam: str = "") -> InputError:
    return InputError(
        f"these recordings hold {count} weld(s){of_seam}: give {FEWEST_WELDS} or more, and better "
        "at least five"
    )


def no_weld_error(name: object) -> InputError:
    return InputError(
        f"{name} holds no weld that burns for {SHORTEST_MAIN_S:g} s after its ignition: "
        "leave it out, or see with 'weld inspect' whether it has the cell's arc signal"
    )


def _are_tacks(welds: Sequence[GoodWeld]) -> bool:
    burnt_s = [weld.burnt_s for weld in welds if weld.is_short and weld.is_whole]
    if len(burnt_s) < max(AGREEING_SHARE * len(welds), 1) or median(burnt_s) < _SHORTEST_TACK_S:
        return False
    usual_s = median(burnt_s)
    alike = [s for s in burnt_s if usual_s / DURATION_FACTOR <= s <= usual_s * DURATION_FACTOR]
    return len(alike) >= AGREEING_SHARE * len(welds)


def _as_listed(welds: Sequence[GoodWeld], listed: Sequence[SeamSettings]) -> list[Group]:
    by_entry = _grouped_by(welds, lambda weld: weld.seam_entry)
    for weld in by_entry[0]:
        if not weld.is_short:
            raise InputError(
                f"{weld.name} is of seam '{weld.summary.seam}', which the starting recipe's "
                "`seams` do not list: add it, or leave the recording out"
            )
    return [
        Group(seam.model_dump(mode="json", exclude_unset=True), by_entry[entry])
        for entry, seam in enumerate(listed, 1)
    ]


def _tells_apart(names: Iterable[Hashable]) -> bool:
    """A name that is always the same says nothing, and neither does a running number."""
    counts = Counter(names)
    return len(counts) > 1 and max(counts.values()) >= FEWEST_WELDS


def _as_named(welds: Sequence[GoodWeld]) -> list[Group]:
    by_job = _tells_apart(weld.summary.job for weld in welds)
    by_seam = _tells_apart(comparable(weld.summary.seam) for weld in welds)

    def name_of(weld: GoodWeld) -> tuple[str | None, int | None]:
        seam, job = comparable(weld.summary.seam), weld.summary.job
        return seam if by_seam else None, job if by_job else None

    part_of = _parts(welds)
    groups = []
    for (seam, job), own in _grouped_by(welds, name_of).items():
        entry: dict[str, Any] = {} if seam is None else {"name": own[0].summary.seam.strip()}
        if job is not None:
            entry["job"] = job
        groups += _passes(entry, own, part_of)
    _add_part_types(groups, part_of)
    return groups


def _parts(welds: Sequence[GoodWeld]) -> Callable[[GoodWeld], Hashable]:
    """A part goes by its serial number. With too few of those, each recording is one."""
    if len({weld.summary.part for weld in welds}) >= FEWEST_WELDS:
        return lambda weld: weld.summary.part
    return lambda weld: (weld.path, weld.summary.part)


def _passes(
    entry: dict[str, Any], welds: list[GoodWeld], part_of: Callable[[GoodWeld], Hashable]
) -> list[Group]:
    """A seam that each part has several times is split by order, if its welds differ by that."""
    parts = list(_grouped_by(welds, part_of).values())
    count, agreeing = Counter(map(len, parts)).most_common(1)[0]
    if count == 1 or agreeing < max(FEWEST_WELDS, AGREEING_SHARE * len(parts)):
        return [Group(entry, welds)]
    passes = [list(each) for each in zip(*(p for p in parts if len(p) == count), strict=True)]
    if not differ(passes):
        return [Group({**entry, "welds": count}, welds)]
    if any(are_mostly_short(each) and not _are_tacks(each) for each in passes):
        return [Group(entry, welds)]  # false starts
    return [Group(dict(entry), each) for each in passes]


def _add_part_types(groups: Sequence[Group], part_of: Callable[[GoodWeld], Hashable]) -> None:
    """Seams that share a part are of one type. So are those of one job that were given singly."""
    from scipy.cluster.hierarchy import DisjointSet

    types = DisjointSet(range(len(groups)))
    first_in_part: dict[Hashable, int] = {}
    for index, group in enumerate(groups):
        for weld in group.welds:
            types.merge(index, first_in_part.setdefault(part_of(weld), index))
    first_of_job: dict[int | None, int] = {}
    for index in [min(each) for each in types.subsets() if len(each) == 1]:
        types.merge(index, first_of_job.setdefault(groups[index].entry.get("job"), index))
    if types.n_subsets > 1:
        for number, indices in enumerate(sorted(types.subsets(), key=min), 1):
            for index in indices:
                groups[index].entry["part_type"] = str(number)


def describes_parts(groups: Sequence[Group]) -> bool:
    """Whether `seams` would say anything. One seam does if parts are known to have just that."""
    if len(groups) > 1 or groups[0].entry:
        return True
    serials = [weld.summary.part for weld in groups[0].welds]
    return all(serials) and len(set(serials)) == len(serials)
