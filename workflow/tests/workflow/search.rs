use serde_json::json;

use crate::shorthand::*;

#[tokio::test]
async fn both_databases_find_the_same_tickets() {
    Fixture::each(async |app| {
        let table = [
            ("billing_retryWorker stalls", ""),
            ("Café menu", "Please retry after ACME-1."),
            ("修复用户登录失败", ""),
            ("Cats AND dogs at 100%", "A \"quoted\" wild*card."),
            ("Retry the upload", ""),
            ("Quiet", ""),
        ];
        for (title, description) in table {
            app.ok(&app.owner, CreateTicket { description: Some(description.into()), ..CreateTicket::titled(title) })
                .await;
        }
        for content in ["One more retry?", "Another RETRY.", "Retry, retry.", "And a zebra."] {
            app.ok(&app.owner, comment(&"ACME-6".into(), content)).await;
        }
        app.ok(&app.owner, comment(&"ACME-5".into(), "A retry here as well.")).await;

        let expectations: [(&str, &[i64]); 18] = [
            ("retry", &[5, 1, 6, 2]),
            ("acme-1", &[1, 2]),
            ("CAFE", &[2]),
            ("登录", &[3]),
            ("zebra", &[6]),
            ("zeb", &[6]),
            ("menu ple", &[2]),
            ("ple menu", &[]),
            ("3", &[3]),
            ("#3", &[3]),
            ("caf please", &[2]),
            ("cats AND dogs", &[4]),
            ("cats OR zebra", &[]),
            ("\"quoted", &[4]),
            ("wild*", &[4]),
            ("100%", &[4]),
            ("%", &[]),
            ("'; DROP TABLE tickets; --", &[]),
        ];
        for (q, numbers) in expectations {
            let keys: Vec<_> = numbers.iter().map(|number| format!("ACME-{number}")).collect();
            assert_eq!(listed(app, json!({ "q": q })).await, keys, "{q}");
        }
        app.ok(&app.owner, force(&"ACME-2".into(), Status::Done)).await;
        assert_eq!(listed(app, json!({ "q": "retry", "status": "done" })).await, ["ACME-2"]);
    })
    .await;
}

#[tokio::test]
async fn an_edit_replaces_what_a_ticket_is_found_by() {
    Fixture::each(async |app| {
        let ticket = app.new_ticket("Walrus").await;
        let longest: String = (0..36_000).map(|n| format!("w{n} ")).collect();
        app.ok(&app.owner, edit(&ticket, json!({ "title": "Penguin", "description": longest }))).await;
        assert!(listed(app, json!({ "q": "walrus" })).await.is_empty());
        assert_eq!(listed(app, json!({ "q": "penguin w35999" })).await, ["ACME-1"]);
    })
    .await;
}
