//! The "must never" column of `docs/architecture.md`, as far as a search of the source can hold it.

use std::fs;
use std::path::{Path, PathBuf};

const SQL: &[&str] = &["sqlx", "rusqlite", "sql!(", "\"SELECT ", "\"INSERT ", "\"UPDATE "];
const COMPARING_ROLES: &[&str] = &[">= Role::", "> Role::", "< Role::", "<= Role::", "== Role::", "!= Role::"];

/// A folder, words that its code must not hold, and the files that are excused.
const RULES: &[(&str, &[&str], &[&str])] = &[
    ("domain/src", &["std::fs", "std::net", "std::env", "std::process", "tokio", "reqwest", "async fn"], &[]),
    ("domain/src", &["::now()", "SystemTime", "rand::", "new_v4", "now_v7"], &[]),
    ("domain/src", SQL, &[]),
    ("workflow/src", &["axum", "leptos", "reqwest", "StatusCode", "TcpStream"], &[]),
    ("workflow/src", COMPARING_ROLES, &[]),
    ("connectors/src", SQL, &[]),
    ("connectors/src", &["baton_workflow"], &[]),
    ("app/src", SQL, &[]),
    ("app/src", COMPARING_ROLES, &[]),
    ("app/src", &["extern \"C\""], &[]),
    ("server/src", SQL, &[]),
    ("server/src", COMPARING_ROLES, &[]),
];

/// Each file below the folder, by its path from the root, without its tests and its comments.
fn code_in(folder: &str) -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let (mut code, mut unread) = (Vec::new(), vec![PathBuf::from(folder)]);
    while let Some(path) = unread.pop() {
        if root.join(&path).is_dir() {
            unread.extend(fs::read_dir(root.join(&path)).unwrap().map(|entry| path.join(entry.unwrap().file_name())));
        } else {
            let text = fs::read_to_string(root.join(&path)).unwrap();
            let lines = text.lines().take_while(|line| !line.starts_with("#[cfg(test)]"));
            code.push((path, lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")));
        }
    }
    code
}

#[test]
fn no_crate_does_what_it_must_never() {
    let mut found = Vec::new();
    for (folder, words, excused) in RULES {
        for (path, code) in code_in(folder).iter().filter(|(path, _)| !excused.iter().any(|it| path.ends_with(it))) {
            found.extend(
                words.iter().filter(|word| code.contains(*word)).map(|word| format!("{}: {word}", path.display())),
            );
        }
    }
    assert_eq!(found, [""; 0]);
}

#[test]
fn the_frontend_is_only_an_entry_point() {
    let code = code_in("frontend/src");
    assert_eq!(code.iter().map(|(_, code)| code.matches("fn ").count()).sum::<usize>(), 1);
}

/// The pools give connections that have no scope. Whoever adds a file here must say why it needs none.
#[test]
fn only_these_files_reach_the_database_without_a_reader() {
    let mut files: Vec<_> = code_in("workflow/src").into_iter().filter(|(_, code)| code.contains("pools()")).collect();
    files.sort();
    let names: String = files.iter().map(|(path, _)| format!("{}\n", path.display()).replace('\\', "/")).collect();
    expect_test::expect_file!["../snapshots/unscoped.txt"].assert_eq(&names);
}
