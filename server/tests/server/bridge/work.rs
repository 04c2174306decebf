//! Assignments and channel events.

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::{say, scout_in_general};
use crate::app::{App, on_each_database};
use crate::peer::Peer;

/// Assigns work to `scout`, which acknowledges it. Returns its id.
async fn start_work(app: &App, peer: &mut Peer) -> Value {
    say(app, "/assign @scout Count the stock").await;
    let id = peer.expect_past_events("assignment").await["assignment_id"].take();
    peer.send_with_id("ack", "assignment_ack", json!({ "assignment_id": id })).await;
    peer.expect_past_events("ack").await;
    id
}

#[tokio::test]
async fn an_agent_is_briefed_and_its_result_sent_twice_is_shown_once() {
    on_each_database(async |app| {
        let (_, mut peer, channel) = scout_in_general(&app).await;
        say(&app, "The shelves were restocked.").await;
        say(&app, "/assign @scout Count the stock").await;
        let briefing = peer.expect_past_events("assignment").await;
        let (id, messages) = (&briefing["assignment_id"], briefing["messages"].as_array().unwrap());
        assert_eq!(briefing["channel_id"], channel);
        assert_eq!(messages[0], json!({ "role": "user", "content": "The shelves were restocked.", "name": "Ada" }));
        assert_eq!(messages.last().unwrap()["content"], "Assignment: Count the stock");
        assert_eq!(briefing["tools"].as_array().unwrap().len(), 5);

        peer.send("assignment_ack", json!({ "assignment_id": id })).await;
        peer.send("status_update", json!({ "assignment_id": id, "status": "running", "message": "Aisle 2" })).await;
        peer.send("usage", json!({ "assignment_id": id, "cost_cents": 3, "tokens": null })).await;
        peer.send("message", json!({ "channel_id": channel, "content": "412 items" })).await;
        let result = json!({ "assignment_id": id, "success": true, "result": "412 items" });
        peer.send_with_id("done", "assignment_complete", result).await;
        peer.expect_past_events("ack").await;

        let assignment = app.owner.get(&format!("/assignments/{}", id.as_str().unwrap())).await.expect(200);
        assert_eq!((&assignment["status"], &assignment["cost_cents"]), (&json!("completed"), &json!(3)));
        assert_eq!(assignment["last_update"]["message"], "Aisle 2");
        assert_eq!(app.owner.list("/channels/general/messages", "kind").await, json!(["text", "command", "result"]));
    })
    .await;
}

#[tokio::test]
async fn work_waits_for_an_offline_agent_and_is_not_sent_again_once_acknowledged() {
    on_each_database(async |app| {
        let scout = app.agent("scout").await;
        app.owner.post("/channels", json!({ "name": "general" })).await.expect(201);
        let id = say(&app, "/assign @scout Count the stock").await["assignment_id"].take();
        assert_eq!(Peer::of(&app.url, &scout).await.expect("assignment").await["assignment_id"], id);

        let mut peer = Peer::of(&app.url, &scout).await;
        assert_eq!(peer.expect("assignment").await["assignment_id"], id);
        peer.send("assignment_ack", json!({ "assignment_id": id })).await;
        peer.settle().await;
        Peer::of(&app.url, &scout).await.settle().await;
    })
    .await;
}

#[tokio::test]
async fn frames_resent_after_a_dropped_socket_count_once() {
    on_each_database(async |app| {
        let (scout, mut peer, channel) = scout_in_general(&app).await;
        let id = start_work(&app, &mut peer).await;
        let report = async |peer: &mut Peer| {
            peer.send_with_id("1", "message", json!({ "channel_id": channel, "content": "Nearly there" })).await;
            peer.send_with_id("2", "usage", json!({ "assignment_id": id, "cost_cents": 5 })).await;
            peer.send("assignment_complete", json!({ "assignment_id": id, "success": true, "result": "412" })).await;
        };
        report(&mut peer).await;
        drop(peer);

        let mut peer = Peer::of(&app.url, &scout).await;
        report(&mut peer).await;
        assert_eq!([peer.expect("ack").await, peer.expect("ack").await], [json!({ "id": "1" }), json!({ "id": "2" })]);
        peer.settle().await;
        assert_eq!(app.owner.list("/assignments", "cost_cents").await, json!([5]));
        assert_eq!(app.owner.list("/audit?kind=AssignmentCompleted", "kind").await, json!(["AssignmentCompleted"]));
        assert_eq!(app.owner.list("/channels/general/messages", "kind").await, json!(["command", "text", "result"]));
    })
    .await;
}

