name: narness
description: Check what a pull request or push changed, and annotate each new finding with its cause and fix.
branding:
  icon: check-circle
  color: green

inputs:
  base:
    description: The commit or ref to compare with. By default, it is read from the event.
    default: ""
  args:
    description: More arguments for `narness check`, quoted as in a shell, such as `--skip audit`.
    default: ""
  strict:
    description: Fail when changed code is unchecked.
    default: "false"
  waiver-label:
    description: The label by which a person accepts a pull request's waivers of protected rules. Empty accepts none.
    default: accept-waivers
  shard:
    description: Run only this part of the checks, such as `2/4`. Upload the `json` output for a job with `merge`.
    default: ""
  merge:
    description: A glob of the shards' JSON reports. The step gives their one verdict, and runs no check.
    default: ""
  working-directory:
    description: A folder of the repository to check, if that is not checked out at the workspace's root.
    default: .

outputs:
  verdict:
    description: pass, fail or error.
    value: ${{ steps.check.outputs.verdict }}
  base:
    description: The commit that the change was compared with. Empty if every finding counted.
    value: ${{ steps.check.outputs.base }}
  junit:
    description: The path of the JUnit report.
    value: ${{ steps.check.outputs.junit }}
  sarif:
    description: The path of the SARIF report.
    value: ${{ steps.check.outputs.sarif }}
  code-scanning:
    description: The path of the SARIF report if uploading it would close no unfixed alert, and otherwise empty.
    value: ${{ steps.check.outputs.code-scanning }}
  json:
    description: The path of the JSON report.
    value: ${{ steps.check.outputs.json }}

runs:
  using: composite
  steps:
    # narness gets a Python of its own, and PATH and LD_LIBRARY_PATH stay the project's.
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false

    # Outside the checkout and with -I, so that no `pip.py` or `venv.py` of a pull request is imported.
    - name: Install narness
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" \
          "$PYTHON" -I "$GITHUB_ACTION_PATH/src/narness/cli/action/interpreter.py" narness-environment
        narness-environment/bin/python -I -m ensurepip >/dev/null
        narness-environment/bin/python -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"

    - name: Check
      id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_BASE: ${{ inputs.base }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_WAIVER_LABEL: ${{ inputs.waiver-label }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MERGE: ${{ inputs.merge }}
      run: |
        "$RUNNER_TEMP/narness-environment/bin/python" -I -m narness action
