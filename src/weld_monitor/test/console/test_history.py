"""History, trends and review, in a browser."""

import csv
from datetime import datetime, timedelta
from urllib.parse import quote

import pytest
from made_records import FIRST, write_record

from weld_monitor.console import accounts
from weld_monitor.records.reviews import read_reviews

MARKUP = '=1+1"><img src=x onerror=alert(1)>'


def test_a_part_is_found_opened_and_exported_and_its_name_stays_text(page, serve, tmp_path):
    for number in range(1, 61):
        write_record(tmp_path, number)
    write_record(tmp_path, 61, part=MARKUP, seam=MARKUP, cause="porosity", reason=MARKUP)
    page.goto(serve(tmp_path).url)
    page.click("text=Older")
    page.wait_for_selector("text=Page 2 of 2")
    assert page.locator("tbody tr").count() == 11
    page.get_by_label("Serial number").fill("onerror")
    page.keyboard.press("Enter")
    page.wait_for_selector("text='1 weld'")
    with page.expect_download() as download:
        page.click("text=Export CSV")
    (row,) = csv.DictReader(download.value.path().read_text().splitlines())
    assert (row["part"], row["bead.width_mm"]) == (f"'{MARKUP}", "8.0")
    page.get_by_role("link", name=MARKUP).click()
    page.wait_for_url("**/history/part?*")
    assert page.inner_text("h1") == f"Part {MARKUP}"
    page.click(".cards a")
    assert MARKUP in page.inner_text(".verdict")
    assert page.locator("main img").count() == 0


def test_empty_and_damaged_records_are_told_apart(page, serve, tmp_path):
    client = serve(tmp_path)
    for path, words in ("", "No welds yet"), ("trends", "No weld"), ("review", "Nothing to review"):
        page.goto(client.url + path)
        assert words in page.inner_text("main")
    folder = write_record(tmp_path, 1)
    (folder / "record.json").write_text('{"weld": ')
    (write_record(tmp_path, 2) / "traces.jsonl.gz").write_text("cut")
    page.goto(client.url)
    page.click("text=cannot be read")
    assert folder.name in page.inner_text(".notice")
    page.click("tbody a")
    assert "traces.jsonl.gz is damaged, so it has no plots" in page.inner_text(".verdict")
    assert client.ask(f"/history/weld?record={folder.relative_to(tmp_path)}").status == 400
    assert client.ask("/history/weld?record=..").status == 404


def test_trends_give_the_yield_and_warn_of_a_drift_within_the_limits(page, serve, tmp_path):
    for number in range(1, 46):
        write_record(tmp_path, number, width_mm=8 + number % 2 / 50 + max(number - 35, 0) / 20)
    for number in range(46, 51):
        write_record(tmp_path, number, cause="porosity")
    write_record(tmp_path, 51, repairs=50, width_mm=8.6)
    page.goto(serve(tmp_path).url + "trends")
    assert "90.0%" in page.inner_text(".figures")
    assert "Drift in bead: width" in page.inner_text(".notice")
    page.click(".bar")
    page.wait_for_selector("text='5 welds'")


def test_a_control_chart_keeps_the_passes_of_a_seam_apart(serve, tmp_path):
    for number in range(1, 51, 2):
        write_record(tmp_path, number, width_mm=5.0, limits={"bead": {"width_mm": (4.0, 6.0)}})
        write_record(tmp_path, number + 1)
    assert "the last 25 unstopped welds" in serve(tmp_path).ask("/trends").text