#[tokio::test]
async fn only_a_plain_mention_of_an_unpaused_agent_is_flagged() {
    on_each_database(async |app| {
        let (scout, mut peer, channel) = scout_in_general(&app).await;
        say(&app, "Nobody listens yet").await;
        let message = say(&app, "@scout hello").await;
        let event = peer.expect("channel_event").await;
        let expected = json!({
            "channel_id": channel,
            "event_id": message["id"],
            "type": "message",
            "content": "@scout hello",
            "sender_id": message["author"]["id"],
            "message": { "role": "user", "content": "@scout hello", "name": "Ada" },
            "mentions": [{ "agent_id": scout.get("/me").await.expect(200)["id"], "agent_name": "scout" }],
            "is_mentioned": true,
        });
        assert_eq!(event, expected);

        peer.send("message", json!({ "channel_id": channel, "content": "@scout is me" })).await;
        peer.settle().await;
        let unflagged = ["No mention", "/assign @scout Count the stock", "@scout while paused"];
        say(&app, unflagged[0]).await;
        say(&app, unflagged[1]).await;
        app.owner.post("/agents/scout/pause", json!({})).await.expect(200);
        say(&app, unflagged[2]).await;
        let mut heard = Vec::new();
        while heard.len() < unflagged.len() {
            let frame = peer.next().await.unwrap();
            if frame["type"] == "channel_event" {
                heard.push(json!([frame["payload"]["content"], frame["payload"]["is_mentioned"]]));
            }
        }
        assert_eq!(heard, unflagged.map(|content| json!([content, false])));
    })
    .await;
}

#[tokio::test]
async fn an_agent_is_told_of_a_cancellation_and_its_next_update_is_refused() {
    on_each_database(async |app| {
        let (_, mut peer, _) = scout_in_general(&app).await;
        let id = start_work(&app, &mut peer).await;
        let cancel = format!("/assignments/{}/cancel", id.as_str().unwrap());
        app.owner.post(&cancel, json!({ "reason": "Wrong warehouse" })).await.expect(200);
        let told = peer.expect_past_events("assignment_cancelled").await;
        assert!(told["assignment_id"] == id && told["reason"].as_str().unwrap().contains("Wrong warehouse"), "{told}");

        peer.send("status_update", json!({ "assignment_id": id, "status": "running", "message": null })).await;
        let error = peer.expect_past_events("bridge_error").await;
        assert_eq!(error["code"], "assignment_finished");
        assert!(error["message"].as_str().unwrap().contains("Wrong warehouse"), "{error}");
    })
    .await;
}

#[tokio::test]
async fn the_server_fires_timers_by_itself() {
    on_each_database(async |app| {
        let (_, mut peer, _) = scout_in_general(&app).await;
        say(&app, "/assign @scout Count the stock").await;
        peer.expect_past_events("assignment").await;
        app.clock.advance(SignedDuration::from_secs(30));
        peer.expect_past_events("assignment_cancelled").await;
        assert_eq!(app.owner.list("/assignments", "status").await, json!(["timed_out"]));
    })
    .await;
}

#[tokio::test]
async fn an_answer_comes_on_each_connection_until_the_run_takes_it() {
    let next_follow_up = async |peer: &mut Peer| loop {
        let event = peer.expect("channel_event").await;
        if !event["follow_up"].is_null() {
            return event;
        }
    };
    on_each_database(async |app| {
        let (scout, mut peer, _) = scout_in_general(&app).await;
        let id = start_work(&app, &mut peer).await;
        let route = format!("/assignments/{}", id.as_str().unwrap());
        scout.post(&format!("{route}/escalate"), json!({ "reason": "Which aisle?" })).await.expect(200);
        app.owner.post(&format!("{route}/resolve"), json!({ "note": "The third" })).await.expect(200);
        let event = next_follow_up(&mut peer).await;
        assert_eq!(
            (&event["content"], &event["is_mentioned"]),
            (&json!("Answer from Ada:\n\n> Which aisle?\n\nThe third"), &json!(false))
        );
        assert_eq!((&event["follow_up"]["assignment_id"], &event["follow_up"]["text"]), (&id, &json!("The third")));

        let mut peer = Peer::of(&app.url, &scout).await;
        assert_eq!(next_follow_up(&mut peer).await, event);
        peer.send("follow_up_ack", json!({ "assignment_id": id, "follow_up_id": event["follow_up"]["id"] })).await;
        peer.settle().await;
        Peer::of(&app.url, &scout).await.settle().await;
        assert_eq!(app.owner.get(&route).await.expect(200)["follow_ups"][0]["state"], "delivered");
    })
    .await;
}
