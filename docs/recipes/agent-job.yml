# Copy to .github/workflows/. Claude Code does a task on a fresh home, with the wiki. What it learnt goes into the
# same pull request as its work.
name: Agent job
on:
  workflow_dispatch:
    inputs:
      task:
        description: What Claude Code should do
        required: true
permissions:
  contents: write
  pull-requests: write
defaults:
  run:
    shell: bash
jobs:
  agent:
    runs-on: ubuntu-latest
    env:
      SOURCE: ${{ vars.CWM_SOURCE }}
      TASK: ${{ inputs.task }}
      # In team mode too, as this job makes the branch itself. Compiling is left for after the merge.
      CWM_WRITE_TO: tree
      CWM_AUTO_COMPILE: "0"
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          submodules: recursive
          token: ${{ secrets.WIKI_TOKEN || github.token }}
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Install
        run: |
          npm install --global --allow-scripts=@anthropic-ai/claude-code @anthropic-ai/claude-code
          npx --yes --allow-git=root "${SOURCE:?Set the repository variable CWM_SOURCE}" init --local
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
      - name: Do the task
        run: |
          # In a hook, a variable of the project's settings would win over the job's.
          settings='{"env":{"CWM_WRITE_TO":"tree","CWM_AUTO_COMPILE":"0"}}'
          claude -p --settings "$settings" --permission-mode acceptEdits <<< "$TASK"
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      # It waits for the background worker, which would else end with the machine.
      - name: Log what was learnt
        run: ~/.claude/memory-scripts/cwm flush
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      # The work is kept where the flush fails.
      - name: Open a pull request
        if: ${{ !cancelled() }}
        run: |
          git add --all
          if git diff --cached --quiet; then exit 0; fi
          git commit -m "Do a task with Claude Code"
          git push origin "HEAD:refs/heads/agent-$GITHUB_RUN_ID"
          gh pr create --head "agent-$GITHUB_RUN_ID" --title "Do a task with Claude Code" --body-file - <<< "$TASK"
        env:
          GH_TOKEN: ${{ secrets.WIKI_TOKEN || github.token }}
