"""Makes docs/report.png from the example site's report: what to fix first, and one fix.

.venv/bin/python scripts/report_picture.py
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from rammendo.browser.locate import find_browser

PICTURE = Path(__file__).parent.parent / "docs/report.png"
WIDTH = 1120
# The sections between the first screen and the findings are left out, for room.
LEFT_OUT = "section:not(#problems, #findings), #review, #matches, .lead, .story > .facts { display: none }"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        run = Path(folder, "example")
        subprocess.run([sys.executable, "-m", "rammendo", "demo", "--out", run], check=True, stdout=subprocess.DEVNULL)
        browser = playwright.chromium.launch(executable_path=find_browser().path, args=["--disable-lcd-text"])
        page = browser.new_page(viewport={"width": WIDTH, "height": 800})
        page.goto((run / "report.html").as_uri())
        page.locator("#filter-rule").select_option("color-contrast")
        page.add_style_tag(content=LEFT_OUT)
        page.evaluate("document.querySelector('.entry').open = true")
        page.evaluate("Promise.all([...document.images].map((image) => image.decode()))")
        bottom = page.evaluate("scrollY + document.querySelectorAll('.entry')[1].getBoundingClientRect().bottom")
        page.screenshot(path=PICTURE, full_page=True, clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom})
    print(f"Wrote {PICTURE}, {PICTURE.stat().st_size // 1000} kB.")


if __name__ == "__main__":
    main()
