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
        # An older Ubuntu keeps the glibc requirement low.
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      TARGET: ${{ matrix.target }}
      PROGRAM: target/${{ matrix.target }}/release/asklsp${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo build --locked --release -p asklsp --target "$TARGET"
      - name: Check that the binary has the tag's version, and answers
        run: |
          test "$("$PROGRAM" --version)" = "asklsp ${GITHUB_REF_NAME#v}"
          "$PROGRAM" show Answer.exit_code --no-daemon
      - name: Pack
        run: |
          name="asklsp-$GITHUB_REF_NAME-$TARGET"
          mkdir -p dist "$name/completions"
          cp -R "$PROGRAM" README.md CHANGELOG.md LICENSE-APACHE LICENSE-MIT docs "$name/"
          "$PROGRAM" man >"$name/asklsp.1"
          "$PROGRAM" completions bash >"$name/completions/asklsp.bash"
          "$PROGRAM" completions zsh >"$name/completions/_asklsp"
          "$PROGRAM" completions fish >"$name/completions/asklsp.fish"
          "$PROGRAM" completions powershell >"$name/completions/_asklsp.ps1"
          if [[ $RUNNER_OS == Windows ]]; then
            7z a "dist/$name.zip" "$name"
          else
            tar czf "dist/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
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
