//! The tools of an assignment.

use jiff::SignedDuration;
use serde_json::json;

use super::{at_work, call, each, refused};
use crate::app::on_each_database;
use crate::client::{http, send};

#[tokio::test]
async fn a_progress_report_bills_once_and_brings_only_new_comments() {
    on_each_database(async |app| {
        let (planner, id) = at_work(&app).await;
        app.owner.post("/tickets/ACME-1/comments", json!({ "content": "Use tabs." })).await.expect(201);
        call(&planner, "post_message", json!({ "text": "Starting." })).await;
        app.clock.advance(SignedDuration::from_secs(1));

        let report = json!({ "message": "Half done.", "cost_cents": 7, "idempotency_key": "a" });
        let first = call(&planner, "report_progress", report.clone()).await;
        assert_eq!((&first["status"], each(&first["new_comments"], "text")), (&json!("running"), json!(["Use tabs."])));
        call(&planner, "report_progress", report).await;
        refused(&planner, "report_progress", json!({ "message": "Refund", "cost_cents": -7 }), "invalid", "negative")
            .await;
        refused(&planner, "report_progress", json!({ "message": "\0", "cost_cents": 7 }), "invalid", "NUL").await;
        let next = call(&planner, "report_progress", json!({})).await;
        assert_eq!((&next["cost_cents"], &next["new_comments"]), (&json!(7), &json!([])));

        let flagged = call(&planner, "escalate_assignment", json!({ "reason": "Which encoding?" })).await;
        assert_eq!(flagged["escalation"], "Which encoding?");
        call(&planner, "complete_assignment", json!({ "status": "completed", "summary": "Done." })).await;
        let late = call(&planner, "report_progress", json!({ "assignment_id": id, "cost_cents": 3 })).await;
        assert_eq!((&late["status"], &late["cost_cents"]), (&json!("completed"), &json!(10)));
    })
    .await;
}

#[tokio::test]
async fn an_agent_learns_that_its_work_was_cancelled_and_its_usage_still_counts() {
    on_each_database(async |app| {
        let (planner, id) = at_work(&app).await;
        app.owner.post(&format!("/assignments/{id}/cancel"), json!({ "reason": "Not needed." })).await.expect(200);
        refused(&planner, "report_progress", json!({ "message": "Going" }), "invalid", "Not needed.").await;
        let report = json!({ "assignment_id": id, "message": "Going", "cost_cents": 5 });
        refused(&planner, "report_progress", report, "assignment_finished", "Your usage was recorded").await;
        assert_eq!(app.owner.get(&format!("/assignments/{id}")).await.expect(200)["cost_cents"], 5);
    })
    .await;
}

#[tokio::test]
async fn an_agent_with_two_assignments_must_say_which() {
    on_each_database(async |app| {
        let (planner, id) = at_work(&app).await;
        app.owner.create_tickets(&["Another"]).await;
        call(&planner, "claim_ticket", json!({ "ticket": "ACME-2" })).await;
        refused(&planner, "post_message", json!({ "text": "Where?" }), "invalid", &id).await;
        call(&planner, "post_message", json!({ "text": "First", "assignment_id": id })).await;
        call(&planner, "post_message", json!({ "text": "Second", "channel_id": "ACME-2" })).await;
        for (channel, text) in [("ACME-1", "First"), ("ACME-2", "Second")] {
            let page = call(&planner, "list_messages", json!({ "channel_id": channel })).await;
            assert_eq!(each(&page["items"], "text"), json!([text]));
        }
    })
    .await;
}

#[tokio::test]
async fn a_file_appears_as_soon_as_it_is_put() {
    on_each_database(async |app| {
        let (planner, _) = at_work(&app).await;
        let file =
            json!({ "filename": "a.csv", "content_type": "text/csv", "file_size": 3, "description": "A sample" });
        let upload = call(&planner, "upload_artifact", file).await;
        send(http().put(upload["upload_url"].as_str().unwrap()).body("1,2")).await.expect(200);

        let content = app.owner.get(&format!("/artifacts/{}/content", upload["artifact_id"].as_str().unwrap())).await;
        assert_eq!((content.status, content.text.as_str()), (200, "1,2"));
        assert_eq!(app.owner.list("/tickets/ACME-1/comments", "content").await, json!(["a.csv: A sample"]));
    })
    .await;
}

#[tokio::test]
async fn a_progress_report_brings_an_answer_once_and_a_later_one_is_the_next_run() {
    on_each_database(async |app| {
        let (planner, id) = at_work(&app).await;
        call(&planner, "escalate_assignment", json!({ "reason": "Which encoding?" })).await;
        app.owner.post(&format!("/assignments/{id}/resolve"), json!({ "note": "UTF-8" })).await.expect(200);
        let answer = json!([{ "kind": "answer", "from": "Ada", "question": "Which encoding?", "text": "UTF-8" }]);
        for (key, expected) in [("lost", &answer), ("lost", &answer), ("next", &json!([]))] {
            assert_eq!(
                &call(&planner, "report_progress", json!({ "idempotency_key": key })).await["follow_ups"],
                expected
            );
        }

        let more = json!({ "agent": "planner", "ticket": "ACME-1", "description": "With a header row" });
        app.owner.post("/assignments", more).await.expect(201);
        let ended = call(&planner, "complete_assignment", json!({ "status": "completed", "summary": "Done." })).await;
        assert!(ended["note"].as_str().unwrap().contains("new assignment"));
        let next = call(&planner, "acknowledge_assignment", json!({})).await;
        assert!(next["description"].as_str().unwrap().contains("With a header row"), "{next}");
        call(&planner, "complete_assignment", json!({ "status": "completed", "summary": "Done again." })).await;
        refused(&planner, "review_ticket", json!({ "ticket": "ACME-1", "accept": true }), "forbidden", "your own work")
            .await;
        assert_eq!(
            app.owner.post("/tickets/ACME-1/review", json!({ "accept": true })).await.expect(200)["status"],
            "done"
        );
    })
    .await;
}
