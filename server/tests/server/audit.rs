//! The trail over HTTP: exports, past tickets, differences and redaction.

use baton_domain::audit::{Record, Verifier};
use baton_domain::members::Role;
use reqwest::Method;
use serde_json::json;

use crate::app::on_each_database;
use crate::browser::Browser;
use crate::client::send;

const SECRET: &str = "sk-live-4f9a7c2e1b8d";

#[tokio::test]
async fn a_whole_export_verifies_after_a_redaction_and_holds_no_secret() {
    on_each_database(async |app| {
        let (browser, agent) = (Browser::signed_in(&app.url, "ada").await, app.agent("bot").await);
        // Enough events for several batches.
        let create = async |number| app.owner.post("/tickets", json!({ "title": format!("T{number}") })).await;
        futures::future::join_all((0..120).map(create)).await;
        agent.post("/tickets", json!({ "title": SECRET })).await.expect(201);
        let form = [("slug", "acme"), ("ticket", "ACME-1"), ("content", SECRET)];
        send(browser.at(Method::POST, "/fn/comment").form(&form)).await.expect(200);

        let text = json!({ "text": SECRET });
        for other in [&agent, &app.person("Abe", Role::Admin).await] {
            other.post("/audit/redactions", text.clone()).await.expect_problem(403, "forbidden", "Only");
        }
        let short = app.owner.post("/audit/redactions", json!({ "text": "e" })).await;
        short.expect_problem(422, "limit_exceeded", "8 to 20000 characters");
        let found = app.owner.post("/audit/redactions/preview", text.clone()).await.expect(200);
        assert_eq!((&found["records"], &found["places"][0]["sightings"][0]["ticket"]), (&json!(4), &json!("ACME-121")));
        let marker = app.owner.post("/audit/redactions", text).await.expect(200)["marker"].clone();
        assert_eq!(app.owner.get("/tickets/ACME-121").await.expect(200)["title"], marker);

        let export = app.owner.get("/audit/export").await;
        assert_eq!(export.text, browser.open("/w/acme/audit/export?format=jsonl").await.text);
        assert!(export.header("content-disposition").ends_with(".jsonl\"") && !export.text.contains(SECRET));
        let head = app.owner.get("/audit/head").await.expect(200);
        let mut verifier = Verifier::new(head["hash"].as_str());
        assert!(export.text.lines().all(|line| verifier.push(&serde_json::from_str::<Record>(line).unwrap())));
        assert_eq!(verifier.finish().problem, None);
    })
    .await;
}

#[tokio::test]
async fn a_csv_export_is_filtered_and_its_cells_stay_text() {
    on_each_database(async |app| {
        app.owner.create_tickets(&["=1+1", "+1", "-1", "@SUM(A1)", "a, \"b\";=c"]).await;
        let export = app.owner.get("/audit/export?format=csv&kind=TicketCreated&order=newest").await;
        assert_eq!(export.header("content-type"), "text/csv; charset=utf-8");
        let mut file = csv::Reader::from_reader(export.text.as_bytes());
        let subject = file.headers().unwrap().iter().position(|name| name == "subject").unwrap();
        let subjects: Vec<_> = file.records().map(|row| row.unwrap()[subject].to_owned()).collect();
        assert_eq!(subjects, ["a, \"b\";=c", "'@SUM(A1)", "'-1", "'+1", "'=1+1"]);

        assert_eq!(app.owner.get("/audit/export?format=csv&kind=TicketDeleted").await.text.lines().count(), 1);
        app.owner.get("/audit/export?format=xlsx").await.expect_problem(422, "invalid", "`jsonl` or `csv`");
        app.owner.get("/audit/export?ticket=ACME-9").await.expect_problem(404, "not_found", "ACME-9");
    })
    .await;
}

#[tokio::test]
async fn pages_carry_no_old_description_until_one_is_asked_for() {
    on_each_database(async |app| {
        let browser = Browser::signed_in(&app.url, "ada").await;
        app.owner
            .post("/tickets", json!({ "title": "Long", "description": "Outdated line\n".repeat(3_000) }))
            .await
            .expect(201);
        for description in ["Outdated too\n".repeat(3_000), "Present".to_owned()] {
            app.owner.patch("/tickets/ACME-1", json!({ "description": description })).await.expect(200);
        }
        for page in ["tickets/ACME-1", "audit"] {
            let page = browser.open(&format!("/w/acme/{page}")).await;
            assert!(page.text.contains("Show changes") && !page.text.contains("Outdated"));
        }

        let diff = send(browser.at(Method::POST, "/fn/diff").json(&json!({ "slug": "acme", "seq": 6 }))).await;
        assert!(diff.text.contains("1 line added, 3000 removed"), "{:.500}", diff.text);
        assert!(browser.open("/w/acme/tickets/ACME-1/at/5").await.text.contains("Outdated too"));
        let past = app.owner.get("/tickets/ACME-1/at/4").await.expect(200);
        assert_eq!(
            (&past["ticket"]["description"], &past["next"]),
            (&json!("Outdated line\n".repeat(3_000)), &json!(5))
        );
        for seq in ["3", "7", "soon"] {
            assert_eq!(browser.open(&format!("/w/acme/tickets/ACME-1/at/{seq}")).await.status, 404, "{seq}");
        }
    })
    .await;
}
