name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          # The oldest that is supported.
          node-version: '20.19'
          cache: npm
      - name: Let Chromium start its sandbox
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
      - run: npm run check:install
      - uses: actions/upload-artifact@v6
        if: failure()
        with:
          name: test-results
          path: test-results

  other:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - run: npm run typecheck
      - run: npm test -- unit shared/
      - run: node scripts/tributary.js mcp
      - run: node scripts/tributary.js exec 'return 6 * 7'
      # The suite has only ever run on Linux, and some fixtures need its tools. Once it passes here, require it.
      - run: npm test -- unit
        timeout-minutes: 30
        continue-on-error: true
      - run: npm test -- e2e
        timeout-minutes: 40
        continue-on-error: true
