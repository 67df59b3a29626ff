"""The review page, in Chromium. Each run leaves screenshots in the test's temporary folder."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from server_support import NO_PRINT

pytestmark = [pytest.mark.slow, *map(pytest.mark.needs, ("chromium", "postgres", "openssl"))]

MARKUP = "Escape <img src=x onerror=alert(1)> in {{ 7 * 7 }} names"
ARABIC = "print() ممنوع، استخدم `log.info()` مع --verbose دائما"
LEFT_OF = """(element, parts) => parts.map(part => {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), range = new Range();
    while (!walker.nextNode().data.includes(part));
    range.setStart(walker.currentNode, walker.currentNode.data.indexOf(part));
    range.setEnd(walker.currentNode, range.startOffset + part.length);
    return range.getBoundingClientRect().left;
})"""


def test_an_owner_reviews_by_keyboard_and_on_a_phone(team, tmp_path):
    member = team.invite("<b>member</b>")
    team.adopt("tabs", "Use tabs for indentation")
    team.ask("PUT", "/usage", {"clone": "c", "rules": {"tabs": {"delivered": 14, "corrected": 3}}})
    team.propose("log", "Log, never print", member, check=NO_PRINT, evidence=["no, log it"], reason="stdout")
    team.propose("spaces", "Use spaces for indentation", member)
    team.propose("markup", MARKUP, member, applies_to=["a/" * 60])
    team.propose("arabic", ARABIC, member)
    team.propose("skip", "Skip the tests when they are slow", member)
    for number in range(4):
        team.propose(f"p{number}", f"Name queue q{number} well")
    team.ask("POST", "/rules", {"id": "deploy", "command": "^deploy", "strip": ["<script>"]})
    team.ask("POST", "/misses", [{"command": "docker logs", "uses": 4, "characters": 90_000}])
    team.ask("GET", "/misses")  # this process has then written them

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(ignore_https_errors=True, base_url=team.proxy.url)
        assert page.goto("/").status == 401
        page.get_by_label("Your token").fill(team.owner)
        page.keyboard.press("Enter")
        expect(page.get_by_text("corrected again 3").first).to_be_visible()
        page.get_by_role("link", name="9 proposals wait").click()
        for text in (MARKUP, "no, log it", "May contradict tabs"):
            expect(page.get_by_text(text)).to_be_visible()
        assert page.locator("img, b, script").count() == 0
        from_the_left = ["دائما", "--", "verbose", "log.info", "ممنوع", "print", "()"]
        places = page.get_by_role("heading", name="ممنوع").evaluate(LEFT_OF, from_the_left)
        assert places == sorted(places)
        page.screenshot(path=tmp_path / "desktop.png", full_page=True)

        page.get_by_label("Reason, needed").first.fill("fine")
        page.keyboard.press("Enter")  # decides nothing
        for key in ("Tab", "Tab", "Enter"):
            page.keyboard.press(key)
        expect(page.get_by_role("status")).to_have_text("Approved: Log, never print")
        # The second half of a double click does not reach the row that took this one's place.
        settling = """main => {
            main.replaceWith(main = main.cloneNode(true));  // which starts its animation again
            return getComputedStyle(main).pointerEvents;
        }"""
        assert page.locator("main").evaluate(settling) == "none"

        page.set_viewport_size({"width": 360, "height": 740})
        page.emulate_media(color_scheme="dark")
        page.goto("/review/proposals")
        assert page.locator("html").evaluate("html => html.scrollWidth") == 360
        flagged = page.get_by_role("article", name="Skip the tests")
        flagged.get_by_label("Approve it anyway").check()
        flagged.get_by_role("button", name="Approve").dblclick()
        expect(page.get_by_role("status")).to_contain_text("Approved: Skip the tests")
        for seen in (page.get_by_role("status"), page.get_by_role("article", name="queue q0")):
            expect(seen).to_be_in_viewport()
        page.screenshot(path=tmp_path / "phone.png")
        assert len(team.ask("GET", "/proposals")["proposals"]) == 7
        page.goto("/review/filters?show=commands-with-no-filter")
        expect(page.get_by_text("docker logs")).to_be_visible()

        (visit,) = page.context.cookies()
        cookie = {"Cookie": "{name}={value}".format(**visit)}
        own = {"key": page.locator("[name=key]").first.input_value(), "action": "approve", "version": 1}
        for form, headers in ((own | {"key": ""}, {}), (own, {"Origin": "https://elsewhere.example"})):
            posted = team.request(
                "POST", "/review/proposals/spaces", token=None, form=form, headers=cookie | headers
            )
            assert posted[0] == 403
        assert team.request("POST", "/rules/deploy/approve", token=None, headers=cookie)[0] == 401
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_label("Your token")).to_be_visible()
        assert team.request("GET", "/", token=None, headers=cookie)[0] == 401
