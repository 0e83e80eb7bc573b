//! A job summary.

use super::{Checked, mermaid, text};

pub fn report(checked: &Checked) -> String {
    let mut page = "## cargo ruling\n\n".to_owned();
    for finding in &checked.report.findings {
        page += &format!(
            "### {}: `{}` at {}\n\n",
            finding.severity.name(),
            finding.lint,
            code(&text::location(&finding.at))
        );
        page += &format!("{}\n\n", with_code(&finding.message));
        if !finding.trace.is_empty() {
            page += &format!(
                "```mermaid\n{}```\n\n",
                mermaid::chains([(finding.item.as_str(), &finding.at, finding.trace.as_slice())])
            );
        }
        page.extend(checked.decision(finding).map(|decision| format!("**Decision:** {}\n\n", plain(&decision))));
        let (way_out, to_copy) = finding
            .help
            .rsplit_once('\n')
            .map_or((finding.help.as_str(), String::new()), |(prose, last)| (prose, code(last)));
        page += &format!("**Way out:** {} {to_copy}\n\n", plain(&way_out.replace('\n', " ")));
    }
    if !checked.added.is_empty() {
        page += "### Exceptions that this change adds\n\n";
        page.extend(
            checked
                .added
                .iter()
                .map(|one| format!("- {}: {}\n", code(&text::location(&one.at)), with_code(&one.describe()))),
        );
        page += "\n";
    }
    text::inert(&page) + &checked.closing_line()
}

/// Prose whose backticks mark code. Each piece is escaped, so a stray one only changes the font.
fn with_code(prose: &str) -> String {
    prose
        .split('`')
        .enumerate()
        .map(|(index, piece)| if index % 2 == 1 && !piece.is_empty() { code(piece) } else { plain(piece) })
        .collect()
}

/// Prose in which nothing is markup, a link or a mention.
fn plain(prose: &str) -> String {
    let escaped = text::line(prose)
        .chars()
        .map(|one| match one {
            '<' => "&lt;".to_owned(),
            '>' => "&gt;".to_owned(),
            '&' => "&amp;".to_owned(),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '!' | '$' | '@' => format!("\\{one}"),
            _ => one.to_string(),
        })
        .collect::<String>();
    escaped.replace("://", "\\://")
}

/// A code span, for text that cannot end one or look like markup to a lax reader.
fn code(literal: &str) -> String {
    let literal = text::line(literal);
    if literal.contains(['`', '<', '|']) || literal.contains("](") { plain(&literal) } else { format!("`{literal}`") }
}
