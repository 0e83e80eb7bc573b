//! Random programs, whose true flows are known because they are also run.

mod generate;
mod interpret;
mod program;
mod render;

use std::collections::BTreeSet;

use fastrand::Rng;
use rayon::prelude::*;
use ruling_core::Effort;

use crate::support::{flow_lint, judge};

/// `docs/figures.md` has the share for more programs, and the command that measures it.
const MAX_FALSE_PERCENT: usize = 18;

/// The sinks that the search reports.
fn reported(sources: Vec<(String, String)>, effort: Effort) -> BTreeSet<usize> {
    let report = judge(&[sources.clone(), flow_lint("vault::secret", "println!")].concat(), effort);
    let sink = |finding: &ruling_core::Finding| {
        assert_eq!(finding.lint, "no-leak", "{finding:?}");
        let text = &sources.iter().find(|source| source.0 == finding.at.path()).unwrap().1;
        let line = text.lines().nth(finding.at.line() - 1).unwrap();
        line.split("\"sink").nth(1).and_then(|rest| rest.split(':').next()?.parse().ok()).unwrap()
    };
    report.findings.iter().map(sink).collect()
}

fn in_one_file(items: &[String]) -> Vec<(String, String)> {
    vec![("src/lib.rs".to_owned(), items.join("\n"))]
}

#[test]
fn no_flow_that_a_run_shows_is_missed() {
    let programs = std::env::var("PROGRAMS").map_or(200, |count| count.parse().unwrap());
    let judged = (0..programs).into_par_iter().map(|seed| {
        let program = generate::program(seed);
        let (items, sinks) = (render::items(&program, seed), interpret::sinks(&program));
        let real: BTreeSet<_> = sinks.keys().copied().filter(|sink| sinks[sink]).collect();
        let mut found = reported(in_one_file(&items), Effort::Pruned);
        let screened = reported(in_one_file(&items), Effort::Screened);
        assert!(
            real.is_subset(&screened) && screened.is_subset(&found),
            "seed {seed}: {screened:?} {real:?} {found:?}"
        );
        // A run says nothing of code that it never gets to.
        found.retain(|sink| sinks.contains_key(sink));
        assert!(real.is_subset(&found), "seed {seed} misses {:?}:\n{}", &real - &found, items.join("\n"));
        [sinks.len(), real.len(), found.len()]
    });
    let [sinks, real, found] = judged.reduce(|| [0; 3], |one, other| [0, 1, 2].map(|at| one[at] + other[at]));
    let figures = format!("{sinks} sinks, {real} reached in a run, {} more reported", found - real);
    assert!(real * 10 > sinks && (found - real) * 100 <= found * MAX_FALSE_PERCENT, "{figures}");
    #[expect(clippy::print_stdout, reason = "the docs quote these figures")]
    {
        println!("{figures}");
    }
}

#[test]
fn comments_line_breaks_and_the_order_of_files_change_no_verdict() {
    (0..40).into_par_iter().for_each(|seed| {
        let (mut rng, mut items) = (Rng::with_seed(seed), render::items(&generate::program(seed), seed));
        let expected = reported(in_one_file(&items), Effort::Exhaustive);

        let declarations = items.remove(0).replace("use ", "pub use ");
        rng.shuffle(&mut items);
        let gaps =
            [" ", " ", "\n", "\n\n\t", " // It ends in a full stop.\n", " /* vault::secret() :: */ ", " // &mut\n"];
        let mut respaced = |text: &str| text.split(' ').flat_map(|word| [word, rng.choice(gaps).unwrap()]).collect();
        let modules: String = (0..items.len()).map(|index| format!("mod m{index}; pub use m{index}::*; ")).collect();
        let mut files = vec![("src/lib.rs".to_owned(), respaced(&(modules + &declarations)))];
        for (index, item) in items.iter().enumerate() {
            files.push((format!("src/m{index}.rs"), respaced(&format!("use super::*; {item}"))));
        }
        files.reverse();
        assert_eq!(reported(files.clone(), Effort::Pruned), expected, "seed {seed}: {files:#?}");
    });
}
