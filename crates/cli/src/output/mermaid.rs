//! Traces as a flowchart. Steps that several traces share are one box.

use std::collections::{BTreeMap, BTreeSet};

use ruling_core::TraceStep;
use ruling_source::Place;

use super::text;

/// Each chain is a site's name, its place and its trace.
pub fn chains<'a>(chains: impl IntoIterator<Item = (&'a str, &'a Place, &'a [TraceStep])>) -> String {
    let (mut chart, mut boxes, mut arrows) = ("flowchart TD\n".to_owned(), BTreeMap::new(), BTreeSet::new());
    for (name, at, trace) in chains {
        let mut stops: Vec<_> = trace.iter().map(|step| (step.note.as_str(), &step.at)).collect();
        // A value's trace ends at its site, and a call chain starts there.
        match stops.last_mut().filter(|last| last.1.key() == at.key()) {
            Some(last) => last.0 = name,
            None => stops.insert(0, (name, at)),
        }
        let ids = stops.into_iter().map(|(note, at)| {
            let (label, next) =
                (format!("{}<br/>{}", escaped(note), escaped(&format!("{}:{}", at.path(), at.line()))), boxes.len());
            *boxes.entry(label).or_insert_with_key(|label| {
                chart += &format!("    n{next}[\"{label}\"]\n");
                next
            })
        });
        let ids: Vec<_> = ids.collect();
        arrows.extend(ids.windows(2).map(|pair| (pair[0], pair[1])));
    }
    chart.extend(arrows.into_iter().map(|(from, to)| format!("    n{from} --> n{to}\n")));
    chart
}

fn escaped(label: &str) -> String {
    let is_harmless = |one: char| one.is_alphanumeric() || " _.,:/-'".contains(one);
    text::line(&label.replace('`', ""))
        .chars()
        .map(|one| if is_harmless(one) { one.to_string() } else { format!("#{};", u32::from(one)) })
        .collect()
}
