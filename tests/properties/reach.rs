use std::collections::BTreeSet;

use fastrand::Rng;
use ruling_core::Effort;

use crate::support::judge;

const NODES: usize = 14;
const SITES: usize = 4;

/// A call from anywhere to a node, in one of the ways that Rust has. Every node's function has the same name.
fn call(rng: &mut Rng, to: usize, imports: &mut Vec<String>) -> String {
    let (module, alias) = (format!("crate::g{}::n{to}", to % 3), format!("a{}", imports.len()));
    let (import, call) = match rng.u8(0..8) {
        0 => (format!("use {module}::step as {alias};"), format!("{alias}()")),
        1 => (format!("use {module} as {alias};"), format!("{alias}::step()")),
        2 => (
            format!("use {module}::{{self as _{alias}, Node as T{alias}}};"),
            format!("std::sync::Arc::new(T{alias}).clone().go()"),
        ),
        3 => (format!("mod {alias} {{ pub use {module}::*; }}"), format!("{alias}::step()")),
        4 => (String::new(), format!("{{ use {module}::*; step() }}")),
        5 => (String::new(), format!("None.unwrap_or_else({module}::step)")),
        6 => (String::new(), format!("println!(\"{{:?}}\", (|| {module}::Node.go())())")),
        _ => (String::new(), format!("{module}::step()")),
    };
    imports.push(import);
    call + ";"
}

#[test]
fn random_call_graphs_keep_their_reachability() {
    for seed in 0..120 {
        let mut rng = Rng::with_seed(seed);
        let edges: Vec<Vec<_>> =
            (0..NODES + SITES).map(|_| (0..rng.usize(0..3)).map(|_| rng.usize(0..NODES)).collect()).collect();
        let mut reaching = BTreeSet::from([0, 1]);
        for _ in 0..NODES {
            reaching.extend(Vec::from_iter(
                (0..edges.len()).filter(|&node| edges[node].iter().any(|to| reaching.contains(to))),
            ));
        }

        let mut files = vec![("src/lib.rs".to_owned(), "pub mod g0; pub mod g1; pub mod g2;".to_owned())];
        let mut groups = [const { String::new() }; 3];
        for (node, callees) in edges.iter().enumerate() {
            let mut imports = Vec::new();
            let calls: String = callees.iter().map(|&to| call(&mut rng, to, &mut imports)).collect();
            let asks = if node < 2 { "genai::Client::default().exec_chat();" } else { "" };
            let name = if node < NODES { "step".to_owned() } else { format!("input_placeholder_{node}") };
            let text = format!(
                "{} pub fn {name}() {{ {calls} {asks} }} pub struct Node; impl Node {{ pub fn go(&self) {{ {name}() }} }}",
                imports.concat()
            );
            let (declaration, file) = match rng.u8(0..4) {
                0 => (format!("pub mod n{node} {{ {text} }}"), None),
                1 => (format!("pub mod n{node};"), Some(format!("src/g{}/n{node}/mod.rs", node % 3))),
                2 => (format!("#[path = \"far/{node}.rs\"] pub mod n{node};"), Some(format!("src/far/{node}.rs"))),
                _ => (format!("pub mod n{node};"), Some(format!("src/g{}/n{node}.rs", node % 3))),
            };
            groups[node % 3] += &declaration;
            files.extend(file.map(|file| (file, text)));
        }
        files.extend(groups.into_iter().enumerate().map(|(group, text)| (format!("src/g{group}.rs"), text)));

        let found: BTreeSet<_> =
            judge(&files, Effort::Pruned).findings.into_iter().map(|finding| finding.item).collect();
        assert_eq!(
            found,
            reaching.range(NODES..).map(|site| format!("input_placeholder_{site}")).collect(),
            "seed {seed}: {files:#?}"
        );
    }
}
