use owner_ruling::owner_ruling;

#[owner_ruling(lint = "a", owner = "@team", date = "2026-09-01", reason = "b", record = "c.md", expires = "2026-09-02")]
mod panel {
    pub struct Panel;

    #[owner_ruling::owner_ruling(lint = "a", owner = "@team", date = "2026-09-01", reason = "b")]
    impl Panel {
        #[owner_ruling::owner_ruling(reason = "b", date = "2026-09-01", owner = "@team", lint = "a")]
        pub const fn placeholder(&self) -> &'static str {
            "Ask"
        }
    }
}

#[test]
fn a_ruled_item_is_unchanged() {
    assert_eq!(panel::Panel.placeholder(), "Ask");
}

#[test]
fn a_malformed_ruling_does_not_compile() {
    trybuild::TestCases::new().compile_fail("tests/compile/*.rs");
}