def test_an_engineer_logs_in_and_reviews_by_keyboard(page, serve, tmp_path):
    accounts.set_account("eva", "engineer", "long enough")
    folder = write_record(tmp_path, 1, cause="porosity")
    before = (folder / "record.json").read_bytes()
    page.goto(serve(tmp_path).url + "review")
    for password, then in ("mistyped", "is wrong"), ("long enough", "1 waiting"):
        page.get_by_label("Name").press_sequentially("eva")
        page.keyboard.press("Tab")
        page.keyboard.type(f"{password}\n")
        page.wait_for_selector(f"text={then}")
    page.get_by_text("Review the newest").press("Enter")
    page.get_by_label("False stop").press("ArrowDown")
    page.keyboard.press("Tab")
    page.keyboard.type("Lack of fusion\n")
    page.wait_for_selector("text=Nothing to review")
    (review,) = read_reviews(folder).readable
    assert (review.by, review.label, review.start_mm) == ("eva", "lack_of_fusion", 28)
    assert (folder / "record.json").read_bytes() == before


def test_a_wrong_review_is_refused_and_a_later_one_stands(serve, tmp_path):
    folder = write_record(tmp_path, 1, cause="porosity")
    client, path = serve(tmp_path), f"/review?record={folder.relative_to(tmp_path)}"
    sound = {"verdict": "defect", "defect": "porosity", "by": "Eva", "start_mm": 1, "end_mm": 2}
    for wrong in {"by": " "}, {"defect": ""}, {"end_mm": 900}, {"end_mm": "nan"}, {"end_mm": ""}:
        assert client.ask(path, sound | wrong).status == 400
    for form in sound, sound | {"verdict": "good"}:
        assert client.ask(path, form).status == 303
    assert [review.label for review in read_reviews(folder).readable] == ["porosity", "good"]
    assert "False stop" in client.ask("/review?done=1").text


def test_a_weld_that_was_cut_short_is_queued_but_one_under_way_is_not(serve, tmp_path):
    for number in 1, 2:
        write_record(tmp_path, number, finished=False, result="not_decidable")
    queue = serve(tmp_path).ask("/review").text
    assert ("P-000001" in queue, "P-000002" in queue) == (True, False)


def test_a_part_s_page_warns_of_a_defect_that_the_monitor_missed(serve, tmp_path):
    folder, client = write_record(tmp_path, 1), serve(tmp_path)
    for verdict, is_warned in ("defect", True), ("good", False):
        form = {"verdict": verdict, "defect": "porosity", "by": "Eva"}
        client.ask(f"/review?record={folder.relative_to(tmp_path)}", form)
        part = client.ask("/history/part?serial=P-000001").text
        assert ("confirmed porosity in weld 1" in part) == is_warned


def test_trends_and_a_part_s_page_say_that_damaged_records_are_left_out(serve, tmp_path):
    write_record(tmp_path, 1, part="A")
    (write_record(tmp_path, 2, part="A", cause="porosity") / "record.json").write_text("{")
    client = serve(tmp_path)
    for path in "/trends", "/history/part?serial=A":
        assert "cannot be read" in client.ask(path).text


def test_a_weld_with_a_damaged_review_stays_listed_and_is_queued_again(serve, tmp_path):
    folder, client = write_record(tmp_path, 1), serve(tmp_path)
    name = folder.relative_to(tmp_path)
    client.ask(f"/review?record={name}", {"verdict": "defect", "defect": "porosity", "by": "Eva"})
    (file,) = folder.glob("review-*")
    whole = file.read_bytes()
    file.write_bytes(whole[:30])
    assert file.name in client.ask(f"/history/weld?record={name}").text
    for path in "/history", "/review", "/history/part?serial=P-000001":
        assert "Damaged review" in client.ask(path).text
    assert "100.0%" in client.ask("/trends").text
    assert "(damaged)" in client.ask("/history/welds.csv").text
    file.write_bytes(whole)
    client.ask(f"/history/weld?record={name}")
    assert "Defect: porosity" in client.ask("/review?done=1").text
    file.write_bytes(b"")
    client.ask(f"/review?record={name}", {"verdict": "good", "by": "Eva"})
    assert "Nothing to review" in client.ask("/review").text


