# Every hook runs once, whatever the number of files, and asks git for the change itself.
# `verbose` keeps warnings, skips and new waivers in view when a hook passes.

- id: narness
  name: narness
  description: Runs the commit moment, with the affected tests.
  entry: narness pre-commit --hook narness --moment commit
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0

- id: narness-fast
  name: narness-fast
  description: Runs the fast static checks on the changed files.
  entry: narness pre-commit --hook narness-fast --fast
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0

- id: narness-full
  name: narness-full
  description: Runs all eight checkpoints in full.
  entry: narness pre-commit --hook narness-full
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: narness-format
  name: narness-format
  description: Is the code in the fixed style?
  entry: narness pre-commit --hook narness-format --only format
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: narness-compile
  name: narness-compile
  description: Does it compile and type-check?
  entry: narness pre-commit --hook narness-compile --only compile
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: narness-lint
  name: narness-lint
  description: Is it badly written?
  entry: narness pre-commit --hook narness-lint --only lint
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: narness-invariants
  name: narness-invariants
  description: Does it obey the project's own rules?
  entry: narness pre-commit --hook narness-invariants --only invariants
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: narness-test
  name: narness-test
  description: Do the tests pass?
  entry: narness pre-commit --hook narness-test --only test
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: narness-coverage
  name: narness-coverage
  description: Is it tested enough?
  entry: narness pre-commit --hook narness-coverage --only coverage
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: narness-test-discipline
  name: narness-test-discipline
  description: Does it have a test, and was no test weakened?
  entry: narness pre-commit --hook narness-test-discipline --only test-discipline
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: narness-audit
  name: narness-audit
  description: Is any dependency vulnerable?
  entry: narness pre-commit --hook narness-audit --only audit
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: narness-rules-export
  name: narness-rules-export
  description: Are the exported rules and skills up to date?
  entry: narness rules export --check
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: narness-commit-msg
  name: narness-commit-msg
  description: Does the message follow Conventional Commits?
  entry: narness commit-msg
  language: python
  stages: [commit-msg]
  minimum_pre_commit_version: 3.2.0
