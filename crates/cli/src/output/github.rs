//! GitHub's workflow commands. It keeps only a few annotations of a step, so the full report follows them.

use ruling_source::Place;

use super::{Checked, human, text};

pub fn report(checked: &Checked) -> String {
    let findings = checked.report.findings.iter().map(|finding| {
        let steps = finding.trace.iter().map(|step| format!("{}: {}", text::location(&step.at), step.note));
        let lines = [finding.message.clone()].into_iter().chain(steps).chain(finding.help.lines().map(str::to_owned));
        let message: Vec<_> = lines.map(|line| text::line(&line)).collect();
        annotation(checked, finding.severity.name(), &finding.at, &finding.lint, &message.join("\n"))
    });
    let added = checked.added.iter().map(|one| {
        annotation(checked, "notice", &one.at, "This change adds an exception", &text::line(&one.describe()))
    });
    findings.chain(added).collect::<String>() + &human::report(checked)
}

fn annotation(checked: &Checked, level: &str, at: &Place, title: &str, message: &str) -> String {
    let (file, line, start, end) = (property(&checked.repository_path(at)), at.line(), at.column(), at.end_column());
    format!(
        "::{level} file={file},line={line},endLine={line},col={start},endColumn={end},title={}::{}\n",
        property(title),
        data(message)
    )
}

fn data(value: &str) -> String {
    text::line(&value.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}

fn property(value: &str) -> String {
    data(value).replace(':', "%3A").replace(',', "%2C")
}
