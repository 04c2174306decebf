use serde_json::json;

use crate::shorthand::*;

async fn said(app: &Fixture) -> Vec<(MessageKind, String)> {
    let messages = app.messages(&app.owner, &"general".into(), &Paging::default()).await.unwrap().items;
    messages.into_iter().map(|message| (message.kind, message.content)).collect()
}

/// Has two agents answer each other for as long as they are called on, and returns how often they were.
async fn ping_pong(
    app: &Fixture,
    agents: &[Actor; 2],
    channel: &str,
    pause: jiff::SignedDuration,
    most: usize,
) -> usize {
    for turn in 0..most {
        app.clock.advance(pause);
        let message = say(channel, &format!("@{} over to you", agents[(turn + 1) % 2].name()));
        if app.ok(&agents[turn % 2], message).await.mentions.is_empty() {
            return turn;
        }
    }
    most
}

#[tokio::test]
async fn two_agents_mentioning_each_other_are_stopped_until_a_person_acts() {
    Fixture::each(async |app| {
        let (agents, _) = (team(app, ["a", "b"]).await, tickets::<1>(app).await);
        for channel in ["general", "ACME-1"] {
            assert_eq!(ping_pong(app, &agents, channel, secs(1), 50).await, 10);
            assert_eq!(ping_pong(app, &agents, channel, hours(1), 50).await, 0, "time alone resumes nothing");
            assert_eq!(app.refused(&agents[0], say(channel, "/assign @b More")).await.code, Code::LoopBreaker);
            assert_eq!(decisions(app, &app.owner).await, [InboxKind::LoopBreaker]);
            assert!(inbox(app, &app.owner).await[0].text.contains("a → b → a"));

            app.ok(&app.owner, say(channel, "Carry on")).await;
            assert_eq!(decisions(app, &app.owner).await, []);
            assert_eq!(ping_pong(app, &agents, channel, secs(1), 3).await, 3);
        }
    })
    .await;
}

#[tokio::test]
async fn a_loop_too_slow_for_its_channel_is_stopped_under_its_chain() {
    Fixture::each(async |app| {
        let agents = team(app, ["a", "b"]).await;
        assert_eq!(ping_pong(app, &agents, "general", mins(2), 150).await, 100);
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::LoopBreaker]);
    })
    .await;
}

#[tokio::test]
async fn a_wrong_command_changes_nothing_and_a_right_one_mentions_nobody() {
    Fixture::each(async |app| {
        team(app, ["a", "b"]).await;
        for wrong in ["/assign @a", "/assign @nobody Work", "/assign @owner Work", "/cancel", "/escalate"] {
            app.refused(&app.owner, say("general", wrong)).await;
        }
        assert_eq!(said(app).await, []);
        assert_eq!(app.ok(&app.owner, say("general", "/assign @a Ask @b")).await.mentions, []);
        assert_eq!(app.ok(&app.owner, say("general", "Try /assign @b first")).await.kind, MessageKind::Text);
        assert_eq!(assignments(app, json!({})).await.len(), 1);
    })
    .await;
}

#[tokio::test]
async fn what_an_agent_assigns_on_a_ticket_is_independent_of_it() {
    Fixture::each(async |app| {
        let ([a, _], [ticket]) = (team(app, ["a", "b"]).await, tickets(app).await);
        start_on(app, &ticket, &a).await;
        let side = app.ok(&a, comment(&ticket, "/assign @b Look this up")).await.assignment_id.unwrap();
        app.ok(&app.owner, step(&ticket, Status::Cancelled)).await;
        let side = app.assignment(&a, side).await.unwrap();
        assert_eq!(
            (side.status, side.ticket, side.chain.to_string()),
            (AssignmentStatus::Dispatched, None, "owner → a → b".into())
        );
    })
    .await;
}

