name: ruling

on:
  pull_request:
  push:

permissions:
  contents: read

jobs:
  ruling:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Install cargo-ruling
        env:
          RULING_GIT_URL: ${{ vars.RULING_GIT_URL }}
        run: cargo install --locked --git "${RULING_GIT_URL:?set this repository variable}" cargo-ruling
      - name: Check a pull request for what is new, and a push as a whole
        env:
          PROJECT: "PROJECT_FOLDER"
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          cargo ruling check ${BASE:+--since "$BASE"} --format markdown "$PROJECT" >> "$GITHUB_STEP_SUMMARY" || true
          cargo ruling check ${BASE:+--since "$BASE"} --format github "$PROJECT"
