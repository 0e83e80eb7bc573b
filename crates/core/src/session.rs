//! One project, judged again and again as it is edited. What an edit leaves alone is not read or lowered twice.

use ruling_ir::{FrontEnd, FunctionKind};
use ruling_source::{Place, Tree};

use crate::baseline::Baseline;
use crate::check::{drop_elsewhere, judge_whole};
use crate::lint_file::Languages;
use crate::options::Options;
use crate::programs::Programs;
use crate::project::{Project, Scope};
use crate::report::Report;
use crate::settings::Settings;

pub struct Session {
    pub settings: Settings,
    baseline: Option<Baseline>,
    last: Option<(Project, Programs)>,
}

impl Session {
    pub fn new(settings: Settings, baseline: Option<Baseline>) -> Self {
        Self { settings, baseline, last: None }
    }

    /// Gives what `check` would. `is_unchanged` tells the files that are as they were at the last call.
    pub fn check(&mut self, tree: &dyn Tree, is_unchanged: &dyn Fn(&str) -> bool, options: Options) -> Report {
        let last = self.last.take();
        let project =
            Project::read(tree, &Scope::Included(&self.settings), last.as_ref().map(|last| (&last.0, is_unchanged)));
        let mut programs = project.programs(&self.settings);
        if let Some(last) = last {
            programs.rust.take_over_from(&last.1.rust);
            drop_elsewhere(last);
        }
        let options = Options { is_compared: self.baseline.is_some(), ..options };
        let report = judge_whole(tree, (&project, &programs), &self.settings, self.baseline.as_ref(), options);
        self.last = Some((project, programs));
        report
    }

    /// The name of the innermost function that holds a place.
    pub fn function_around(&self, at: &Place) -> Option<Place> {
        let front = self.last.as_ref()?.1.joined(Languages::Both);
        let byte = at.text().as_ptr().addr();
        let holding = front.functions().into_iter().map(|id| front.function(id)).filter(|function| {
            let (start, name) = (function.text.as_ptr().addr(), front.place(function.at));
            let holds = (start..start + function.text.len()).contains(&byte) || name.key() == at.key();
            holds && function.kind != FunctionKind::Assumed && !name.bytes.is_empty()
        });
        Some(front.place(holding.min_by_key(|function| function.text.len())?.at))
    }
}
