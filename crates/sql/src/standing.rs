//! Which statements still say something at the end of their history. A function, a view or a policy says only what its
//! last definition does.

use std::collections::BTreeMap;

use crate::layout::position;
use crate::read::{Effect, Object, ObjectKind, Said};

/// Each list holds the statements of one file, and loses those that no longer stand.
pub fn keep_standing(files: &mut [Vec<Said>]) {
    let path = |file: usize| files[file][0].at.path().to_owned();
    let paths: Vec<_> =
        (0..files.len()).filter(|&file| !files[file].is_empty()).map(|file| (path(file), file)).collect();
    let mut order: Vec<_> = paths.iter().map(|(path, file)| (position(path), path, *file)).collect();
    order.sort();
    let mut is_gone: Vec<_> = files.iter().map(|file| vec![false; file.len()]).collect();
    // Any loose script may run without the others.
    for history in order.chunk_by(|(one, ..), (other, ..)| !one.2.is_empty() && (one.0, one.1) == (other.0, other.1)) {
        let mut standing = Standing::default();
        for &(.., file) in history {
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

#[derive(Default)]
struct Standing(BTreeMap<(ObjectKind, String), Vec<(Option<String>, Position)>>);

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
                altered.into_iter().for_each(|(file, index)| files[file][index].words.extend(words.iter().cloned()));
                Vec::new()
            }
            Effect::None | Effect::CreatesTable => Vec::new(),
        }
    }

    fn take(&mut self, object: &Object) -> Vec<Position> {
        if object.kind == ObjectKind::Table {
            let policies = self.0.iter_mut().filter(|one| one.0.0 == ObjectKind::Policy);
            let on_it = policies.flat_map(|one| one.1.extract_if(.., |policy| policy.0.as_ref() == Some(&object.name)));
            return on_it.map(|one| one.1).collect();
        }
        let namesakes = self.0.get_mut(&(object.kind, object.name.clone())).into_iter();
        namesakes.flat_map(|all| all.extract_if(.., |one| is_meant(object, &one.0))).map(|one| one.1).collect()
    }
}

fn is_meant(object: &Object, signature: &Option<String>) -> bool {
    object.signature.is_none() || object.signature == *signature
}
