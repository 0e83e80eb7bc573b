//! What is around the verdicts in TypeScript: bad input, the index, baselines, audits and a project's own lints.

use crate::support::{Folder, flow_lint};

const ASK: &str = "import { generateText } from 'ai';\nexport const ask = async () => (await generateText({})).text;\n";
const INERT: &str = "export const ask = async () => 'Ask anything';\n";
const BOX: &str = "import { ask } from '@/ask';\nexport const Box = async () => <input placeholder={await ask()} />;\n";
const PATHS: &str = r#"{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }"#;
const REJECTED: &str = "error no-agent-placeholder src/box.tsx:2";

fn project(ask: &str) -> [(&'static str, &str); 3] {
    [("src/ask.ts", ask), ("src/box.tsx", BOX), ("tsconfig.json", PATHS)]
}

/// The findings of a project that has one rejected slot beside this file, without that slot's.
fn beside_a_slot(path: &str, content: impl AsRef<[u8]>) -> Vec<String> {
    let mut findings = Folder::with(&project(ASK)).write(path, content).findings("");
    let slot = findings.iter().position(|one| one == REJECTED).expect("the rest is judged");
    findings.remove(slot);
    findings
}

#[test]
fn unread_text_is_an_error_only_with_a_trigger_word() {
    for (path, harmless, grave) in [
        ("a.ts", "function a( {", "function inputPlaceholder( {"),
        ("a.vue", "<script>let = (;</script>", "<script>let placeholder = (;</script>"),
        ("a.svelte", "<p title={(}>", "<input placeholder={(}>"),
        ("a.prisma", "model A { returnCount Int", "model A { turnCount Int"),
    ] {
        assert_eq!(beside_a_slot(path, harmless), [format!("warning unread {path}:1")], "{harmless}");
        assert_eq!(beside_a_slot(path, grave), [format!("error unread {path}:1")], "{grave}");
    }
    assert_eq!(beside_a_slot("a.test.ts", "function placeholder( {"), [""; 0]);
}

#[test]
fn a_minified_bundle_is_a_warning_and_a_named_one_is_not_read() {
    let bundle = "function a(b){return c(b);}".repeat(4000);
    assert_eq!(beside_a_slot("public/vendor.js", &bundle), ["warning unread public/vendor.js:1"]);
    assert_eq!(beside_a_slot("public/vendor.min.js", &bundle), [""; 0]);
}

#[test]
fn code_past_a_limit_is_unread_and_code_within_it_is_judged() {
    let shapes: [fn(usize) -> String; 6] = [
        |n| format!("{}a{}", "(\n".repeat(n), ")".repeat(n)),
        |n| format!("{}a{}", "[\n".repeat(n), "]".repeat(n)),
        |n| format!("{}a", "!\n".repeat(n)),
        |n| format!("a{}", ".a()\n".repeat(n)),
        |n| format!("{}a", "() =>\n".repeat(n)),
        |n| format!("{}{}", "<a>\n".repeat(n), "</a>".repeat(n)),
    ];
    for shape in shapes {
        let site = |size| {
            format!("import {{ ask }} from './src/ask'; function inputPlaceholder() {{ ask(); {} }}", shape(size))
        };
        assert_eq!(beside_a_slot("a.tsx", site(200)), ["error no-agent-placeholder a.tsx:1"], "{}", shape(2));
        let found = beside_a_slot("a.tsx", site(20_000));
        assert!(found.iter().any(|one| one.starts_with("error")), "{}: {found:?}", shape(2));
    }
}

#[test]
fn a_cycle_of_imports_or_configurations_ends() {
    let folder = Folder::with(&project("export * from './again';"));
    folder.write("src/again.ts", "export * from './ask'; export { ask } from './ask';");
    assert_eq!(folder.findings(""), [""; 0]);
    folder.write("src/again.ts", format!("export * from './ask';\n{ASK}"));
    assert_eq!(folder.findings(""), [REJECTED]);
    folder.write("tsconfig.json", PATHS.replacen('{', r#"{ "extends": "./tsconfig.json","#, 1));
    assert_eq!(folder.findings(""), [REJECTED]);
    let other = |name: &str| format!(r#"{{ "extends": "./{name}", "references": [{{ "path": "./{name}" }}],"#);
    folder.write("tsconfig.json", PATHS.replacen('{', &other("tsconfig.a.json"), 1));
    folder.write("tsconfig.a.json", PATHS.replacen('{', &other("tsconfig.json"), 1));
    assert_eq!(folder.findings(""), [REJECTED]);
}

#[test]
fn a_configuration_may_have_comments_and_extend_what_is_not_there() {
    for start in
        ["// A note.\n{ /* Another. */", r#"{ "extends": "@company/tsconfig/base.json","#, r#"{ "extends": "./gone","#]
    {
        let findings = beside_a_slot("tsconfig.json", PATHS.replacen('{', start, 1).replace("] }", "], }"));
        assert!(findings.iter().all(|one| one.starts_with("warning")), "{findings:?}");
    }
    let findings = Folder::with(&project(ASK)).write("tsconfig.json", "{ \"compilerOptions\": ").findings("");
    assert!(findings.iter().any(|one| one.contains("unread tsconfig.json")), "{findings:?}");
}

#[test]
fn a_run_that_read_nothing_says_so() {
    Folder::with(&[("main.py", ""), ("a.test.ts", "")]).run("check").says(0, &["1 warning", "nothing was judged"]);
    Folder::with(&[("a.ts", "")]).run("check").says(0, &["0 warnings", "1 TypeScript file"]);
}

#[test]
fn the_index_is_judged_with_its_own_configuration() {
    let folder = Folder::committed(&project(INERT));
    folder.write("src/ask.ts", ASK);
    assert_eq!(folder.findings("--staged"), [""; 0]);
    folder.git("add src/ask.ts").write("src/ask.ts", INERT).write("tsconfig.json", "{}");
    assert_eq!(folder.findings("--staged"), [REJECTED]);
    assert_eq!(folder.findings(""), [""; 0]);
}

#[test]
fn a_baseline_covers_a_moved_slot_and_not_a_new_one() {
    let folder = Folder::with(&project(ASK));
    folder.run("baseline").says(0, &[]);
    assert_eq!(folder.write("src/box.tsx", format!("\n\n{BOX}")).findings(""), [""; 0]);
    assert_eq!(folder.write("src/other.tsx", BOX).findings(""), ["error no-agent-placeholder src/other.tsx:2"]);
}

#[test]
fn an_audit_lists_sites_model_calls_and_models() {
    let folder = Folder::with(&project(ASK));
    folder.write("prisma/schema.prisma", "model Thread {\n  id Int @id\n}\n");
    let said = ["schema.prisma: models, 1 table", "`Box.placeholder`, rejected", "src/ask.ts:2:"];
    folder.run("audit").says(0, &said);
}

#[test]
fn a_site_with_too_many_leads_is_said_to_be_searched_in_part() {
    let walk = |fields: &str| {
        let steps: String =
            fields.chars().map(|field| format!("if (node.{field}) return walk(node.{field});")).collect();
        format!(
            "const walk = (node) => {{ {steps} return node; }};\nexport const Tree = (props) => <input placeholder={{walk(props.root)}} />;"
        )
    };
    let folder = Folder::with(&project(ASK));
    folder.write("src/tree.tsx", walk("abcdefghijkl"));
    folder.run("check").says(1, &["Searched 1 site only in part"]);
    folder.run("audit").says(0, &["`Tree.placeholder`, clean under no-agent-placeholder, searched only in part"]);
    folder.write("src/tree.tsx", walk("a"));
    folder.run("check --format json").says(1, &["\"sites_in_part\": 0"]);
}

#[test]
fn a_lint_judges_the_languages_that_it_lists() {
    let folder = Folder::with(&[("a.ts", "import { secret } from 'vault';\nconsole.log(secret());\n")]);
    let lint = flow_lint("vault::secret", "console::log");
    lint.iter().for_each(|(path, text)| _ = folder.write(path, text));
    assert!(folder.findings("").iter().all(|one| one.starts_with("warning")));
    folder.write(&lint[0].0, format!("languages = [\"typescript\"]\n{}", lint[0].1));
    assert_eq!(folder.findings(""), ["error no-leak a.ts:2"]);
}
