name: cargo ruling
description: Fails the change that breaks a written decision

inputs:
  path:
    description: The project's folder
    default: .
  since:
    description: >-
      Report only what is new against this revision. By default the base of a pull request or a merge group; with none,
      everything.
    default: ${{ github.event.pull_request && format('origin/{0}', github.event.pull_request.base.ref) || github.event.merge_group.base_sha }}
  deny-warnings:
    description: Fail on warnings too
    default: "false"

runs:
  using: composite
  steps:
    - id: identify
      name: Identify this revision of cargo-ruling
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action/identify" >> "$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/cargo-ruling-${{ steps.identify.outputs.digest }}
        key: cargo-ruling-${{ runner.os }}-${{ runner.arch }}-${{ steps.identify.outputs.libc }}-${{ steps.identify.outputs.digest }}
    - name: Install cargo-ruling
      shell: bash
      env:
        RULING_HOME: ${{ runner.temp }}/cargo-ruling-${{ steps.identify.outputs.digest }}
        RULING_SOURCE: ${{ steps.identify.outputs.source }}
        RULING_REF: ${{ steps.identify.outputs.release }}
      run: RULING_CHECKOUT=$GITHUB_ACTION_PATH sh "$GITHUB_ACTION_PATH/crates/cli/templates/install.sh"
    # Saved before the check, since a job that fails saves nothing at its end.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/cargo-ruling-${{ steps.identify.outputs.digest }}
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - name: Check
      shell: bash
      env:
        RULING_HOME: ${{ runner.temp }}/cargo-ruling-${{ steps.identify.outputs.digest }}
        PROJECT: ${{ inputs.path }}
        SINCE: ${{ inputs.since }}
        DENY_WARNINGS: ${{ inputs.deny-warnings }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action/check"
