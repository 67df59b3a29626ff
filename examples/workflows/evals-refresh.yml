# On demand, collects a new snapshot and opens a pull request with it.
# Set the Actions variable NARNESS_SOURCE, and the secret ANTHROPIC_API_KEY or OPENAI_API_KEY.
name: refresh evals
on:
  workflow_dispatch:
    inputs:
      skill:
        description: A built-in skill, or a file
        default: terse
      provider:
        description: Whose API to call
        type: choice
        options: [anthropic, openai]
      model:
        description: The model's name
        required: true
permissions:
  contents: write
  pull-requests: write
jobs:
  refresh:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install narness
        working-directory: ${{ runner.temp }}
        env:
          SOURCE: ${{ vars.NARNESS_SOURCE }}
        run: python -I -m pip install "narness[evals] @ $SOURCE"
      - name: Collect
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          SKILL: ${{ inputs.skill }}
          PROVIDER: ${{ inputs.provider }}
          MODEL: ${{ inputs.model }}
        run: narness evals run --provider="$PROVIDER" --model="$MODEL" -- "$SKILL"
      # The snapshot is offered even if it misses the threshold; the job then fails at its end.
      - name: Open a pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          narness evals measure > "$RUNNER_TEMP/table.md" && verdict=0 || verdict=$?
          git switch --create "evals/$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT"
          git add .narness/evals
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
            commit --message 'chore: refresh the evals snapshot'
          git push --set-upstream origin HEAD
          gh pr create --base "$GITHUB_REF_NAME" --title 'Refresh the evals snapshot' --body-file "$RUNNER_TEMP/table.md"
          exit "$verdict"
