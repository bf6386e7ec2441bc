"""History, trends and review, in a browser."""

import csv

from made_records import write_record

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
    page.click("tbody a")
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
    assert folder.name in page.inner_text("details")
    page.click("tbody a")
    assert page.inner_text(".verdict").strip() == "OK"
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
    (review,) = read_reviews(folder)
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
    assert [review.label for review in read_reviews(folder)] == ["porosity", "good"]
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
