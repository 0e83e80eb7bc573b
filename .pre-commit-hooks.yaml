- id: cargo-ruling
  name: cargo ruling
  description: Fails the commit that breaks a written decision
  entry: cargo-ruling hook
  language: rust
  # It judges the whole project, and even a commit that only deletes a file can break a decision.
  always_run: true
  pass_filenames: false
  # The exceptions that a passing commit adds must show too.
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
