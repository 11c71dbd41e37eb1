"""Real Chromium on the console, watched for script errors and requests to other origins."""

import shutil
from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe
from hub_programs import missing
from playwright.sync_api import sync_playwright

from circle_hub.wording import MESSAGES
from circle_hub_contracts import Language

WIDE, NARROW = {"width": 1440, "height": 900}, {"width": 390, "height": 800}


@contextmanager
def chromium():
    # The first is the same engine with no browser window around it, and much quicker.
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        missing("chromium", "install your system's package of that name")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        yield browser
        browser.close()


def serious_violations(page):
    found = Axe().run(page).response["violations"]
    return [
        (page.url, each["id"], each["nodes"][0]["html"])
        for each in found
        if each["impact"] in ("serious", "critical")
    ]


class Visitor:
    """One person's browser. `faults` has all that a page must never do."""

    def __init__(self, browser, url, language="en", viewport=WIDE, **options):
        self.url, self.language, self.faults = url, Language(language), []
        self.question = None
        self.context = browser.new_context(locale=language, viewport=viewport, **options)
        self.page = page = self.context.new_page()
        page.set_default_timeout(15_000)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("dialog", self._asked)
        page.on("console", self._logged)
        page.on("request", self._requested)

    def _asked(self, dialog):
        self.question = dialog.message
        if dialog.type != "confirm":
            self.faults.append(dialog.message)
        dialog.accept()

    def _logged(self, message):
        # Chromium logs a page that the Hub rightly refuses, too.
        is_refusal = "status of 4" in message.text and "/static/" not in message.location["url"]
        if message.type == "error" and not is_refusal:
            self.faults.append(message.text)

    def _requested(self, request):
        if not request.url.startswith((self.url, "data:")):
            self.faults.append(request.url)

    def says(self, key, **values):
        return MESSAGES.say(self.language, f"ui_{key}", **values)

    def open(self, path):
        return self.page.goto(self.url + path)

    def press(self, key, within=None):
        """A button that sends a form."""
        with self.page.expect_navigation():
            (within or self.page).get_by_role("button", name=self.says(key), exact=True).click()

    def sign_in(self, token, path="/"):
        self.open(path)
        self.page.get_by_label(self.says("token")).fill(token)
        self.press("sign_in")
        return self

    def node(self, text):
        return self.page.get_by_role("treeitem").filter(has=self.page.get_by_text(text, exact=True))


def send(visitor, action, button, within=None, **fields):
    """Fill in the visible form of an action, and press its button."""
    form = (within or visitor.page).locator(f"form[action$='/{action}']:visible")
    for name, value in fields.items():
        field = form.locator(f"[name='{name}']")
        if isinstance(value, list):
            field.set_input_files(value)
        elif field.evaluate("field => field.tagName") == "SELECT":
            field.select_option(value)
        else:
            field.fill(value)
    visitor.press(button, form)
