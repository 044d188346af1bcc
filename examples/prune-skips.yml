# Copy to .github/workflows/. Each night, this runs the skipped tests on each platform, adds
# the results to a history, and keeps one pull request that removes the skips no longer needed.
#
# - Put `history: history` in skiplist.yaml. That folder is kept on the branch skip-history.
# - Under Settings > Actions, allow workflows to create pull requests.
# - A pull request opened with the default token starts no CI. Close and reopen it by hand, or
#   store the token of an app or a person as the secret SKIPLIST_TOKEN.
name: Prune skips

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

concurrency: prune-skips

permissions:
  contents: read

env:
  SKIPLIST: git+https://github.com/OWNER/skiplist # where you get skiplist from

defaults:
  run:
    shell: bash
    working-directory: test # the folder that holds skiplist.yaml

jobs:
  verify:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux, runner: ubuntu-latest }
          - { platform: windows, runner: windows-latest }
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
      issues: read # only for a list of skip issues on GitHub
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # every branch, and the dates of the entries
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install
        run: pip install "$SKIPLIST" # and whatever your tests need
      - name: Get the history
        # It tells verify how often a test that has failed must pass.
        run: |
          git worktree add --no-checkout --detach history
          git -C history switch --force skip-history || git -C history switch --force --orphan skip-history
      - name: Run the skipped tests
        # If your own nightly run includes them, put its JUnit files into this folder instead.
        # Exit 1 means that there is something to prune.
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          skiplist verify --platform "$PLATFORM" \
            --save "$RUNNER_TEMP/results/$PLATFORM.jsonl" || [ $? -eq 1 ]
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: nightly-${{ matrix.platform }}
          path: ${{ runner.temp }}/results

  prune:
    needs: verify
    # A platform that sent nothing tonight is judged by its earlier nights.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
      issues: write # only for a list of skip issues on GitHub, whose rows are struck at once
    env:
      GH_TOKEN: ${{ secrets.SKIPLIST_TOKEN || github.token }}
      GIT_AUTHOR_NAME: github-actions[bot]
      GIT_AUTHOR_EMAIL: github-actions[bot]@users.noreply.github.com
      GIT_COMMITTER_NAME: github-actions[bot]
      GIT_COMMITTER_EMAIL: github-actions[bot]@users.noreply.github.com
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          token: ${{ secrets.SKIPLIST_TOKEN || github.token }}
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install
        run: pip install "$SKIPLIST"
      - uses: actions/download-artifact@v4
        with:
          pattern: nightly-*
          path: ${{ runner.temp }}/results
      - name: Get the history
        run: |
          git worktree add --no-checkout --detach history
          git -C history switch --force skip-history || git -C history switch --force --orphan skip-history
      - name: Record, and keep the history
        run: |
          skiplist record -r "$RUNNER_TEMP/results"
          git -C history add .
          git -C history commit --allow-empty -m "Record the night of $(date -u +%F)"
          git -C history push origin skip-history
      - name: Prune
        run: |
          skiplist prune --format markdown > "$RUNNER_TEMP/body.md"
          cat "$RUNNER_TEMP/body.md" >> "$GITHUB_STEP_SUMMARY"
      - name: Open or update the pull request
        run: |
          open=$(gh pr list --head prune-skips --json number,isCrossRepository \
            --jq 'map(select(.isCrossRepository | not))[].number')
          if git diff --quiet; then
            # A test may have failed since, so an earlier pull request must not be merged.
            [ -z "$open" ] || gh pr close "$open"
            exit 0
          fi
          git switch -C prune-skips
          git commit -am "Remove stale skips"
          git push --force origin prune-skips
          if [ -n "$open" ]; then
            gh api --silent --method PATCH "repos/{owner}/{repo}/pulls/$open" --field body=@"$RUNNER_TEMP/body.md"
          else
            gh pr create --head prune-skips --title "Remove stale skips" \
              --body-file "$RUNNER_TEMP/body.md"
          fi
