import base64
import io
import shutil

import numpy as np
import pytest
from PIL import Image
from processes import missing
from scenes import BLACK, BLUE, RED, at, flat_camera, quad

from vitrail import Camera, CommandBuffer, Material, Mesh

HOSTILE = '</span><img src=x onerror="document.title=1"><script>$tree</script> é'


@pytest.fixture
def page():
    browser = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if browser is None:
        missing("The frame debugger's page is tested in Chromium, which is not installed.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=browser).new_page()


def shown(page):
    data = page.locator("#picture").get_attribute("src").partition(",")[2]
    pixels = np.asarray(Image.open(io.BytesIO(base64.b64decode(data))))
    return at(pixels, -1.5, 0), at(pixels, 1.5, 0)


def test_the_page_shows_each_step_and_keeps_names_as_text(offscreen_app, page, tmp_path):
    world, buffer = offscreen_app.world, CommandBuffer(HOSTILE)
    world.spawn(*quad("red", x=-1.5))
    world.spawn(*quad("red", x=-1.5, y=1))
    world.spawn(*quad("blue", x=1.5, material=Material.unlit(queue=2001)))
    buffer.draw_mesh(Mesh(np.zeros((3, 3)), name=HOSTILE), Material.unlit())
    world.get(flat_camera(world), Camera).add_command_buffer("after_opaque", buffer)
    offscreen_app.capture_frame(tmp_path / "frame.html")
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))

    page.goto((tmp_path / "frame.html").as_uri())
    page.get_by_text("draw 2 × quad").click()
    assert shown(page) == (RED, BLACK)
    assert "cull back, blend off, depth test+write" in page.inner_text("#facts")

    page.keyboard.press("ArrowDown")
    assert shown(page) == (RED, BLUE)
    assert "its material differs in queue" in page.inner_text("#facts")

    assert HOSTILE in page.locator("summary .name").all_text_contents()
    assert (
        float(page.locator("summary", has_text="opaque").first.locator(".time").inner_text().split()[0]) > 0
    )
    assert (page.locator("img").count(), page.title(), errors) == (1, "Vitrail: one frame", [])
    assert [url for url in requests if not url.startswith("data:")] == [page.url]


def test_capturing_runs_no_system_and_needs_no_opengl(app, tmp_path):
    flat_camera(app.world)
    app.world.spawn(*quad())

    app.capture_frame(tmp_path / "new folder/frame.html")

    assert app.time.frame == 0
    assert "draw 1 × quad" in (tmp_path / "new folder/frame.html").read_text("utf-8")
