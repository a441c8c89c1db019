# Copy to .github/workflows/. It makes no model call and needs no secret.
name: Wiki lint
on: pull_request
permissions:
  contents: read
jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      # The check for stale lines reads the history, and the files that articles cite.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          submodules: recursive
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: npx --yes --allow-git=root "${SOURCE:?Set the repository variable CWM_SOURCE}" lint --since "origin/$GITHUB_BASE_REF"
        env:
          SOURCE: ${{ vars.CWM_SOURCE }}
