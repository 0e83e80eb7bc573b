//! The CI job. Each project of a repository gets one of its own name.

use std::path::Path;

use super::{Plan, Wanted};
use crate::args::Ci;

/// Empty as long as the manifest names no repository.
const REPOSITORY: &str = env!("CARGO_PKG_REPOSITORY");
const RELEASE_TAG: &str = concat!("v", env!("CARGO_PKG_VERSION"));
const PLACEHOLDER: &str = "URL-OF-THE-CARGO-RULING-REPOSITORY";

/// A folder as a part of a name.
pub fn slug(folder: &str) -> String {
    folder.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_', "-")
}

pub fn plan(top: &Path, folder: &str, service: Ci, plan: &mut Plan) {
    let (name, folder) = match folder {
        "" => ("ruling".to_owned(), ".".to_owned()),
        _ => (format!("ruling-{}", slug(folder)), format!("./{folder}")),
    };
    // Each service expands something of its own in a variable's value.
    let (path, template, literal) = match service {
        Ci::Github => (
            format!(".github/workflows/{name}.yml"),
            include_str!("../../../templates/github.yml"),
            folder.replace("${{", "${{ '${{' }}"),
        ),
        Ci::Gitlab => {
            (".gitlab-ci.yml".to_owned(), include_str!("../../../templates/gitlab.yml"), folder.replace('$', "$$"))
        }
    };
    let content = with_install_script(template)
        .replace("SOURCE_URL", if REPOSITORY.is_empty() { PLACEHOLDER } else { REPOSITORY })
        .replace("RELEASE_TAG", RELEASE_TAG)
        .replace("RUST_VERSION", env!("CARGO_PKG_RUST_VERSION"))
        .replace("JOB_NAME", &name)
        .replace("\"PROJECT_FOLDER\"", &serde_json::json!(literal).to_string());
    let lines = content.split_once("\njobs:\n").map_or(content.as_str(), |(_, job)| job).to_owned();
    plan.files.push(Wanted { lines, ..Wanted::new(top.join(path), content) });
    if REPOSITORY.is_empty() {
        plan.advice += &format!(
            "In the job, replace {PLACEHOLDER}. If that repository has no tag {RELEASE_TAG}, \
             set RULING_REF to one of its commits.\n"
        );
    }
}

/// A job carries the script that the action runs, less its opening comment, so that it needs no other file.
fn with_install_script(template: &str) -> String {
    let script = include_str!("../../../templates/install.sh");
    let script = script.split_once("\n\n").map_or(script, |(_, body)| body);
    let fill = |line: &str| match line.strip_suffix("INSTALL_SCRIPT\n") {
        Some(indent) => textwrap::indent(script, indent),
        None => line.to_owned(),
    };
    template.split_inclusive('\n').map(fill).collect()
}
