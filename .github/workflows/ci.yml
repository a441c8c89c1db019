name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        node: [20, 24]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          # Some tests build an earlier release from the history.
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: npm ci
      - run: npm run lint
      - run: npm run typecheck
      - if: runner.os != 'Windows'
        run: npm test && npm run test:agents
      # The other tests need POSIX signals, modes and symlinks.
      - if: runner.os == 'Windows'
        run: npx vitest run test/wiki test/base test/redact
      - name: Install into a scratch folder, and use it
        run: |
          export CLAUDE_CONFIG_DIR="$RUNNER_TEMP/config" CWM_MODEL=none
          git init "$RUNNER_TEMP/shop"
          ./install.sh "$RUNNER_TEMP/shop"
          cd "$RUNNER_TEMP/shop"
          cwm() { "$CLAUDE_CONFIG_DIR/memory-scripts/cwm" "$@"; }
          cwm note "Refunds never retry."
          hook=$(node -p 'require("./.claude/settings.json").hooks.SessionStart[0].hooks[0].command')
          for shell in bash pwsh powershell; do
            if command -v "$shell"; then echo '{}' | "$shell" -c "$hook" | grep "Refunds never retry"; fi
          done
          cwm lint --structural-only
          cwm view
          cwm doctor
