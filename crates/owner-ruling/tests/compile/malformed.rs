use owner_ruling::owner_ruling;

#[owner_ruling(lint = "a", date = "2026-09-01", reason = "b")]
fn no_owner() {}

#[owner_ruling(lint = "a", owner = "@team", date = "2026-09-01", reason = "")]
fn empty_reason() {}

#[owner_ruling(lint = "a", owner = "@team", date = "2026-02-30", reason = "b")]
fn impossible_date() {}

#[owner_ruling(lint = "a", onwer = "@team", date = "2026-09-01", reason = "b")]
fn unknown_key() {}

#[owner_ruling(lint = "a", owner = "@team", date = "2026-09-01", reason = "b")]
struct Misplaced;

fn main() {
    let _ = (no_owner(), empty_reason(), impossible_date(), unknown_key(), Misplaced);
}
