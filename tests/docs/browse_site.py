"""Opens every page that scripts/site has built in Chromium, at the widths of two laptops and a phone.

    build/readers-venv/bin/python tests/docs/browse_site.py build/site
"""

import shutil
import sys
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

WIDTHS = (1440, 1280, 375)
SEARCHES = {
    "jagsUI": "docs/jags-wrappers.html",
    "checkpoint": "docs/checkpoints.html",
    "variable_draws": "reference/r/variable_draws.html",
    "to_arviz": "reference/python.html",
    "observed_nodes": "reference/cpp/model.html",
    "RunOptions": "reference/cpp/options.html",
}
FAULTS = """
const page = document.documentElement;
const loaded = [...document.querySelectorAll('[src], link[rel=stylesheet]')].map(e => e.src || e.href);
return [
  ...(page.scrollWidth > page.clientWidth ? ['is wider than the screen'] : []),
  ...[...document.images].filter(e => !e.naturalWidth).map(e => 'lacks ' + e.src),
  ...[...loaded, ...performance.getEntriesByType('resource').map(e => e.name)]
    .filter(url => !/^(file|data):/.test(url)).map(url => 'requests ' + url),
];
"""
HITS = "return [...document.querySelectorAll('ul.search a')].map(e => e.href)"

site = Path(sys.argv[1]).resolve()
pages = sorted(site.rglob("*.html"))
faults = []
options = webdriver.ChromeOptions()
for argument in ("--headless", "--no-sandbox", "--disable-background-networking"):
    options.add_argument(argument)
with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as browser:
    for page in pages:
        browser.get(page.as_uri())
        for width in WIDTHS:
            screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
            browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
            faults += [f"{page.relative_to(site)} at {width}: {fault}" for fault in browser.execute_script(FAULTS)]
    for word, wanted in SEARCHES.items():
        browser.get(f"{(site / 'search.html').as_uri()}?q={word}")
        WebDriverWait(browser, 60).until(lambda _: "Search finished" in browser.page_source)
        if not any(wanted in hit for hit in browser.execute_script(HITS)):
            faults.append(f"a search for {word} misses {wanted}")
print(*faults, f"{len(pages)} pages, {len(faults)} faults", sep="\n")
sys.exit(bool(faults))
