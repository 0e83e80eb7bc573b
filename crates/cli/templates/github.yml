name: JOB_NAME

on:
  pull_request:
  merge_group:
  push:
    branches-ignore: ["gh-readonly-queue/**"]

permissions:
  contents: read

jobs:
  JOB_NAME:
    runs-on: ubuntu-latest
    env:
      RULING_SOURCE: "SOURCE_URL"
      RULING_REF: "RELEASE_TAG" # a tag or a full commit id
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - id: cache
        uses: actions/cache/restore@v5
        with:
          path: ${{ runner.temp }}/cargo-ruling
          key: cargo-ruling-${{ runner.os }}-${{ runner.arch }}-${{ env.RULING_SOURCE }}-${{ env.RULING_REF }}
      - name: Install cargo-ruling
        env:
          RULING_HOME: ${{ runner.temp }}/cargo-ruling
        run: |
          INSTALL_SCRIPT
      # Saved before the check, since a job that fails saves nothing at its end.
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v5
        with:
          path: ${{ runner.temp }}/cargo-ruling
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - name: Check a pull request for what is new, and a push as a whole
        env:
          PROJECT: "PROJECT_FOLDER"
          # A pull request is checked out as a merge, whose first parent is the base branch as it is now.
          BASE: ${{ github.event_name == 'pull_request' && 'HEAD^1' || github.event.merge_group.base_sha }}
        run: |
          PATH=$RUNNER_TEMP/cargo-ruling/bin:$PATH
          cargo-ruling check ${BASE:+--since "$BASE"} --format markdown "$PROJECT" >> "$GITHUB_STEP_SUMMARY" || true
          cargo-ruling check ${BASE:+--since "$BASE"} --format github "$PROJECT"
