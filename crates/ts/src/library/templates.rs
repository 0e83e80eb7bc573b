//! Flows that several rows share, written once.

use std::collections::BTreeMap;

/// Puts a template's flows in the place of each `name<a; b>`.
pub fn expand(flows: &[String], templates: &BTreeMap<String, Vec<String>>) -> Vec<String> {
    let each = flows.iter().enumerate().flat_map(|(number, flow)| {
        let used = flow.strip_suffix('>').and_then(|start| start.split_once('<'));
        let Some((template, given)) = used.and_then(|(name, given)| Some((templates.get(name)?, given))) else {
            return vec![flow.clone()];
        };
        let fill = |flow: &String| {
            let arguments = given.split(';').zip(1..);
            arguments.fold(flow.replace('~', &number.to_string()), |flow, (one, at)| {
                flow.replace(&format!("<{at}>"), one.trim())
            })
        };
        template.iter().map(fill).collect()
    });
    each.collect()
}
