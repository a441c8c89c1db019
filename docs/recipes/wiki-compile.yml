# Copy to .github/workflows/. Each night it compiles the logs' new entries, and opens a pull request.
#
# GitHub runs no checks on a pull request that github.token opened or pushed to. To have them run, put a token that may
# write contents and pull requests into the secret WIKI_TOKEN. Without one, close the pull request and reopen it.
name: Wiki compile
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions:
  contents: write
  pull-requests: write
concurrency: wiki-compile
defaults:
  run:
    shell: bash
jobs:
  compile:
    runs-on: ubuntu-latest
    env:
      BRANCH: wiki-compile
      GIT_AUTHOR_NAME: github-actions[bot]
      GIT_AUTHOR_EMAIL: github-actions[bot]@users.noreply.github.com
      GIT_COMMITTER_NAME: github-actions[bot]
      GIT_COMMITTER_EMAIL: github-actions[bot]@users.noreply.github.com
      SOURCE: ${{ vars.CWM_SOURCE }}
      # In team mode too: this job makes the branch itself.
      CWM_WRITE_TO: tree
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          submodules: recursive
          token: ${{ secrets.WIKI_TOKEN || github.token }}
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      # Entries are marked only when the pull request is merged, so a second run would pay for them again.
      - name: Look for an open pull request
        id: open
        run: |
          count=$(gh pr list --head "$BRANCH" --json isCrossRepository --jq 'map(select(.isCrossRepository | not)) | length')
          echo "count=$count" >> "$GITHUB_OUTPUT"
        env:
          GH_TOKEN: ${{ github.token }}
      # A pull request that was closed may hold a person's commits. The next one builds on them.
      - name: Keep a reviewer's commits
        if: steps.open.outputs.count == '0'
        run: |
          git fetch --quiet --prune origin "+refs/heads/$BRANCH*:refs/remotes/origin/$BRANCH*"
          tip=$(git rev-parse --quiet --verify "origin/$BRANCH") || exit 0
          others=$(git log --format=%ce "HEAD..$tip" | grep -vxF "$GIT_COMMITTER_EMAIL") || exit 0
          merged=$(gh pr list --head "$BRANCH" --state merged --json headRefOid)
          if [[ "$merged" == *"$tip"* ]] || git merge --no-edit "$tip"; then exit 0; fi
          git reset --hard
          echo "::error::$BRANCH holds commits by $others, and they conflict. Merge that branch, or delete it."
          exit 1
        env:
          GH_TOKEN: ${{ github.token }}
      - if: steps.open.outputs.count == '0'
        run: npm install --global --allow-scripts=@anthropic-ai/claude-code @anthropic-ai/claude-code
      - name: Compile
        if: steps.open.outputs.count == '0'
        run: |
          cwm() { npx --yes --allow-git=root "${SOURCE:?Set the repository variable CWM_SOURCE}" "$@"; }
          status=0
          cwm compile > "$RUNNER_TEMP/report.txt" || status=$?
          cat "$RUNNER_TEMP/report.txt"
          # Git ignores drafts, and here the pull request is the review.
          drafts=$(cwm review --json | node -p 'JSON.parse(fs.readFileSync(0)).drafts.length')
          if [ "$drafts" != 0 ]; then cwm review --accept; fi
          exit "$status"
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      # What was compiled before a failure is kept.
      - name: Open a pull request
        if: ${{ !cancelled() && steps.open.outputs.count == '0' }}
        run: |
          # Only the wiki and the logs have changed, wherever the project keeps them.
          git add --all
          if git diff --cached --quiet; then exit 0; fi
          git commit -m "Compile the wiki"
          git push --force-with-lease origin "HEAD:refs/heads/$BRANCH"
          sed 's/^/    /' "$RUNNER_TEMP/report.txt" | gh pr create --head "$BRANCH" --title "Compile the wiki" --body-file -
        env:
          GH_TOKEN: ${{ secrets.WIKI_TOKEN || github.token }}
