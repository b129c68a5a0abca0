from playwright.sync_api import expect

from tests.browser import page  # noqa: F401

# ruff: noqa: F811

MARKUP = "<img src=x onerror=alert(1)>"


def test_typing_shows_slots_and_intents(page, client):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(str(client.base_url))
    expect(page.locator("#text")).to_be_focused()
    page.keyboard.type("play Nina Simone")
    expect(page.locator("mark")).to_have_text(["Nina Simone"])
    expect(page.locator("#intents .name")).to_have_text(["PlayMusic", "GetWeather"])
    expect(page.locator("#slots li")).to_have_text(["artistNina Simone99.0%"])

    text = "👩‍👩‍👧 weather 🌧 in Paris 🎵 Adele?"
    page.fill("#text", text)
    expect(page.locator("mark")).to_have_text(["Paris", "Adele"])
    assert page.locator("#marked").text_content() == text
    expect(page.locator("#intents .share")).to_have_text(["90.0%", "10.0%"])

    page.fill("#text", "slowly, Paris")
    page.fill("#text", "then Adele")
    expect(page.locator("#marked")).to_have_text("then Adele")

    page.fill("#text", "!" * 2000)
    expect(page.get_by_role("alert")).to_contain_text("limit is 1,024")
    expect(page.locator("#intents li")).to_have_count(0)
    page.fill("#text", "")
    expect(page.get_by_role("alert")).to_be_hidden()
    assert all(url.startswith(str(client.base_url)) for url in requested)


def test_markup_stays_text_and_fits_a_phone(page, parser, serve):
    parser.card["intents"] = parser.decoder.intents = [MARKUP, "b" * 200]
    parser.decoder.synonyms = {"adele": MARKUP}
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(str(serve(name=MARKUP).base_url))
    text = f"{MARKUP} Adele {'a' * 200}"
    page.fill("#text", text)
    expect(page.locator("#marked")).to_have_text(text)
    for selector in ("#intents .name", "#slots .value", "#known-intents li", "#model-name"):
        expect(page.locator(selector).first).to_have_text(MARKUP)
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_the_page_works_with_a_token(page, serve):
    url = str(serve(token="s3+cret").base_url)
    page.goto(url)
    page.fill("#token", "wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("did not accept")
    page.fill("#token", "s3+cret")
    page.keyboard.press("Enter")
    page.fill("#text", "play Adele")
    expect(page.locator("mark")).to_have_text(["Adele"])
    expect(page.get_by_role("alert")).to_be_hidden()

    page.goto(f"{url}?token=s3+cret")
    page.fill("#text", "in Paris")
    expect(page.locator("mark")).to_have_text(["Paris"])
    assert "cret" not in page.url
