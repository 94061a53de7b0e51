name: Package

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        # npm installs llama.cpp only for the system that it runs on, so each builds its own.
        os: [ubuntu-24.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - run: npm run package
      - name: Test the installed deb
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install -y ./dist/*.deb
          TRIBUTARY_PACKAGED=/usr/bin/tributary npm test -- e2e journey first-run
      - uses: actions/upload-artifact@v6
        with:
          name: tributary-${{ runner.os }}
          path: |
            dist/*.AppImage
            dist/*.deb
            dist/*.dmg
            dist/*.exe
          if-no-files-found: error
