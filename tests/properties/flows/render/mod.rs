//! Writes a program out. Where a language has several ways to say a thing, a seed picks one.

pub mod rust;
pub mod typescript;

use fastrand::Rng;

/// One of the forms, with `$0` and so on replaced.
fn one_of(rng: &mut Rng, forms: &[&str], parts: &[String]) -> String {
    let mut pieces = rng.choice(forms).unwrap().split('$');
    let start = pieces.next().unwrap().to_owned();
    pieces.fold(start, |text, piece| match piece[..1].parse::<usize>() {
        Ok(index) => text + &parts[index] + &piece[1..],
        Err(_) => text + "$" + piece,
    })
}
