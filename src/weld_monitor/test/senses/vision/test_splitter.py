import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from weld_monitor.app.recipe import Recipe
from weld_monitor.core.errors import InputError
from weld_monitor.samples import Frame, Header, Moment
from weld_monitor.senses.vision.propose import propose_regions
from weld_monitor.senses.vision.regions import contours, cut_regions, find_arc
from weld_monitor.senses.vision.settings import RegionSettings
from weld_monitor.senses.vision.splitter import RoiSplitter
from weld_monitor.sim.camera_sets import weld_stills


def spot(x, y, size=(400, 200)):
    pixels = np.full(size[::-1], 10, np.uint8)
    cv2.circle(pixels, (round(x * size[0]), round(y * size[1])), size[0] // 16, 240, -1)
    return cv2.blur(pixels, (5, 5))


def split(pixels, **regions):
    stage = RoiSplitter(Recipe.model_validate({"regions": regions}).vision)
    (result,) = stage.process(Frame(Header(7, "camera"), pixels), Moment(0))
    return stage, result


def boxes(regions):
    return [(r.name, r.x, r.y, r.pixels.shape[1], r.pixels.shape[0]) for r in regions]


def test_no_regions_gives_the_whole_frame_and_keeps_the_header():
    _, result = split(spot(0.5, 0.5))
    assert (result.header, result.frame_width) == (Header(7, "camera"), 400)
    assert boxes(result.regions) == [("frame", 0, 0, 400, 200)]


@pytest.mark.parametrize(
    ("region", "names"),
    [({"width": 0.5}, ["a"]), ({"width": 0.1}, ["frame", "a"]), ({"contours": 1}, ["frame", "a"])],
)
def test_there_is_always_a_wide_view_to_check_the_camera_on(region, names):
    assert [crop.name for crop in split(spot(0.5, 0.5), a=region)[1].regions] == names


def test_squares_are_views_from_end_to_end():
    pixels = spot(0.5, 0.5)
    _, result = split(pixels, bead={"x": 0.1, "y": 0.5, "width": 0.5, "height": 0.25, "squares": 3})
    assert boxes(result.regions[1:]) == [("bead", x, 100, 50, 50) for x in (40, 115, 190)]
    assert all(np.shares_memory(region.pixels, pixels) for region in result.regions)


@pytest.mark.parametrize("size", [(400, 200), (1280, 1024)])
@pytest.mark.parametrize("place", [(0.2, 0.3), (0.75, 0.6)])
def test_the_arc_is_found_despite_sparks_and_a_reflection(size, place):
    pixels = np.maximum(spot(*place, size), spot(0.5, 0.8, size) // 8 * 7)
    cv2.line(pixels, (0, 20), (size[0], 25), 255)
    assert find_arc(pixels) == pytest.approx(place, abs=0.01)


def test_a_region_follows_the_arc_and_stops_at_the_edge():
    arc = {"x": -0.2, "y": -0.2, "width": 0.4, "height": 0.4, "follow_arc": True}
    _, middle = split(spot(0.5, 0.6), arc=arc)[1].regions
    assert (middle.x, middle.y) == pytest.approx((120, 80), abs=2)
    assert boxes(split(spot(0.95, 0.1), arc=arc)[1].regions[1:]) == [("arc", 240, 0, 160, 80)]


def test_contours_trace_edges_whatever_the_size_and_exposure():
    small = contours(spot(0.5, 0.5, (64, 64)))
    assert set(np.unique(small)) == {0, 255}
    assert np.hypot(*(np.argwhere(small) - 32).T) == pytest.approx(4, abs=1.6)
    large = contours(cv2.resize(spot(0.5, 0.5, (64, 64)) // 2, (256, 256)))
    assert large.mean() == pytest.approx(small.mean(), rel=0.25)
    assert not contours(np.random.default_rng(0).integers(0, 12, (64, 64), np.uint8)).any()


@given(
    st.builds(
        RegionSettings,
        x=st.floats(-1, 1),
        y=st.floats(-1, 1),
        width=st.floats(1e-4, 1),
        height=st.floats(1e-4, 1),
        follow_arc=st.just(True),
        contours=st.booleans(),
        squares=st.integers(0, 4),
    ),
    st.tuples(st.integers(1, 90), st.integers(1, 90)),
    st.sampled_from([(), (3,)]),
)
def test_any_region_of_any_frame_is_inside_it_and_can_be_drawn(region, shape, channels):
    pixels = np.random.default_rng(0).integers(0, 256, shape + channels, np.uint8)
    pixels.flags.writeable = False
    stage, result = split(pixels, any=region)
    for _, x, y, width, height in boxes(result.regions):
        assert 0 <= x < x + width <= shape[1]
        assert 0 <= y < y + height <= shape[0]
    assert stage.picture().shape == (*shape, 3)


@pytest.mark.parametrize("region", [{"x": 0.5}, {"y": -0.1, "height": 0.2}, {"width": 640}])
def test_a_fixed_region_must_be_inside_the_frame(region):
    with pytest.raises(ValidationError):
        RegionSettings(**region)


def test_proposed_regions_nest_around_a_steady_arc():
    frames = [Frame(Header(), pixels) for _, pixels in weld_stills("vision", 0, 12)]
    table = propose_regions(frames)
    x, y = find_arc(frames[0].pixels)
    assert list(table) == ["metal_transfer", "arc", "pool_and_bead"]
    assert not any(region.follow_arc for region in table.values())
    arc, pool = table["arc"], table["pool_and_bead"]
    assert pool.x < arc.x < x < arc.x + arc.width < pool.x + pool.width
    assert table["metal_transfer"].y < arc.y < y < arc.y + arc.height


def test_proposed_regions_follow_a_moving_arc():
    table = propose_regions(Frame(Header(), spot(x, 0.5)) for x in np.linspace(0.2, 0.8, 9))
    arc = cut_regions(spot(0.3, 0.4), table)[1]
    assert table["arc"].follow_arc
    assert find_arc(arc.pixels) == pytest.approx((0.5, 0.5), abs=0.06)


def test_the_proposed_arc_lies_below_a_glowing_electrode():
    pixels = np.full((200, 200), 20, np.uint8)
    pixels[20:60, 90:110], pixels[60:100, 85:115], pixels[100:130, 70:130] = 250, 80, 190
    arc = propose_regions([Frame(Header(), pixels)])["arc"]
    assert 0.22 < arc.y < 0.3 < 0.5 < arc.y + arc.height


def test_nothing_is_proposed_from_black_frames():
    with pytest.raises(InputError, match="no frame shows an arc"):
        propose_regions([Frame(Header(), np.zeros((64, 64), np.uint8))])
