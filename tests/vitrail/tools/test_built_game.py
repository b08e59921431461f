from PIL import Image
from processes import output, python

from vitrail.launch import BUILT_ICON

GAME = """
import sys
sys.frozen, sys._MEIPASS = True, sys.argv[1]
import vitrail as v
with v.App(backend="none") as app:
    app.input.press("f12")
    app.step()
    print(app.world.window.icon.name, sorted(each for each in sys.modules if ".tools." in each))
"""


def test_a_built_game_has_its_icon_and_loads_no_developers_tool(tmp_path):
    Image.new("RGB", (48, 48), "red").save(tmp_path / BUILT_ICON)

    said = output(python("-W", "error", "-c", GAME, tmp_path, VITRAIL_WATCH=str(tmp_path)))

    assert said == f"{BUILT_ICON} ['vitrail.tools.choosing', 'vitrail.tools.tool']\n"
