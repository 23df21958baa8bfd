name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          # One check installs from this clone, and git cannot fetch from a shallow one.
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: bash .ci/run

  application:
    strategy:
      fail-fast: false
      matrix:
        # A Linux build runs on systems as new as the one that built it, so that one is the oldest.
        os: [ubuntu-24.04, windows-2025, macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install NSIS
        if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress
      - name: Build, pack and check
        run: python scripts/bundle.py
      - name: Install, upgrade and uninstall
        if: runner.os == 'Windows'
        run: python scripts/check_installer.py dist/Springline-*-setup.exe
      - uses: actions/upload-artifact@v7
        with:
          name: download-${{ matrix.os }}
          path: dist/Springline-*
          compression-level: 0
          if-no-files-found: error
      - name: Add the launcher entry and remove it
        if: runner.os != 'Windows'
        run: |
          python scripts/run.py launcher add
          python scripts/run.py launcher remove
      - name: Test
        run: python scripts/test.py
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: pictures-${{ matrix.os }}
          path: build/pictures

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [check, application]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: download-*
          merge-multiple: true
      - name: Draft a release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --notes "These builds are unsigned." ./Springline-*
