"""The page of mem summary --html, as headless Chromium draws it."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest
from fixture.heap import add_object, add_site
from fixture.recording import PID
from fixture.summaries import GIB, HEAP, HITM, RAM, REMOTE_RAM, STORE, Scene, build_program

HOSTILE = """</script><img src=x onerror="document.title='ran'"><!--<script>'\u2028&amp;"""
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
).split()

# Appended to the page: it uses the page as a person would, and notes what it then shows.
PROBE = """<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);
const names = () => texts("#objects tbody td:nth-child(3)");
const canvas = document.querySelector("canvas"), filter = document.querySelector("#objects input");
const isPainted = (x, y) => canvas.getContext("2d").getImageData(x, y, 1, 1).data[3] > 0;
const colors = getComputedStyle(document.body);
const seen = {
  sections: all("section").map((node) => node.id),
  findings: texts(".finding h3"),
  line: texts("#lines .line > :nth-child(n + 4)"),
  corners: [isPainted(0, canvas.height - 1), isPainted(0, 0)],
  bars: all("#latencies .card").map((card) => card.querySelectorAll("rect").length),
  matrix: texts(".matrix td"),
  images: all("img").length,
  requests: performance.getEntriesByType("resource").length,
  colors: [colors.color, colors.backgroundColor],
  byCost: names(),
};
all("#objects th button")[1].click();
seen.bySamples = names();
all("#objects th button")[1].click();
seen.reversed = names();
filter.value = "TAB";
filter.dispatchEvent(new Event("input"));
seen.filtered = names();
document.body.replaceChildren(JSON.stringify(seen));
</script>"""


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    return build_program(tmp_path_factory.mktemp("page"))


def browse(page, *flags):
    chromium = shutil.which("chromium")
    assert chromium, "chromium is not on PATH; see scripts/packages"
    probed = page.with_name("probed.html")
    probed.write_text(page.read_text().replace("</body>", PROBE + "</body>"))
    sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
    profile = f"--user-data-dir={page.with_name('profile')}"
    result = subprocess.run(
        [chromium, *FLAGS, *sandbox, profile, *flags, "--dump-dom", probed.as_uri()],
        capture_output=True,
        text=True,
        timeout=120,
    )
    found = re.search(r"<body>(\{.*\})", result.stdout, re.S)
    assert found, result.stderr
    return json.loads(html.unescape(found[1]))


def brightness(color):
    return sum(map(int, re.findall(r"\d+", color))) / (3 * 255)


@pytest.mark.parametrize("dark", [False, True])
def test_the_page_draws_sorts_and_filters(memperf, program, dark):
    scene = Scene(program, nodes=2)
    scene.access(30, "table", RAM, 1000, stride=1 << 19, phys_addr=4096)
    add_site(scene.recording, 1, HOSTILE, "a.c", 7)
    add_object(scene.recording, 1, HEAP, 64)
    scene.access(25, HEAP, REMOTE_RAM, 100, phys_addr=GIB)
    scene.access(25, HEAP, REMOTE_RAM, 140, phys_addr=GIB)
    scene.contend(20, comm="<b>w</b>")
    scene.write(memperf)
    memperf("mem", "summary", "--html", "page.html")

    scheme = f"--blink-settings=preferredColorScheme={int(not dark)}"
    seen = browse(memperf.folder / "page.html", scheme)
    heap = f"heap: {HOSTILE} (a.c:7)"
    assert seen["sections"] == (
        "findings lines heat latencies nodes levels objects functions members notes".split()
    )
    assert seen["findings"][0] == "Waiting for DRAM on table, a global of 16 MiB"
    assert seen["line"] == [
        "counters.hitscounters.misses",
        *(f"<b>w</b> {PID + 1}", "writes", f"<b>w</b> {PID + 2}", "writes"),
    ]
    assert seen["corners"] == [True, False], "the table is swept upward"
    assert seen["bars"] == [1, 2, 1]
    assert seen["matrix"] == ["75.0%", "15.0%"]
    assert seen["byCost"] == ["table", heap, "counters"]
    assert seen["bySamples"] == ["counters", heap, "table"] == seen["reversed"][::-1]
    assert seen["filtered"] == ["table"]
    assert seen["images"] == seen["requests"] == 0
    ink, paper = map(brightness, seen["colors"])
    assert (ink - paper if dark else paper - ink) > 0.7


def test_the_page_stays_small(memperf, program):
    """Each "<" takes six bytes in the page."""
    scene = Scene(program)
    for site in range(300):
        start = HEAP + (site << 20)
        add_site(scene.recording, site, "<" * 20_000, "<" * 20_000, site + 1)
        add_object(scene.recording, site, start, 1 << 20)
        scene.access(25, start + 64, RAM, stride=40_000)
        for offset in range(64 * (site < 30)):
            for source in HITM, STORE:
                scene.access(1, start + offset, source, 500, tid=PID + offset % 16)
    scene.write(memperf)
    memperf("mem", "summary", "--html", "page.html")
    page = (memperf.folder / "page.html").read_text()
    assert len(page) < 3_000_000
    assert '"verdict"' in page and '"row_size"' in page
