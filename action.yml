name: cargo ruling
description: Fails the change that breaks a written decision

inputs:
  path:
    description: The project's folder
    default: .
  since:
    description: Report only what is new against this revision. By default a pull request's base; with none, everything.
    default: ${{ github.event.pull_request.base.sha }}
  deny-warnings:
    description: Fail on warnings too
    default: "false"

runs:
  using: composite
  steps:
    - name: Install cargo-ruling
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/cargo-ruling"
    - name: Check
      shell: bash
      env:
        PROJECT: ${{ inputs.path }}
        SINCE: ${{ inputs.since }}
        DENY_WARNINGS: ${{ inputs.deny-warnings }}
      run: |
        check=("$RUNNER_TEMP/cargo-ruling/bin/cargo-ruling" check)
        if [ -n "$SINCE" ]; then check+=("--since=$SINCE"); fi
        if [ "$DENY_WARNINGS" = true ]; then check+=(--deny-warnings); fi
        "${check[@]}" --format markdown -- "${PROJECT:-.}" >> "$GITHUB_STEP_SUMMARY" 2> /dev/null || true
        "${check[@]}" --format github -- "${PROJECT:-.}"
