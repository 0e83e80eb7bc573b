//! Which statements still say something at the end of their history. A function, a view or a policy says only what its
//! last definition does.

use std::collections::BTreeMap;

use crate::layout::{Layout, Order};
use crate::read::{Effect, Object, ObjectKind, Said};

/// Each list holds the statements of one file, and loses those that no longer stand.
pub fn keep_standing(files: &mut Vec<Vec<Said>>, layout: &Layout) {
    files.retain(|file| !file.is_empty());
    let paths: Vec<_> = files.iter().map(|file| file[0].at.path()).collect();
    let histories = layout.arrange(&paths).histories;
    // What is in no history never runs.
    let mut is_gone: Vec<_> = files.iter().map(|file| vec![true; file.len()]).collect();
    for ((order, _), history) in histories {
        let mut standing = Standing::default();
        for file in history {
            is_gone[file].fill(false);
            // Any loose script may run without the others.
            if order == Order::Loose {
                standing = Standing::default();
            }
            for index in 0..files[file].len() {
                let gone = standing.apply(files, (file, index));
                gone.into_iter().for_each(|(file, index)| is_gone[file][index] = true);
            }
        }
    }
    for (file, is_gone) in files.iter_mut().zip(is_gone) {
        let mut is_gone = is_gone.into_iter();
        file.retain(|_| is_gone.next() != Some(true));
    }
}

/// A file, and a statement in it.
type Position = (usize, usize);

/// Its signature, and where it is.
type Definition = (Option<String>, Position);

#[derive(Default)]
struct Standing(BTreeMap<(ObjectKind, String), Vec<Definition>>);

impl Standing {
    /// Gives the definitions that a statement takes the place of.
    fn apply(&mut self, files: &mut [Vec<Said>], at: Position) -> Vec<Position> {
        match &files[at.0][at.1].effect {
            Effect::Defines(object) => {
                let replaced = self.take(object);
                self.0.entry((object.kind, object.name.clone())).or_default().push((object.signature.clone(), at));
                replaced
            }
            Effect::Drops(objects) => objects.iter().flat_map(|object| self.take(object)).collect(),
            // What it sets is part of the definition from then on.
            Effect::Alters(object) => {
                let altered = self.0.get(&(object.kind, object.name.clone())).into_iter().flatten();
                let altered: Vec<_> = altered.filter(|one| is_meant(object, &one.0)).map(|one| one.1).collect();
                let words = files[at.0][at.1].words.clone();
                let is_policy = object.kind == ObjectKind::Policy;
                for (file, index) in altered {
                    let defined = &mut files[file][index].words;
                    if is_policy {
                        drop_replaced_conditions(defined, &words);
                    }
                    defined.extend(words.iter().cloned());
                }
                Vec::new()
            }
            Effect::Renames(object, name) => {
                self.rename(object, name);
                Vec::new()
            }
            Effect::None | Effect::CreatesTable => Vec::new(),
        }
    }

    fn rename(&mut self, object: &Object, name: &str) {
        if object.kind == ObjectKind::Table {
            let policies = self.0.iter_mut().filter(|one| one.0.0 == ObjectKind::Policy).flat_map(|one| one.1);
            let on_it = policies.filter(|policy| policy.0.as_ref() == Some(&object.name));
            return on_it.for_each(|policy| policy.0 = Some(name.to_owned()));
        }
        let moved = self.take_namesakes(object);
        self.0.entry((object.kind, name.to_owned())).or_default().extend(moved);
    }

    fn take(&mut self, object: &Object) -> Vec<Position> {
        if object.kind == ObjectKind::Table {
            let policies = self.0.iter_mut().filter(|one| one.0.0 == ObjectKind::Policy);
            let on_it = policies.flat_map(|one| one.1.extract_if(.., |policy| policy.0.as_ref() == Some(&object.name)));
            return on_it.map(|one| one.1).collect();
        }
        self.take_namesakes(object).into_iter().map(|one| one.1).collect()
    }

    fn take_namesakes(&mut self, object: &Object) -> Vec<(Option<String>, Position)> {
        let namesakes = self.0.get_mut(&(object.kind, object.name.clone())).into_iter();
        namesakes.flat_map(|all| all.extract_if(.., |one| is_meant(object, &one.0))).collect()
    }
}

fn is_meant(object: &Object, signature: &Option<String>) -> bool {
    object.signature.is_none() || object.signature == *signature
}

/// A policy has a `USING` and then a `WITH CHECK`, and `ALTER POLICY` replaces those that it gives.
fn drop_replaced_conditions(defined: &mut Vec<String>, altering: &[String]) {
    let check = |words: &[String]| words.windows(2).position(|pair| pair == ["with", "check"]);
    let using = |words: &[String]| words[..check(words).unwrap_or(words.len())].iter().position(|word| word == "using");
    if let (Some(start), Some(_)) = (check(defined), check(altering)) {
        defined.truncate(start);
    }
    if let (Some(start), Some(_)) = (using(defined), using(altering)) {
        defined.drain(start..check(defined).unwrap_or(defined.len()));
    }
}
