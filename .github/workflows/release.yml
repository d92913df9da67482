name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        # Each binary is built natively, since it prints its own man page and completions.
        os:
          - ubuntu-24.04
          - ubuntu-24.04-arm
          - macos-15-intel
          - macos-15
          - windows-2025
          - windows-11-arm
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@1.95
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: scripts/package dist
      - name: Check that the wheel installs, has the tag's version, and answers
        run: |
          python -m pip install --no-index dist/*.whl
          test "$(asklsp --version)" = "asklsp ${GITHUB_REF_NAME#v}"
          asklsp show Answer.exit_code --no-daemon
      - name: Keep one of the six copies of npm's launcher
        if: matrix.os != 'ubuntu-24.04'
        run: rm "dist/asklsp-${GITHUB_REF_NAME#v}.tgz"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist/*

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Publish, with this version's part of the changelog
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          (cd dist && sha256sum asklsp-* >SHA256SUMS)
          awk -v version="${GITHUB_REF_NAME#v}" '/^## / { on = $2 == version; next } on' CHANGELOG.md >notes.md
          test -s notes.md
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file notes.md dist/*
