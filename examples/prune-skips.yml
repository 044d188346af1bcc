# Copy to .github/workflows/. Once a week, this runs the skipped tests on each platform
# and opens a pull request that removes the skips which are no longer needed.
# Under Settings > Actions, allow workflows to create pull requests.
name: Prune skips

on:
  schedule:
    - cron: "17 3 * * 1"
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
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install
        run: pip install "$SKIPLIST" # and whatever your tests need
      - name: Run the skipped tests
        # Exit 1 means that there is something to prune.
        run: |
          skiplist verify --platform "$PLATFORM" \
            --save "$RUNNER_TEMP/results/$PLATFORM.jsonl" || [ $? -eq 1 ]
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: verify-${{ matrix.platform }}
          path: ${{ runner.temp }}/results

  prune:
    needs: verify
    # A platform that sent no results only keeps its entries in place.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # git blame dates the entries
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install
        run: pip install "$SKIPLIST"
      - uses: actions/download-artifact@v4
        with:
          pattern: verify-*
          path: ${{ runner.temp }}/results
      - name: Prune
        run: |
          skiplist prune -r "$RUNNER_TEMP/results" --format markdown > "$RUNNER_TEMP/body.md"
          cat "$RUNNER_TEMP/body.md" >> "$GITHUB_STEP_SUMMARY"
      - name: Open a pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git diff --quiet && exit 0
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
          git switch -C prune-skips
          git commit -am "Remove stale skips"
          git push --force origin prune-skips
          if [ -n "$(gh pr list --head prune-skips --json number --jq '.[].number')" ]; then
            gh pr edit prune-skips --body-file "$RUNNER_TEMP/body.md"
          else
            gh pr create --head prune-skips --title "Remove stale skips" \
              --body-file "$RUNNER_TEMP/body.md"
          fi
