name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - name: Keep the line endings of stored files
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      - name: Install micromamba, which fetches Windows Python for Wine
        if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
      - name: Run every check
        if: runner.os == 'Linux'
        run: .ci/run

      # With no GPU, Windows offers only OpenGL 1.1. macOS has a software driver of its own.
      - name: Install Mesa
        if: runner.os == 'Windows'
        uses: pyvista/setup-headless-display-action@v3
        with:
          pyvista: false
      - name: Run the tests
        if: runner.os != 'Linux'
        env:
          GALLIUM_DRIVER: llvmpipe
        run: |
          pip install -e ".[test]"
          pytest -n auto -m "slow or not slow"

      - name: Keep the pictures that differed
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: pictures-${{ matrix.os }}
          path: snapshot_failures
          if-no-files-found: ignore
