//! The attributes that each token stands under.

use std::ops::Range;

use super::test_code::element_end;
use super::{Kind, Tokens};

/// Each with the tokens that it holds for.
pub struct Conditions(Vec<(Range<usize>, Vec<String>)>);

impl Conditions {
    pub fn of(tokens: &Tokens) -> Self {
        let (mut all, mut groups) = (Vec::new(), vec![tokens.all()]);
        let is_attribute = |at: usize| tokens.is(at, b'#') && tokens.is(at + 1, b'[');
        let mut run = 0..0;
        for at in tokens.all() {
            groups.pop_if(|group| group.end == at);
            groups.extend((tokens.kind(at) == Some(Kind::Open)).then(|| tokens.inside(at)));
            if tokens.reads(at, "#!") && tokens.is(at + 2, b'[') {
                all.extend(groups.last().map(|group| (group.clone(), conditions_of(tokens, tokens.inside(at + 2)))));
            } else if is_attribute(at) {
                // All the attributes of an element hold for each of them.
                if !run.contains(&at) {
                    run = at..std::iter::successors(Some(at), |&one| is_attribute(one).then(|| tokens.skip(one + 1)))
                        .last()
                        .unwrap_or(at);
                }
                let inside = tokens.inside(at + 1);
                all.push((run.start..element_end(tokens, run.end), conditions_of(tokens, inside.clone())));
                if tokens.text(inside.start) == "cfg_attr" {
                    let condition = parts(tokens, inside.start + 1).into_iter().take(1);
                    all.extend(condition.map(|condition| (inside.clone(), implied_by(tokens, condition))));
                }
            }
        }
        Self(all)
    }

    pub fn at(&self, token: usize) -> Vec<String> {
        self.0.iter().filter(|one| one.0.contains(&token)).flat_map(|one| one.1.iter().cloned()).collect()
    }
}

/// What the tokens between an attribute's brackets say, without white space.
pub fn conditions_of(tokens: &Tokens, inside: Range<usize>) -> Vec<String> {
    let given = parts(tokens, inside.start + 1).into_iter();
    match tokens.text(inside.start) {
        "cfg" => given.flat_map(|condition| implied_by(tokens, condition)).collect(),
        "cfg_attr" => given.skip(1).flat_map(|attribute| conditions_of(tokens, attribute)).collect(),
        _ => vec![text_of(tokens, inside)],
    }
}

fn implied_by(tokens: &Tokens, condition: Range<usize>) -> Vec<String> {
    let inner = if tokens.text(condition.start) == "all" { parts(tokens, condition.start + 1) } else { Vec::new() };
    let inner = inner.into_iter().flat_map(|part| implied_by(tokens, part));
    inner.chain([format!("cfg({})", text_of(tokens, condition))]).collect()
}

/// What stands between the commas of a group.
fn parts(tokens: &Tokens, open: usize) -> Vec<Range<usize>> {
    let inside = if tokens.text(open) == "(" { tokens.inside(open) } else { return Vec::new() };
    let ends = tokens.top_level(inside.clone()).filter(|&at| tokens.is(at, b',')).chain([inside.end]);
    let all = ends.scan(inside.start, |start, end| Some(std::mem::replace(start, end + 1)..end));
    all.filter(|part| !part.is_empty()).collect()
}

fn text_of(tokens: &Tokens, range: Range<usize>) -> String {
    range.flat_map(|at| tokens.text(at).split_whitespace()).collect()
}
