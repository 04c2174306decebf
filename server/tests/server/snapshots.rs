//! What programs build on. A change shows in review, and `UPDATE_EXPECT=1` accepts it.

use expect_test::expect_file;
use reqwest::Method;
use serde_json::json;

use crate::app::on_each_database;
use crate::client::send;
use crate::mcp::rpc;

fn sorted(mut json: serde_json::Value) -> String {
    json.sort_all_objects();
    format!("{json:#}\n")
}

#[tokio::test]
async fn the_openapi_document_and_the_list_of_tools_are_as_recorded() {
    on_each_database(async |app| {
        let document = send(app.anonymous().at(Method::GET, "/api/v1/openapi.json")).await.expect(200);
        expect_file!["../snapshots/openapi.json"].assert_eq(&sorted(document));
        let listing = send(rpc(&app.owner, "tools/list", json!({}))).await.expect(200);
        expect_file!["../snapshots/tools.json"].assert_eq(&sorted(listing["result"]["tools"].clone()));
    })
    .await;
}
