"""A browser opens a report of 5,000 values, from files whose text looks like markup."""

import os
import shutil
import subprocess
from pathlib import Path

from selenium import webdriver

NAME = "<img src=x onerror=document.title=1>.bug"
TEXT = """# </pre><script>document.title = "ran"</script> &amp;
model {
  m ~ dnorm(0, 1)
  y ~ dnorm(m, 1)
  for (i in 1:5000) { x[i] ~ dnorm(m + i / 1000, 1) }
}
"""
Path(NAME).write_text(TEXT)
flags = ["--set", "y=1", "--monitor", "m,x", "--predict", "posterior", "--criteria", "--report", "report.html"]
subprocess.run([os.environ["MANYCHAIN"], "run", NAME, *flags, "--ess", "1000"], check=True, stdout=subprocess.DEVNULL)
assert Path("report.html").stat().st_size < 1_000_000

options = webdriver.ChromeOptions()
for argument in ("--headless", "--no-sandbox", "--disable-background-networking", "--window-size=1100,900"):
    options.add_argument(argument)
with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as browser:
    browser.get(Path("report.html").resolve().as_uri())

    def each(selector, expression):
        script = f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})"
        return browser.execute_script(script, selector)

    assert browser.title == NAME
    assert each("script, img, link, iframe, [src], [href]", "e.tagName") == []
    assert each("pre", "e.textContent")[-1] == TEXT
    assert each("#verdict", "e.textContent")[0].startswith("The chains have converged.")
    sections = ["Posterior", "Densities", "Traces", "Arrays", "Pairs", "Predictions", "Criteria", "Samplers", "Model"]
    assert each("h2", "e.textContent") == sections
    assert each("table", "e.rows.length")[0] == 5002
    areas = each(".mass, .band, .warmup, .chain0, .dots", "e.getBBox().width * e.getBBox().height")
    assert len(areas) > 50 and min(areas) > 2000
    assert each("html", "e.scrollWidth <= e.clientWidth && e.scrollHeight < 5000") == [True]

    # On a phone the page fits, and the names stay in sight while a table scrolls.
    phone = {"width": 375, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    assert each("html", "e.scrollWidth <= e.clientWidth") == [True]
    assert each(".scroll", "(e.scrollLeft = 200, e.scrollLeft)")[0] > 0
    assert each("table", "e.rows[1].cells[0].getBoundingClientRect().left")[0] >= 0
