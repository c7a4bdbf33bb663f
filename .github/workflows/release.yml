# Builds and tests a package for each system, and attaches them to a draft release of the tag.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  cross:
    strategy:
      matrix:
        system: [linux, aarch64, windows]
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends bzip2 ca-certificates git python3
      - uses: actions/checkout@v4
      - if: matrix.system == 'linux'
        uses: mamba-org/setup-micromamba@v2
      - run: scripts/package ${{ matrix.system }}
      - run: scripts/test-package ${{ matrix.system }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: dist/

  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      - run: scripts/package macos
      - run: scripts/test-package macos
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: dist/

  # The job above tests this package only under Wine.
  windows:
    needs: cross
    runs-on: windows-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: windows
      - run: |
          Expand-Archive (Get-Item manychain-*.zip) -DestinationPath unpacked
          Set-Location (Get-Item unpacked/manychain-*)
          bin/manychain.exe run examples/models/failures/model.bug --data examples/models/failures/data.R --output draws.csv --report fit.html

  release:
    if: github.ref_type == 'tag'
    needs: [cross, macos, windows]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum manychain-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" manychain-* SHA256SUMS --draft --repo "$GITHUB_REPOSITORY" --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
