"""The review page, in Chromium. Each run leaves screenshots in the test's temporary folder."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from server_support import NO_PRINT, OWNER

pytestmark = [pytest.mark.slow, pytest.mark.needs("chromium")]

MARKUP = "Escape <img src=x onerror=alert(1)> in {{ 7 * 7 }} names"


def test_an_owner_reviews_by_keyboard_and_on_a_phone(workspace, tmp_path):
    member = workspace.invite("<b>member</b>")
    workspace.adopt("tabs", "Use tabs for indentation")
    workspace.ask("PUT", "/usage", {"clone": "c", "rules": {"tabs": {"delivered": 14, "corrected": 3}}})
    workspace.propose(
        "log", "Log, never print", member, check=NO_PRINT, evidence=["no, log it"], reason="stdout"
    )
    workspace.propose("spaces", "Use spaces for indentation", member)
    workspace.propose("markup", MARKUP, member, applies_to=["a/" * 60])
    workspace.propose("skip", "Skip the tests when they are slow", member)
    workspace.ask("POST", "/rules", {"id": "deploy", "command": "^deploy", "strip": ["<script>"]})
    workspace.ask("POST", "/misses", [{"command": "docker logs", "uses": 4, "characters": 90_000}])

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        assert page.goto(workspace.url).status == 401
        page.get_by_label("Your token").fill(OWNER)
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name=MARKUP)).to_be_visible()
        assert page.locator("img, b, script").count() == 0
        for text in ("no, log it", "May contradict tabs", "corrected again 3", "docker logs"):
            expect(page.get_by_text(text)).to_be_visible()
        page.screenshot(path=tmp_path / "desktop.png", full_page=True)

        page.get_by_label("Reason, needed").first.fill("fine")
        page.keyboard.press("Enter")  # decides nothing
        for key in ("Tab", "Tab", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("#rules")).to_contain_text("Log, never print")

        page.set_viewport_size({"width": 360, "height": 740})
        page.emulate_media(color_scheme="dark")
        assert page.locator("html").evaluate("html => html.scrollWidth") == 360
        page.screenshot(path=tmp_path / "phone.png", full_page=True)
        flagged = page.get_by_role("article", name="Skip the tests")
        flagged.get_by_label("Approve it anyway").check()
        flagged.get_by_role("button", name="Approve").click()
        expect(page.locator("#history")).to_contain_text("owner approved anyway skip")

        cookie = {"Cookie": "{name}={value}".format(**page.context.cookies()[0])}
        own = {"key": page.locator("[name=key]").first.input_value(), "action": "approve", "version": 1}
        for form, headers in ((own | {"key": ""}, {}), (own, {"Origin": "https://elsewhere.example"})):
            posted = workspace.request(
                "POST", "/review/proposals/spaces", token=None, form=form, headers=cookie | headers
            )
            assert posted[0] == 403
        assert workspace.request("POST", "/rules/deploy/approve", token=None, headers=cookie)[0] == 401
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_label("Your token")).to_be_visible()
        assert workspace.request("GET", "/", token=None, headers=cookie)[0] == 401
