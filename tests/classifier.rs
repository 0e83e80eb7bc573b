//! Every clause of `no-turn-counter` is needed, and no single word excuses a session's count of turns.

use rayon::prelude::*;
use ruling_core::{Effort, Settings};
use ruling_source::MemoryTree;
use toml::Table;

use crate::support::{judge, options};

const LINT: &str = include_str!("../lints/no-turn-counter.toml");

fn passes_its_examples(file: &Table) -> bool {
    let text = toml::to_string(file).unwrap();
    let settings = Settings::load(&MemoryTree::new([]), &[("a", text.as_str())]).unwrap();
    let lint = &settings.lints[0];
    lint.examples.iter().all(|example| example.run(lint, &settings, options()).is_ok())
}

fn messages(sql: &str) -> Vec<String> {
    let report = judge(&[("migrations/0001_init.sql".to_owned(), sql.to_owned())], Effort::Pruned);
    report.findings.iter().map(|finding| finding.message.clone()).collect()
}

#[test]
fn removing_any_clause_fails_an_example() {
    let whole: Table = LINT.parse().unwrap();
    assert!(passes_its_examples(&whole));
    for kind in ["tables", "columns"] {
        let clauses = whole["schema"][kind].as_array().unwrap();
        let is_idle = |index: &usize| {
            let mut rest = whole.clone();
            rest["schema"][kind].as_array_mut().unwrap().remove(*index);
            passes_its_examples(&rest)
        };
        let idle: Vec<_> = (0..clauses.len()).into_par_iter().filter(is_idle).map(|index| &clauses[index]).collect();
        assert!(idle.is_empty(), "no example needs these clauses: {idle:?}");
    }
}

#[test]
fn no_single_sibling_excuses_a_session() {
    let whole: Table = LINT.parse().unwrap();
    for list in whole["lists"]["elsewhere"].as_array().unwrap() {
        let list = list.as_str().unwrap().trim_start_matches('@');
        for word in whole["lists"][list].as_array().unwrap() {
            let sql = format!("CREATE TABLE sessions (\"{} id\" uuid, turn_count integer);", word.as_str().unwrap());
            assert_eq!(messages(&sql).len(), 1, "{sql}");
        }
    }
}

#[test]
fn a_limit_is_not_said_to_count() {
    for (column, said) in [
        ("max_turns", "sets a limit on the agent's turns"),
        ("turn_budget", "sets a limit on the agent's turns"),
        ("max_agent_replies", "sets a limit on the agent's turns"),
        ("turn_budget_used", "counts the agent's turns"),
    ] {
        let found = messages(&format!("CREATE TABLE threads ({column} integer);"));
        assert!(found.len() == 1 && found[0].contains(said), "{found:?}");
    }
}
