//! Which part of a value is meant, and what is sought in it.

use indexmap::IndexSet;
use ruling_ir::{Field, Name, Side, Tag, View};
use rustc_hash::FxBuildHasher;

use crate::facts::Point;

/// Each set of fields that are left out is a search of its own.
const MAX_LEFT_OUT: usize = 8;

/// A list of steps, outermost first, that ends in a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Path(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Field(Field),
    /// A path has a success only above an error, where it stands for one or more. Without an error, it means none of a value's errors.
    Side(Side),
    /// What a function value gives, at one call of it or at any.
    Result(Option<Point>),
    /// What it leaves in this parameter.
    Output(u16, Option<Point>),
    /// What a cell holds, where the cell itself could be meant too.
    Content,
    /// What this text is the encoding of.
    Decoded,
    /// Any part, however deep.
    Anywhere,
}

pub const ERROR: Step = Step::Side(Side::Error);
pub const SUCCESS: Step = Step::Side(Side::Success);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Goal {
    /// One of the query's calls, in all of the value or in what a view shows of it.
    Value(Option<View>),
    /// The same among the calls that made a request, and not in what they were given.
    Reply,
    /// One of them in whatever made this record without a literal.
    Made(Maker),
    /// The literals of a request's address.
    Address(AddressId),
    /// The proxy that this call is made on.
    Sent(Point),
    /// The closure that a called value is.
    Code(Setting),
    /// The cell or closure that this place stands for.
    Location(Point),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AddressId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Maker {
    Target,
    TargetOrLibrary,
}

/// Whose code is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Setting {
    Application,
    /// A framework's. What it runs on behalf of others, through stored closures and through interfaces with many
    /// implementations, counts for those who handed that over and not for whoever happens to set it going.
    Framework,
}

impl Step {
    fn may_be_in_record(self) -> bool {
        matches!(self, Self::Anywhere | Self::Field(Field { holder: Some(_), .. }))
    }
}

