//! Reading Baton's own export.
#![cfg(test)]

use baton_domain::import::ImportOptions;
use serde_json::json;

#[test]
fn an_export_that_was_reformatted_is_refused_and_not_taken_for_another_format() {
    let id = "01900000-0000-7000-8000-000000000000";
    let header = json!({"type": "baton_export", "version": 1, "workspace_id": id, "workspace": "acme"});
    let (end, options) = (json!({"type": "end"}), ImportOptions::default());
    let read = |text: String| baton_connectors::read(text.as_bytes(), &options);

    assert_eq!(read(format!("{header}\n{end}")).unwrap().format, "Baton's JSON Lines");
    let array = json!([header, end]);
    for text in [format!("{array}"), format!("{array:#}"), format!("{header:#}\n{end:#}")] {
        assert!(read(text).unwrap_err().to_string().contains("reformatted"));
    }
}
