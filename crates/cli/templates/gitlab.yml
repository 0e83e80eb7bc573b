JOB_NAME:
  image: rust:RUST_VERSION
  variables:
    GIT_DEPTH: "0"
    PROJECT: "PROJECT_FOLDER"
    RULING_SOURCE: "SOURCE_URL"
    RULING_REF: "RELEASE_TAG" # a tag or a full commit id
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  cache:
    key: cargo-ruling-$RULING_REF
    paths: [.cargo-ruling]
    when: always
  before_script:
    - RULING_HOME="$CI_PROJECT_DIR/.cargo-ruling/$RULING_REF"
    # The cache lives in the work tree, where a commit could put a binary of its own.
    - test -z "$(git ls-files .cargo-ruling)" || rm -rf .cargo-ruling
    - |
      (
        INSTALL_SCRIPT
      )
  script:
    - PATH="$RULING_HOME/bin:$PATH"
    # The report holds everything: GitLab itself compares it with the target branch's.
    - cargo-ruling check --format gitlab "$PROJECT" > JOB_NAME-code-quality.json || true
    # The first is set when the pipeline runs on a merge with the target branch.
    - BASE="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
    - cargo-ruling check ${BASE:+--since "$BASE"} "$PROJECT"
  artifacts:
    when: always
    reports:
      codequality: JOB_NAME-code-quality.json
