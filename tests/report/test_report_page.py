import csv

import pytest
from playwright.sync_api import expect

from tests.browser import page  # noqa: F401

# ruff: noqa: F811

MARKUP = '</script><img src=x onerror=alert(1)>"{{ 7 * 7 }}'


@pytest.fixture
def visit(page, report):
    def open_report(*options, **settings):
        page.goto(report("--force", *options, **settings).as_uri())
        expect(page.locator("main")).to_have_attribute("aria-busy", "false")

    return open_report


def listed(page):
    return page.locator("#list .side:first-child .text").all_text_contents()


def table(page, name):
    return [row.split() for row in page.locator(f"#{name}-table tbody tr").all_inner_texts()]


def download(page):
    with page.expect_download() as started:
        page.click("#download")
    with open(started.value.path(), encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_scores_tables_and_charts(page, visit):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    visit()
    assert [url for url in requested if not url.startswith("data:")] == [page.url]
    # Of the seen values, one Adele is labelled as a city; Paris is the one unseen value found.
    expect(page.locator(".score strong")).to_have_text(
        ["75.0%", "40.0%", "25.0%", "50.0%", "33.3%"]
    )
    assert table(page, "slot") == [
        ["artist", "3", "33.3", "33.3", "33.3", "2", "0.0"],
        ["city", "2", "50.0", "50.0", "50.0", "1", "66.7"],
    ]
    assert [row[0] for row in table(page, "intent")] == ["weather", "music"]
    page.click("#intent-table th:first-child")
    assert [row[0] for row in table(page, "intent")] == ["music", "weather"]

    expect(page.locator("#loss-curves circle")).to_have_text(
        ["new, epoch 1: 2.00", "new, epoch 2: 1.00", "new, epoch 4: 0.50"]
    )
    expect(page.locator("#calibration circle")).to_have_text(
        ["new: 80.0% right of 5 at 60.0%", "new: 66.7% right of 3 at 99.0%"]
    )
    expect(page.locator("details")).to_have_count(0)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_sorting_searching_and_filtering(page, visit):
    visit()
    assert listed(page)[:2] == ["weather tomorrow", "play more Adele"]
    assert listed(page)[-1] == "will it rain"
    expect(page.locator("li:has(.doubt) .side:first-child .text")).to_have_text("weather tomorrow")
    for kind, text in [
        ("missed", "play Prince"),
        ("spurious", "weather of the plaster of Paris"),
        ("type", "play more Adele"),
        ("boundary", "🎵 play Nina Simone Trio"),
    ]:
        page.click(f"[data-key={kind}]")
        assert listed(page) == [text]
    expect(page.locator("#list mark.wrong")).to_have_text(["Nina Simone Trio", "Nina Simone"])

    page.click("#clear")
    page.fill("#search", "CITY play")
    assert listed(page) == ["play more Adele"]
    expect(page.locator(".finding")).to_contain_text("0× as city, 2× as artist")
    page.get_by_label("weather → music: 1 of 3").click()
    assert listed(page) == ["will it rain"]
    page.select_option("#order", "number")
    page.click("[data-slot=city]")
    assert listed(page) == ["weather of the plaster of Paris", "play more Adele"]


def test_what_one_model_fixed_and_broke(page, visit, word_model):
    visit(model=word_model(prince=1, trio=2, adele=0), baseline=word_model())
    expect(page.locator(".verdicts button")).to_have_text(
        ["2 fixed", "1 broken", "4 wrong in both", "1 right in both"]
    )
    expect(page.locator("#frame_accuracy .change")).to_contain_text("+12.5 from 25.0 may be chance")
    page.click("[data-show=fixed]")
    assert sorted(listed(page)) == ["play Prince", "🎵 play Nina Simone Trio"]
    page.click("[data-show=broke]")
    (row,) = download(page)
    assert (row["text"], row["predicted_mistakes"]) == ("play Adele", "missed")
    assert (row["predicted_slots"], row["baseline_slots"]) == ("", "artist: Adele")


def test_gate_and_attention(page, visit, word_model):
    visit(model=word_model(explains=True))
    page.fill("#search", "rain")
    expect(page.locator("[scope=col]")).to_have_text(["will", "it", "rain"])
    expect(page.locator(".gate td")).to_have_text(["-0.50", "0.50", "1.50"])
    expect(page.locator(".intent-attention td")).to_have_text(["", "1.00", ""])
    expect(page.locator(".slot-attention").first.locator("td")).to_have_text(["", "0.75", ""])
    short, _, tall = (bar.bounding_box()["height"] for bar in page.locator(".gate i").all())
    assert tall == pytest.approx(3 * short, rel=0.1)


def test_users_text_stays_text(page, visit, word_model):
    formulas = ["=1+1 x", "+1 x", "-1 x", "@SUM(A1)", "x;=1+1"]
    rows = [(text, "=weather") for text in formulas]
    rows += [(MARKUP, MARKUP), ("[a](<img src=y>) b", "__proto__"), ('a, "b"\nc', "weather")]
    visit(rows=rows, model=word_model(explains=True))
    page.select_option("#order", "number")
    assert listed(page)[:6] == [*formulas, MARKUP]
    saved = download(page)
    assert [row["text"] for row in saved[:5]] == [*(f"'{f}" for f in formulas[:4]), "x;'=1+1"]
    assert [row["gold_intent"] for row in saved[4:6]] == ["'=weather", MARKUP]
    assert saved[7]["text"] == 'a, "b"\nc'

    page.locator("#intent-table").get_by_text(MARKUP).click()
    assert listed(page) == [MARKUP]
    expect(page.locator(".explanation")).to_be_visible()
    expect(page.locator("img")).to_have_count(0)


def test_many_intents_and_many_sentences(page, visit, word_model):
    intents = [f"i{n:03}" for n in range(150)]
    rows = [(f"{intent} number {n}", intent) for intent in intents for n in range(10)]
    rows += [(f"{intents[n - 1]} wrongly", intents[n]) for n in range(150) for _ in range(20)]
    rows += [("i007 rather", "i099")] * 30
    visit(rows=rows, model=word_model(intents))
    expect(page.locator("#confusions li").first).to_have_text("i099→ i00730")
    expect(page.locator(".row-names span")).to_have_count(20)
    page.get_by_text("All 150").click()
    cell = page.get_by_label("i099 → i007: 30 of 60")
    cell.hover()
    # The names stay in view, in line with the cell, however far the matrix has scrolled.
    column, row = page.locator(".lit").all()
    for name, text, axis in (column, "i007", "x"), (row, "i099", "y"):
        expect(name).to_have_text(text)
        expect(name).to_be_in_viewport()
        assert name.bounding_box()[axis] == pytest.approx(cell.bounding_box()[axis], abs=2)

    expect(page.locator("#show button")).to_have_text(["Wrong3,030", "Right1,000"])
    page.click("#more")
    assert len(listed(page)) == 50
    assert len(download(page)) == 3030


def test_data_with_one_kind_of_label_and_no_mistakes(page, visit, word_model):
    model = word_model()
    model.card.clear()
    visit(rows=[("[Adele](artist)", None)], model=model)
    expect(page.locator("h2")).to_have_text(["Slots", "Sentences"])
    expect(page.locator("#count")).to_have_text("0 sentences")
    visit(rows=[("music", "music"), ("hm", "nlu_fallback")], model=model)
    expect(page.locator("h2")).to_have_text(["Intents", "Sentences"])
    expect(page.locator("#in_scope_accuracy strong")).to_have_text("100.0%")
