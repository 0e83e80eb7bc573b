ruling:
  image: rust:latest
  variables:
    GIT_DEPTH: "0"
    PROJECT: "PROJECT_FOLDER"
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - cargo install --locked --git "${RULING_GIT_URL:?set this CI variable}" cargo-ruling
    - BASE="$CI_MERGE_REQUEST_DIFF_BASE_SHA"
    - cargo ruling check ${BASE:+--since "$BASE"} --format gitlab "$PROJECT" > ruling-code-quality.json || true
    - cargo ruling check ${BASE:+--since "$BASE"} "$PROJECT"
  artifacts:
    when: always
    reports:
      codequality: ruling-code-quality.json
