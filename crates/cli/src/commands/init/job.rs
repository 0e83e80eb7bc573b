//! The CI job. Each project of a repository gets one of its own name.

use std::path::Path;

use super::{Plan, Wanted};
use crate::args::Ci;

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
    let content =
        template.replace("JOB_NAME", &name).replace("\"PROJECT_FOLDER\"", &serde_json::json!(literal).to_string());
    let lines = content.split_once("\njobs:\n").map_or(content.as_str(), |(_, job)| job).to_owned();
    plan.files.push(Wanted { lines, ..Wanted::new(top.join(path), content) });
    plan.advice += "The job installs cargo-ruling from git: set the CI variable RULING_GIT_URL to its repository.\n";
}
