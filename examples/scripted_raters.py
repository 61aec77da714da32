"""Cast scripted votes on a running `gsiqa rate`, to try a study out before people rate it.

    python examples/scripted_raters.py http://127.0.0.1:8765/ 3

Each script grades a pair by the difference between its two sides, with some noise. These are not
human opinions: gsiqa marks them, and the labels made from them, as such. It needs the playwright
package, and Chromium or Chrome on the PATH.
"""

import math
import random
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Error, Page, sync_playwright

from gsiqa.study.rating.pairs import GAP

BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
OFFLINE = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--no-proxy-server"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]

# Waits until the page takes input, and gives its screen and the mean difference of the two sides.
LOOK = """async (gap) => {
  const takesInput = () => document.body.dataset.screen !== "welcome"
    && (document.body.dataset.screen !== "test" || !document.getElementById("scale").disabled)
    && !document.body.hasAttribute("aria-busy");
  while (!takesInput()) {
    if (!problem.hidden) throw new Error(problem.textContent);
    await new Promise((resolve) => setTimeout(resolve, 2));
  }
  const pair = document.querySelector("#pair > *");
  if (!pair) return [document.body.dataset.screen, 0];
  const width = ((pair.naturalWidth ?? pair.videoWidth) - gap) / 2;
  const height = pair.naturalHeight ?? pair.videoHeight;
  const [left, right] = [0, -width - gap].map((x) => {
    const context = new OffscreenCanvas(width, height).getContext("2d");
    context.drawImage(pair, x, 0);
    return context.getImageData(0, 0, width, height).data;
  });
  const sum = left.reduce((total, value, i) => total + Math.abs(value - right[i]), 0);
  return ["test", sum / (3 * width * height)];
}"""


@contextmanager
def headless_browser(*flags: str) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=[*OFFLINE, *flags])


def take_the_test(page: Page, url: str, name: str) -> None:
    noise = random.Random(name)
    page.goto(url)
    page.fill("#rater", name)
    while True:
        page.keyboard.press("Enter")
        screen, difference = page.evaluate(LOOK, GAP)
        if screen == "done":
            return
        if screen == "test":
            grade = round(10 * math.exp(-difference / 20) + noise.gauss(0, 0.7))
            page.keyboard.type(str(min(10, max(0, grade))))


def main(url: str, raters: str) -> None:
    if BROWSER is None:
        sys.exit("Neither Chromium nor Chrome is on the PATH.")
    with headless_browser() as browser:
        for name in (f"script {number + 1}" for number in range(int(raters))):
            try:
                take_the_test(browser.new_page(), url, name)
            except Error as error:
                if "has finished" not in error.message:
                    sys.exit(f"{name}: {error.message.splitlines()[0]}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 3 else sys.exit(__doc__)
