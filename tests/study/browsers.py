"""Chromium and Firefox as they are installed, behind the few steps that a rater can take."""

import shutil
import time
from contextlib import contextmanager

import pytest
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from examples.scripted_raters import BROWSER, headless_browser

SCALE = 1.5
"""A scaled screen, on which a page's pixel is not the monitor's."""
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
# Marionette turns updates and telemetry off. With no DNS, only an address in digits is reached.
FIREFOX_SETTINGS = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "toolkit.telemetry.enabled": False,
    "layout.css.devPixelsPerPx": str(SCALE),
    # One process for all pages, and none for the browser's own extras.
    "fission.autostart": False,
    "dom.ipc.processCount": 1,
    "dom.ipc.processPrelaunch.enabled": False,
    "browser.newtab.preload": False,
}
FIREFOX_KEYS = {"Enter": Keys.RETURN, "ArrowRight": Keys.ARROW_RIGHT, "Shift": Keys.SHIFT}


class Window:
    def wait(self, condition):
        """Only a failure takes as long as the limit."""
        limit = time.monotonic() + 120
        while not self.value(f"Boolean({condition})"):
            assert time.monotonic() < limit, (condition, self.value("document.body.innerText"))
            time.sleep(0.03)


class ChromiumWindow(Window):
    def __init__(self, browser):
        self.page = browser.new_page(no_viewport=True)
        self.open, self.value = self.page.goto, self.page.evaluate
        self.fill, self.click, self.screenshot = (
            self.page.fill,
            self.page.click,
            self.page.screenshot,
        )

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)


class FirefoxWindow(Window):
    def __init__(self, browser):
        self._browser = browser
        self._handle = browser.open("window")["handle"]

    @property
    def driver(self):
        if self._browser.current_window_handle != self._handle:
            self._browser.switch_to_window(self._handle)
        return self._browser

    def open(self, url):
        self.driver.navigate(url)

    def value(self, expression):
        return self.driver.execute_script(f"return {expression}", sandbox=None)

    def fill(self, selector, text):
        field = self.driver.find_element("css selector", selector)
        field.clear()
        field.send_keys(text)

    def click(self, selector):
        self.driver.find_element("css selector", selector).click()

    def press(self, *keys):
        strokes = self.driver.actions.sequence("key", "keyboard")
        strokes.send_keys([FIREFOX_KEYS.get(key, key) for key in keys]).perform()

    def screenshot(self):
        return self.driver.screenshot(format="binary", full=False)


@contextmanager
def chromium(folder):
    """Gives a function that opens a window."""
    if not BROWSER:
        pytest.skip("neither Chromium nor Chrome is installed")
    with headless_browser(
        f"--force-device-scale-factor={SCALE}", "--window-size=801,641"
    ) as running:
        yield lambda: ChromiumWindow(running)


@contextmanager
def firefox(folder):
    if not FIREFOX:
        pytest.skip("Firefox is not installed")
    options = {"headless": True, "gecko_log": str(folder), "workspace": str(folder)}
    running = Marionette(port=0, app="fxdesktop", bin=FIREFOX, prefs=FIREFOX_SETTINGS, **options)
    try:
        running.start_session()
        yield lambda: FirefoxWindow(running)
    finally:
        running.cleanup()