impl Goal {
    pub fn is_value(self) -> bool {
        matches!(self, Self::Value(_) | Self::Reply | Self::Made(_))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Link {
    first: Option<(Step, Path)>,
    /// Of a whole value: a field that does not count, and the path that has the others.
    left_out: Option<(Name, Path)>,
    goal: Goal,
    depth: u8,
}

pub struct Paths(IndexSet<Link, FxBuildHasher>);

impl Default for Paths {
    fn default() -> Self {
        Self(
            [None, Some(View::Display)]
                .map(|view| Link { first: None, left_out: None, goal: Goal::Value(view), depth: 0 })
                .into_iter()
                .collect(),
        )
    }
}

impl Path {
    /// All of a value.
    pub const WHOLE: Self = Self(0);
    /// What a value shows when it is taken for text.
    pub const TEXT: Self = Self(1);
}

impl Paths {
    pub fn whole(&mut self, goal: Goal) -> Path {
        self.intern(Link { first: None, left_out: None, goal, depth: 0 })
    }

    /// All of a value but one more of its fields.
    pub fn without(&mut self, whole: Path, field: Name) -> Path {
        let Link { goal, depth, .. } = self.0[whole.0 as usize];
        if depth > 0 || self.left_out(whole).any(|one| one == field) || self.left_out(whole).count() == MAX_LEFT_OUT {
            return whole;
        }
        self.intern(Link { first: None, left_out: Some((field, whole)), goal, depth })
    }

    /// The fields that do not count in the value at the end of a path.
    pub fn left_out(&self, path: Path) -> impl Iterator<Item = Name> {
        self.omissions(self.steps(path).last().map_or(path, |step| step.1)).map(|one| one.0)
    }

    /// What a whole was before any of its fields were left out.
    pub fn entire(&self, whole: Path) -> Path {
        self.omissions(whole).last().map_or(whole, |one| one.1)
    }

    fn omissions(&self, whole: Path) -> impl Iterator<Item = (Name, Path)> {
        std::iter::successors(self.0[whole.0 as usize].left_out, |one| self.0[one.1.0 as usize].left_out)
    }

    pub fn goal(&self, path: Path) -> Goal {
        self.0[path.0 as usize].goal
    }

    pub fn depth(&self, path: Path) -> usize {
        self.0[path.0 as usize].depth.into()
    }

    pub fn split(&self, path: Path) -> Option<(Step, Path)> {
        self.0[path.0 as usize].first
    }

    pub fn first(&self, path: Path) -> Option<Step> {
        Some(self.split(path)?.0)
    }

    /// Each step with what follows it.
    pub fn steps(&self, path: Path) -> impl Iterator<Item = (Step, Path)> {
        std::iter::successors(self.split(path), |&(_, rest)| self.split(rest))
    }

    /// The rest of a path from the first such step on.
    pub fn starting_at(&self, path: Path, step: Step) -> Option<Path> {
        std::iter::once(path).chain(self.steps(path).map(|step| step.1)).find(|&rest| self.first(rest) == Some(step))
    }

    /// The outermost field whose type is known.
    pub fn typed_field(&self, path: Path) -> Option<(Field, Path)> {
        self.steps(path).find_map(|(step, rest)| match step {
            Step::Field(field) if field.holder.is_some() => Some((field, rest)),
            _ => None,
        })
    }

    pub fn prepend(&mut self, step: Step, rest: Path) -> Path {
        let Link { goal, depth, .. } = self.0[rest.0 as usize];
        self.intern(Link { first: Some((step, rest)), left_out: None, goal, depth: depth.saturating_add(1) })
    }

    /// At most this many steps, meaning all that the longer path meant.
    pub fn widened(&mut self, path: Path, depth: usize) -> Path {
        if self.depth(path) <= depth {
            return path;
        }
        let mut steps: Vec<_> = self.steps(path).map(|(step, _)| step).collect();
        // A whole value has no errors, so one that is cut off must still be asked for.
        let cut_off = steps.split_off(depth);
        if let Some(error) = cut_off.iter().position(|&step| step == ERROR) {
            let is_nested = error > 0 && cut_off[error - 1] == SUCCESS;
            steps.extend(&cut_off[error - usize::from(is_nested)..=error]);
        } else if matches!(self.goal(path), Goal::Value(_)) && cut_off.iter().any(|step| step.may_be_in_record()) {
            // No view of the record hides a field that is asked for by name.
            steps.push(Step::Anywhere);
            return self.of_steps(&steps, Goal::Value(None));
        }
        self.of_steps(&steps, self.goal(path))
    }

    /// The same path at any call, for a search that leaves its calls behind.
    pub fn at_any_call(&mut self, path: Path) -> Path {
        let is_at_call = |step| matches!(step, Step::Result(Some(_)) | Step::Output(_, Some(_)));
        if !self.steps(path).any(|(step, _)| is_at_call(step)) {
            return path;
        }
        let steps = self.steps(path).map(|(step, _)| match step {
            Step::Result(_) => Step::Result(None),
            Step::Output(index, _) => Step::Output(index, None),
            other => other,
        });
        self.of_steps(&steps.collect::<Vec<_>>(), self.goal(path))
    }

    /// The same path in a record of this kind, or in a list of them. `None` if it is about another kind.
    pub fn tagged(&mut self, path: Path, tag: Tag) -> Option<Path> {
        match self.split(path) {
            Some((Step::Field(field), rest)) if field.is_element() && !field.is_computed() => {
                let inside = self.tagged(rest, tag)?;
                Some(self.prepend(Step::Field(field), inside))
            }
            Some((Step::Field(Field { tag: Some(own), .. }), _)) => (!own.rules_out(tag)).then_some(path),
            Some((Step::Field(field), rest)) if field.is_named() => {
                Some(self.prepend(Step::Field(Field { tag: Some(tag), ..field }), rest))
            }
            _ => Some(path),
        }
    }

    /// The same path in a record that another is copied from, whose tag may be another.
    pub fn untagged(&mut self, path: Path) -> Path {
        match self.split(path) {
            Some((Step::Field(field @ Field { tag: Some(_), .. }), rest)) => {
                self.prepend(Step::Field(Field { tag: None, ..field }), rest)
            }
            _ => path,
        }
    }

    pub fn with_goal(&mut self, path: Path, goal: Goal) -> Path {
        self.of_steps(&self.steps(path).map(|(step, _)| step).collect::<Vec<_>>(), goal)
    }

    pub fn of_steps(&mut self, steps: &[Step], goal: Goal) -> Path {
        let whole = self.whole(goal);
        steps.iter().rev().fold(whole, |rest, &step| self.prepend(step, rest))
    }

    fn intern(&mut self, link: Link) -> Path {
        Path(self.0.insert_full(link).0 as u32)
    }
}
