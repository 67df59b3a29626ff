# Judges the committed snapshots on a pull request, and keeps one comment up to date. It calls no model.
# Set the Actions variable NARNESS_SOURCE to git+https://HOST/OWNER/narness@COMMIT.
name: evals
on:
  pull_request:
    paths: [".narness/evals/**", "**/SKILL.md"]
permissions:
  contents: read
  pull-requests: write
concurrency:
  group: evals-${{ github.event.pull_request.number }}
  cancel-in-progress: true
jobs:
  measure:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      # Outside the checkout and with -I, so that no `pip.py` of a pull request is imported.
      - name: Install narness
        working-directory: ${{ runner.temp }}
        env:
          SOURCE: ${{ vars.NARNESS_SOURCE }}
        run: python -I -m pip install "narness @ $SOURCE"
      - name: Measure
        id: measure
        shell: bash
        run: narness evals measure 2>&1 | tee "$RUNNER_TEMP/table.md" "$GITHUB_STEP_SUMMARY"
      # A fork's token cannot comment, so there the job's summary has to do.
      - name: Comment
        if: ${{ !cancelled() && steps.measure.outcome != 'skipped' && !github.event.pull_request.head.repo.fork }}
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          MARK: <!-- narness-evals -->
        run: |
          issues="repos/$GITHUB_REPOSITORY/issues"
          ours='.[] | select(.user.type == "Bot" and (.body | startswith(env.MARK))) | .id'
          id=$(gh api "$issues/$NUMBER/comments" --paginate --jq "$ours" | tail -n 1)
          { echo "$MARK"; cat "$RUNNER_TEMP/table.md"; } > "$RUNNER_TEMP/comment.md"
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$issues/comments/$id" --field "body=@$RUNNER_TEMP/comment.md"
          else
            gh api --silent "$issues/$NUMBER/comments" --field "body=@$RUNNER_TEMP/comment.md"
          fi
