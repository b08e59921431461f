"""An editable install is found by an import hook, which PyInstaller does not run."""

from pathlib import Path


def pre_find_module_path(api):
    api.search_dirs = [str(Path(__file__).parents[3])]
