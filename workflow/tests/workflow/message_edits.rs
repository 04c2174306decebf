use serde_json::json;

use crate::shorthand::*;

fn reword(message: &Message, content: &str) -> EditMessage {
    EditMessage { message: message.id, content: content.into(), expected_version: None }
}

#[tokio::test]
async fn an_edit_is_recorded_marked_and_searched_in_place_of_the_old_text() {
    Fixture::each(async |app| {
        let [ticket] = tickets(app).await;
        app.ok(&app.owner, comment(&ticket, "A zebra")).await;
        let posted = app.ok(&app.owner, comment(&ticket, "A walrus")).await;
        assert_eq!(app.ok(&app.owner, reword(&posted, "A walrus")).await, posted, "the same text is no edit");

        let edited = app.ok(&app.owner, reword(&posted, "A penguin")).await;
        assert_eq!((edited.version, edited.edited_at), (2, Some(app.now())));
        let [event] = events(app, json!({ "kind": "MessageEdited" })).await.try_into().unwrap();
        assert_eq!(event.change(Field::Content), Some(&Change::new(Field::Content, "A walrus", "A penguin")));
        assert_eq!(event.after(Field::Message), Some(posted.id));
        assert_eq!(event.plain_text(), "owner edited a comment on ACME-1");

        let timeline = app.timeline(&app.owner, &ticket, &Paging::default()).await.unwrap().items;
        assert_eq!(timeline.last(), Some(&TimelineEntry::Message(edited)));
        for (q, found) in [("walrus", 0), ("penguin", 1), ("zebra", 1)] {
            assert_eq!(listed(app, json!({ "q": q })).await.len(), found, "{q}");
        }
    })
    .await;
}

#[tokio::test]
async fn only_its_author_edits_a_text_and_only_from_its_latest_version() {
    Fixture::each(async |app| {
        let ([ticket], member) = (tickets(app).await, app.person("member", Role::Member).await);
        let posted = app.ok(&member, comment(&ticket, "First")).await;
        assert_eq!(app.refused(&app.owner, reword(&posted, "Mine")).await.code, Code::Forbidden);
        assert_eq!(app.refused(&app.stranger().await, reword(&posted, "Mine")).await.code, Code::NotFound);
        assert_eq!(app.refused(&member, reword(&posted, " ")).await.code, Code::Invalid);
        assert_eq!(app.refused(&member, reword(&posted, &"a".repeat(300_000))).await.code, Code::LimitExceeded);

        let from_first = |content| EditMessage { expected_version: Some(1), ..reword(&posted, content) };
        app.ok(&member, from_first("Second")).await;
        assert_eq!(app.refused(&member, from_first("Stale")).await.code, Code::VersionConflict);
        app.ok(&app.owner, delete(&ticket)).await;
        assert_eq!(app.refused(&member, reword(&posted, "In the trash")).await.code, Code::NotFound);
    })
    .await;
}

#[tokio::test]
async fn an_edit_runs_no_command_and_a_command_cannot_be_edited() {
    Fixture::each(async |app| {
        team(app, ["bot"]).await;
        let posted = app.ok(&app.owner, say("general", "Hello")).await;
        assert_eq!(app.ok(&app.owner, reword(&posted, "/assign @bot Work")).await.kind, MessageKind::Text);
        assert!(assignments(app, json!({})).await.is_empty());

        let command = app.ok(&app.owner, say("general", "/assign @bot Work")).await;
        assert!(app.refused(&app.owner, reword(&command, "Never mind")).await.detail.contains("cannot be edited"));
    })
    .await;
}

#[tokio::test]
async fn edits_tell_each_person_once_and_no_agent() {
    Fixture::each(async |app| {
        let [bot] = team(app, ["bot"]).await;
        let (first, second) = (app.person("first", Role::Member).await, app.person("second", Role::Member).await);
        let posted = app.ok(&app.owner, say("general", "@first")).await;
        for content in ["@first and @second and @bot", "Nobody", "@first and @second again"] {
            assert!(app.ok(&app.owner, reword(&posted, content)).await.mentions.is_empty());
        }
        for (reader, expected) in [(&first, &["@first"][..]), (&second, &["@first and @second and @bot"]), (&bot, &[])]
        {
            assert_eq!(inbox(app, reader).await.iter().map(|item| &item.text).collect::<Vec<_>>(), expected);
        }
    })
    .await;
}
