# Copy to .github/workflows/. As it stands, it makes no model call and needs no secret.
#
# To have the model check the lines that a pull request touches, set the repository variable CWM_VERIFY to 1, and add the
# secret ANTHROPIC_API_KEY. That sends passages of your code and its diff to the model. A wrong line becomes a warning.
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
      # A pull request from a fork gets no secret.
      - name: Verify
        if: ${{ !cancelled() && vars.CWM_VERIFY == '1' && !github.event.pull_request.head.repo.fork }}
        run: |
          npm install --global --allow-scripts=@anthropic-ai/claude-code @anthropic-ai/claude-code
          npx --yes --allow-git=root "$SOURCE" verify --since "origin/$GITHUB_BASE_REF"
        env:
          SOURCE: ${{ vars.CWM_SOURCE }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          # In team mode too: the pull request's own wiki is the one to check.
          CWM_WRITE_TO: tree
