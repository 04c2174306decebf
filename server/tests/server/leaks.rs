//! What must end, or stay apart: streams after signing out, one person's wrong passwords, and the signing key.

use futures::StreamExt;
use jsonwebtoken::{EncodingKey, Header};
use reqwest::Method;
use serde_json::json;

use crate::app::{Builder, on_each_database};
use crate::browser::Browser;
use crate::client::send;
use crate::peer::Peer;

#[tokio::test]
async fn signing_out_ends_that_browsers_event_streams() {
    on_each_database(async |app| {
        let (leaving, staying) = (Browser::signed_in(&app.url, "ada").await, Browser::signed_in(&app.url, "ada").await);
        let stream = async |browser: &Browser| browser.at(Method::GET, "/w/acme/events").send().await.unwrap();
        let (ended, mut live) = (stream(&leaving).await, stream(&staying).await.bytes_stream());
        send(leaving.at(Method::POST, "/fn/sign_out").form(&json!({}))).await.expect(200);
        assert_eq!(ended.text().await.unwrap().trim(), ": connected");
        app.owner.create_tickets(&["Afterwards"]).await;
        while !String::from_utf8_lossy(&live.next().await.unwrap().unwrap()).contains("Afterwards") {}
    })
    .await;
}

#[tokio::test]
async fn wrong_passwords_from_behind_a_proxy_slow_at_most_their_own_address() {
    for (trusted_proxy, guesser_then) in [(None, 200), (Some("127.0.0.1/32"), 429)] {
        let builder = Builder { trusted_proxy, ..Builder::default() };
        builder
            .on_each_database(async |app| {
                let sign_in = async |from: &str, name: &str, password: &str| {
                    let form = json!({ "email": format!("{name}@example.com"), "password": password });
                    send(
                        Browser::new(&app.url)
                            .at(Method::POST, "/fn/sign_in")
                            .header("x-forwarded-for", from)
                            .form(&form),
                    )
                    .await
                    .status
                };
                for guess in 0..20 {
                    assert_eq!(sign_in("203.0.113.1", &format!("nobody{guess}"), "a wrong guess").await, 401);
                }
                assert_eq!(sign_in("203.0.113.2", "ada", baton_workflow::testing::PASSWORD).await, 200);
                assert_eq!(sign_in("203.0.113.1", "ada", baton_workflow::testing::PASSWORD).await, guesser_then);
            })
            .await;
    }
}

#[tokio::test]
async fn a_key_from_the_database_signs_nothing_and_its_jwts_are_renewed() {
    on_each_database(async |app| {
        let scout = app.agent("scout").await;
        let agent =
            app.baton.actor_for_token(scout.token.as_ref().unwrap(), baton_domain::members::Via::Bridge).await.unwrap();
        // As format 1 signed them.
        let key = EncodingKey::from_secret(app.baton.shared_secret("signing").await.unwrap().as_bytes());
        let claims = json!({ "aud": "bridge", "exp": i32::MAX, "sub": agent.id(), "token_id": agent.token });
        let mut peer = Peer::open(&app.url).await;
        peer.send("bridge_auth", json!({ "token": jsonwebtoken::encode(&Header::default(), &claims, &key).unwrap() }))
            .await;
        assert_eq!(peer.expect("bridge_auth_result").await["error"], "token_expired");
        peer.send("bridge_refresh", json!({ "agent_id": agent.id(), "refresh_token": scout.token })).await;
        peer.expect_welcome().await;
    })
    .await;
}

#[tokio::test]
async fn a_page_that_was_made_for_one_person_writes_for_no_other() {
    on_each_database(async |app| {
        let ada = app.owner.get("/me").await.expect(200)["id"].take();
        app.person("Bob", baton_domain::members::Role::Member).await;
        let bob = Browser::signed_in(&app.url, "bob").await;
        let command = json!({ "slug": "acme", "author": ada, "command": { "CreateTicket": { "title": "Ada's" } } });
        let form = json!({ "slug": "acme", "author": ada, "title": "Ada's" });
        for request in
            [bob.at(Method::POST, "/fn/run").json(&command), bob.at(Method::POST, "/fn/create_ticket").form(&form)]
        {
            let reply = send(request).await;
            assert!(reply.status == 403 && reply.text.contains("signed in as Bob"), "{reply:?}");
        }
    })
    .await;
}
