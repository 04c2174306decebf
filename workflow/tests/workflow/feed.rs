use std::pin::pin;

use futures::{StreamExt, future::try_join_all};

use crate::shorthand::*;

#[tokio::test]
async fn a_follower_gets_every_event_in_order_however_far_it_falls_behind() {
    Fixture::each(async |app| {
        let mut feed = pin!(app.follow(&app.owner, Some(1)).await.unwrap().map(|event| event.seq));
        assert_eq!((feed.next().await, feed.next().await), (Some(2), Some(3)));
        try_join_all((0..600).map(|_| app.execute(&app.owner, CreateTicket::titled("A")))).await.unwrap();
        assert_eq!(feed.take(600).collect::<Vec<_>>().await, (4..604).collect::<Vec<_>>());
    })
    .await;
}

#[tokio::test]
async fn a_follower_sees_another_nodes_writes_and_no_other_workspaces() {
    Fixture::each(async |app| {
        let (mut feed, stranger) = (pin!(app.follow(&app.owner, None).await.unwrap()), app.stranger().await);
        app.ok(&stranger, CreateTicket::titled("Theirs")).await;
        second_node(app).await.execute(&app.owner, CreateTicket::titled("Ours")).await.unwrap();
        assert_eq!(feed.next().await.unwrap().subject, "Ours");
    })
    .await;
}

#[tokio::test]
async fn losing_access_ends_a_feed() {
    Fixture::each(async |app| {
        let (member, agent) = (app.person("member", Role::Member).await, app.agent("bot").await);
        let (members, agents) = (app.follow(&member, None).await.unwrap(), app.follow(&agent, None).await.unwrap());
        app.ok(&app.owner, RemoveMember { member: "member".into() }).await;
        assert_eq!(members.count().await, 0);
        app.ok(&app.owner, RevokeToken { token: agent.token.unwrap() }).await;
        app.new_ticket("Unseen").await;
        assert!(agents.all(async |event| event.subject != "Unseen").await);
    })
    .await;
}