#[tokio::test]
async fn a_result_sent_twice_shows_once_in_either_order() {
    Fixture::each(async |app| {
        let [bot] = team(app, ["bot"]).await;
        let (first, second) =
            (app.ok(&bot, ack(give(app, "bot").await)).await.id, app.ok(&bot, ack(give(app, "bot").await)).await.id);
        app.ok(&bot, say("general", "One")).await;
        app.ok(&bot, complete(first, "One")).await;
        app.ok(&bot, complete(second, "Two")).await;
        app.ok(&bot, say("general", "Two")).await;
        assert_eq!(said(app).await, [(MessageKind::Result, "One".into()), (MessageKind::Result, "Two".into())]);
    })
    .await;
}

#[tokio::test]
async fn a_briefing_has_the_latest_twenty_events_then_the_assignment_and_five_tools() {
    Fixture::each(async |app| {
        let [bot] = team(app, ["bot"]).await;
        for n in 0..25 {
            app.ok(if n % 2 == 0 { &app.owner } else { &bot }, say("general", &n.to_string())).await;
        }
        let briefing = serde_json::to_value(app.briefing(&bot, give(app, "bot").await).await.unwrap()).unwrap();
        let messages = briefing["messages"].as_array().unwrap();
        assert_eq!((messages.len(), &briefing["description"]), (21, &json!("Do the work")));
        assert_eq!(messages[0], json!({ "role": "assistant", "content": "5", "name": "bot" }));
        assert_eq!(messages[19], json!({ "role": "user", "content": "24", "name": "owner" }));
        assert_eq!(messages[20], json!({ "role": "user", "content": "Assignment: Do the work", "name": "owner" }));
        let tools: Vec<_> =
            briefing["tools"].as_array().unwrap().iter().map(|tool| &tool["function"]["name"]).collect();
        assert_eq!(
            tools,
            ["post_message", "upload_artifact", "complete_assignment", "escalate_assignment", "assign_task"]
        );
    })
    .await;
}

#[tokio::test]
async fn a_briefing_stays_under_100_kb_and_says_where_it_was_cut() {
    Fixture::each(async |app| {
        let ([bot], [ticket]) = (team(app, ["bot"]).await, tickets(app).await);
        let huge = "\"語\u{1}\n".repeat(40_000);
        app.ok(&app.owner, edit(&ticket, json!({ "description": huge, "title": "\u{1}".repeat(500) }))).await;
        for content in [&huge, &huge, "The newest"] {
            app.ok(&app.owner, comment(&ticket, content)).await;
        }
        let briefing = app.briefing(&bot, start_on(app, &ticket, &bot).await).await.unwrap();
        assert!(serde_json::to_string(&briefing).unwrap().len() < 100_000);
        assert!(briefing.description.contains("[Cut here") && briefing.messages[0].content.contains("cut for length"));
        assert_eq!(briefing.messages[1].content, "The newest");
    })
    .await;
}

#[tokio::test]
async fn an_upload_that_is_never_declared_complete_is_published_or_forgotten() {
    Fixture::each(async |app| {
        let ([bot], system) = (team(app, ["bot"]).await, app.system_actor("acme", Via::Rest).await.unwrap());
        let announce = AnnounceArtifact {
            channel_id: Some("general".into()),
            assignment_id: None,
            filename: "../../report.txt".into(),
            content_type: "text/plain".into(),
            size_bytes: 3,
        };
        let (arrived, lost) = (app.ok(&bot, announce.clone()).await, app.ok(&bot, announce).await);
        assert_eq!(arrived.filename, "report.txt");
        assert_eq!(app.refused(&bot, PublishArtifact { artifact: lost.id }).await.code, Code::Invalid);
        app.ok(&system, MarkArtifactStored { artifact: arrived.id }).await;
        app.pass(UPLOAD_SETTLED).await;
        assert_eq!(app.artifact(&bot, arrived.id).await.unwrap().state, ArtifactState::Published);
        assert_eq!(code(app.artifact(&bot, lost.id).await), Some(Code::NotFound));
    })
    .await;
}
