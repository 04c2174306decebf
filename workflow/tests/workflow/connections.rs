use baton_workflow::{AgentLink, Parting, Push};

use crate::shorthand::*;

async fn next_assignment(link: &mut AgentLink) -> AssignmentId {
    loop {
        if let Push::Assignment(briefing) = link.next().await.unwrap() {
            return briefing.assignment_id;
        }
    }
}

#[tokio::test]
async fn an_agent_that_connects_in_time_gets_what_it_has_not_acknowledged() {
    Fixture::each(async |app| {
        let [bot] = team(app, ["bot"]).await;
        let (acknowledged, waiting) = (give(app, "bot").await, give(app, "bot").await);
        app.ok(&bot, ack(acknowledged)).await;
        let mut link = app.connect(&bot, Offer::default()).await.unwrap();
        let live = give(app, "bot").await;
        assert_eq!([next_assignment(&mut link).await, next_assignment(&mut link).await], [waiting, live]);

        let online = async || app.agents(&app.owner).await.unwrap()[0].online;
        assert!(online().await);
        app.clock.advance(SILENCE);
        assert!(!online().await);
        assert!(link.heartbeat().await.unwrap() && online().await);
        link.close().await.unwrap();
        assert!(!online().await);
    })
    .await;
}

#[tokio::test]
async fn an_agent_hears_a_channel_once_it_is_mentioned_there_but_never_itself() {
    Fixture::each(async |app| {
        let [bot] = team(app, ["bot"]).await;
        app.ok(&app.owner, say("general", "Before")).await;
        let mut link = app.connect(&bot, Offer::default()).await.unwrap();
        for (by, content) in [(&app.owner, "Hello @bot"), (&bot, "My own"), (&app.owner, "After")] {
            app.ok(by, say("general", content)).await;
        }
        for expected in [("Hello @bot", true), ("After", false)] {
            let Ok(Push::Channel(event)) = link.next().await else { panic!("expected a channel's event") };
            assert_eq!((event.content.as_str(), event.is_mentioned), expected);
        }
        app.ok(&app.owner, RevokeToken { token: bot.token.unwrap() }).await;
        assert_eq!(link.next().await, Err(Parting::Revoked));
    })
    .await;
}