def test_trends_keep_a_night_shift_on_one_day_and_list_the_same_welds(page, serve, tmp_path):
    evening = datetime(2027, 1, 15, 22, 30).astimezone()
    for number, hours in enumerate((-18, 0, 7, 8), 1):  # 04:30, 22:30, 05:30 and 06:30
        cause = "porosity" if number == 3 else ""
        write_record(tmp_path, number, evening + timedelta(hours=hours), cause)
    url = serve(tmp_path).url
    page.goto(url + "trends")
    assert page.locator(".dot").all_text_contents() == [
        *("2027-01-14: 1 of 1", "2027-01-15: 1 of 2", "2027-01-16: 1 of 1")
    ]
    page.goto(url + "trends?from=2027-01-15&to=2027-01-15")
    assert "50.0%" in page.inner_text(".figures")
    page.click("text=List the welds")
    assert page.locator("[data-name=Part]").all_inner_texts() == ["P-000003", "P-000002"]


def test_an_unknown_address_gets_a_page_that_leads_back(serve, tmp_path):
    client = serve(tmp_path)
    for reply in client.ask("/histroy/weld"), client.ask("/trends", {}):
        assert reply.status == 404
        assert "no page at this address" in reply.text and 'href="/history"' in reply.text
    assert client.ask("/static/console.css").status == 200


def test_an_export_has_each_weld_once_and_each_measure_of_any(serve, tmp_path, monkeypatch):
    monkeypatch.setattr("weld_monitor.console.export._WELDS_A_PIECE", 2)
    for number in range(1, 6):
        write_record(tmp_path, number, FIRST)  # replays may start at the same moment
    write_record(tmp_path, 6, means={"sound": {"level_db": -20.5}})
    rows = list(csv.DictReader(serve(tmp_path).ask("/history/welds.csv").text.splitlines()))
    assert sorted(row["weld"] for row in rows) == list("123456")
    means = [(row["bead.width_mm"], row["sound.level_db"]) for row in rows]
    assert means == [("8.0", "")] * 5 + [("", "-20.5")]


@pytest.mark.parametrize(("serial", "label"), [("A 1", "_A-1"), ("零件", "")])
def test_a_part_s_page_opens_with_a_damaged_verdict(serve, tmp_path, serial, label):
    write_record(tmp_path, 1, part=serial)
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / f"20270115T080109Z_weld0001{label}.part.json").write_text("{")
    reply = serve(tmp_path).ask(f"/history/part?serial={quote(serial)}")
    assert reply.status == 200 and "verdict on this part is damaged" in reply.text


CONTROLS = "a[href], button, input, select, textarea, summary, video"
UNREACHED = f"""() => [...document.querySelectorAll("{CONTROLS}")]
    .filter((each) => each.checkVisibility() && !each.dataset.reached)
    .filter((each) => !document.querySelector(`[name="${{each.name}}"][type=radio][data-reached]`))
    .map((each) => each.outerHTML)"""


@pytest.mark.parametrize("width", [390, 1024])
def test_the_keyboard_reaches_every_control_and_no_page_is_too_wide(page, serve, tmp_path, width):
    folder = write_record(tmp_path, 1, cause="lack_of_shielding_gas", part="X" * 60)
    weld = f"history/weld?record={folder.relative_to(tmp_path)}"
    url = serve(tmp_path).url
    page.set_viewport_size({"width": width, "height": 600})
    part = f"history/part?serial={'X' * 60}"
    for path in "history?job=7", "trends", "review", weld, part, "teach":
        page.goto(url + path)
        page.evaluate("addEventListener('focusin', (event) => event.target.dataset.reached = 1)")
        for _ in range(page.locator(CONTROLS).count() + 16):  # a date or a time takes several
            page.keyboard.press("Tab")
        assert (path, page.evaluate(UNREACHED)) == (path, [])
        assert (path, page.evaluate("document.documentElement.scrollWidth")) == (path, width)
