//! Which mails are written, and when. Sending them is tested against a mail server, with the pages.

use serde_json::json;

use crate::shorthand::*;

/// Does what a node does, with a mail server that takes everything.
async fn sent(app: &Fixture) -> Vec<(String, Mail)> {
    let mut mails = Vec::new();
    app.gather_mail().await.unwrap();
    while let Some(claimed) = app.claim_mail().await.unwrap() {
        mails.extend(app.compose(&claimed).await.unwrap());
        app.settle_mail(claimed, Ok(())).await.unwrap();
    }
    mails
}

async fn subjects(app: &Fixture) -> Vec<String> {
    sent(app).await.into_iter().map(|(to, mail)| format!("{to}: {}", mail.subject)).collect()
}

/// The secret in the one mail that goes out.
async fn mailed_secret(app: &Fixture, to: &str) -> String {
    let Ok([(address, mail)]) = <[_; 1]>::try_from(sent(app).await) else { panic!("expected one mail") };
    assert_eq!(address, to);
    mail.button.unwrap().path.split_once("token=").unwrap().1.into()
}

async fn account_of(app: &Fixture, name: &str) -> UserId {
    app.verify_password(&format!("{name}@example.com"), PASSWORD).await.unwrap().id
}

/// Brings the owner a decision.
async fn bring_to_review(app: &Fixture, ticket: &TicketRef) {
    let bot = app.agent("bot").await;
    app.ok(&bot, complete(start_on(app, ticket, &bot).await, "Done")).await;
}

#[tokio::test]
async fn nothing_is_kept_for_later_while_mail_is_off() {
    Fixture::each(async |app| {
        bring_to_review(app, &app.new_ticket("Paint").await).await;
        assert!(app.refused(&app.owner, SendTestMail {}).await.detail.contains("--smtp-url"));
        app.turn_mail_on();
        assert_eq!(subjects(app).await, [""; 0]);
    })
    .await;
}

#[tokio::test]
async fn a_decision_goes_at_once_and_again_when_it_is_repeated() {
    Fixture::each(async |app| {
        app.turn_mail_on();
        bring_to_review(app, &app.new_ticket("Paint").await).await;
        assert_eq!(subjects(app).await, ["owner@example.com: [acme] ACME-1 Paint"]);
        app.pass(hours(23)).await;
        assert_eq!(subjects(app).await, [""; 0]);
        app.pass(hours(1)).await;
        assert_eq!(sent(app).await[0].1.opening, "This has waited a day for your decision.");
    })
    .await;
}

#[tokio::test]
async fn unread_notices_go_together_as_their_reader_has_chosen() {
    Fixture::each(async |app| {
        app.turn_mail_on();
        let (ann, all) = (app.person("ann", Role::Member).await, tickets::<3>(app).await);
        let comment_on_all = async || {
            for ticket in &all {
                app.ok(&ann, comment(ticket, "News")).await;
            }
        };
        let after = async |time| {
            app.pass(time).await;
            subjects(app).await
        };
        comment_on_all().await;
        app.ok(&app.owner, MarkRead { item: Some(inbox(app, &app.owner).await[0].id) }).await;
        assert_eq!(after(mins(4)).await, [""; 0]);
        assert_eq!(after(mins(1)).await, ["owner@example.com: [acme] 2 unread notices"]);

        app.ok(&app.owner, ChooseMail { choice: MailChoice::Daily }).await;
        comment_on_all().await;
        assert_eq!(after(hours(22)).await, [""; 0]);
        assert_eq!(after(hours(1)).await, ["owner@example.com: [acme] 3 unread notices"]);

        app.unsubscribe(app.owner.id().unwrap(), MailChoice::Decisions).await.unwrap();
        comment_on_all().await;
        assert_eq!(after(hours(48)).await, [""; 0]);
    })
    .await;
}

#[tokio::test]
async fn a_mail_holds_only_what_its_reader_may_see_when_it_is_sent() {
    Fixture::each(async |app| {
        app.turn_mail_on();
        app.person("ann", Role::Member).await;
        app.ok(&app.owner, from::<CreateProject>(json!({ "name": "Vault", "visibility": "private" }))).await;
        app.ok(&app.owner, AddProjectMember { project: "Vault".into(), principal: "ann".into() }).await;
        for fields in [json!({ "project": "Vault" }), json!({})] {
            app.ok(&app.owner, comment(&ticket_with(app, fields).await, "For @ann")).await;
        }
        app.pass(mins(5)).await;
        app.gather_mail().await.unwrap();
        app.ok(&app.owner, RemoveProjectMember { project: "Vault".into(), principal: "ann".into() }).await;
        assert_eq!(subjects(app).await, ["ann@example.com: [acme] ACME-2 A ticket"]);
    })
    .await;
}

#[tokio::test]
async fn one_node_has_a_mail_at_a_time_and_a_failed_one_is_tried_again_later() {
    Fixture::each(async |app| {
        app.turn_mail_on();
        let other = second_node(app).await;
        app.ok(&app.owner, from::<Invite>(json!({ "email": "new@example.com", "role": "member" }))).await;
        let (here, there) = tokio::join!(app.claim_mail(), other.claim_mail());
        assert_eq!(here.unwrap().into_iter().chain(there.unwrap()).count(), 1);

        // That node has died with it.
        app.pass(MAIL_CLAIM).await;
        let bounce = |is_final| Err(Bounce { reason: "No answer".into(), is_final });
        other.settle_mail(other.claim_mail().await.unwrap().unwrap(), bounce(false)).await.unwrap();
        assert!(app.claim_mail().await.unwrap().is_none());
        app.pass(secs(5)).await;
        app.settle_mail(app.claim_mail().await.unwrap().unwrap(), bounce(true)).await.unwrap();
        let entry = app.outbox(&app.owner, &Paging::default()).await.unwrap().items.remove(0);
        assert_eq!((entry.tries, entry.next_try_at, entry.error.as_deref()), (2, None, Some("No answer")));
        assert_eq!(
            code(app.outbox(&app.person("ann", Role::Member).await, &Paging::default()).await),
            Some(Code::Forbidden)
        );
        other.close().await;
    })
    .await;
}

#[tokio::test]
async fn a_link_for_a_password_works_once_within_an_hour_and_an_unknown_address_looks_the_same() {
    Fixture::each(async |app| {
        app.turn_mail_on();
        for address in ["nobody@example.com", "Owner@example.com", "owner@example.com"] {
            app.ask_for_password_reset(address).await.unwrap();
        }
        let late = mailed_secret(app, "owner@example.com").await;
        app.pass(hours(1)).await;
        let reset = async |secret: &str| code(app.reset_password_by_link(secret, "another password").await);
        assert_eq!(reset(&late).await, Some(Code::NotFound));

        app.ask_for_password_reset("owner@example.com").await.unwrap();
        let secret = mailed_secret(app, "owner@example.com").await;
        assert_eq!(code(app.confirm_address(account_of(app, "owner").await, &secret).await), Some(Code::NotFound));
        assert_eq!([reset(&secret).await, reset(&secret).await], [None, Some(Code::NotFound)]);
        app.verify_password("owner@example.com", "another password").await.unwrap();
    })
    .await;
}

#[tokio::test]
async fn an_address_changes_when_the_new_one_confirms_and_the_old_one_is_told() {
    Fixture::each(async |app| {
        app.turn_mail_on();
        let user = account_of(app, "owner").await;
        assert!(app.ask_for_address(user, "a guess", "new@example.com").await.is_err());
        app.ask_for_address(user, PASSWORD, "new@example.com").await.unwrap();
        let secret = mailed_secret(app, "new@example.com").await;
        app.person("ann", Role::Member).await;
        assert_eq!(code(app.confirm_address(account_of(app, "ann").await, &secret).await), Some(Code::Forbidden));
        app.confirm_address(account_of(app, "owner").await, &secret).await.unwrap();
        assert_eq!(account_of(app, "new").await, user);
        assert_eq!(subjects(app).await, ["owner@example.com: Your address for Baton has changed"]);
    })
    .await;
}

#[tokio::test]
async fn an_address_that_its_holder_typed_gets_nothing_until_it_is_confirmed() {
    Fixture::each(async |app| {
        app.turn_mail_on();
        let open = app.ok(&app.owner, from::<Invite>(json!({ "role": "member" }))).await.token.unwrap().0;
        let account = NewAccount { email: "eve@example.com".into(), name: "eve".into(), password: PASSWORD.into() };
        app.accept_invitation(&open, Joiner::New(account)).await.unwrap();
        let secret = mailed_secret(app, "eve@example.com").await;
        let ticket = app.new_ticket("Paint").await;
        let mails_after_news = async || {
            app.ok(&app.owner, comment(&ticket, "For @eve")).await;
            app.ask_for_password_reset("eve@example.com").await.unwrap();
            app.pass(mins(5)).await;
            sent(app).await.len()
        };
        assert_eq!(mails_after_news().await, 0);
        app.confirm_address(account_of(app, "eve").await, &secret).await.unwrap();
        assert_eq!(mails_after_news().await, 2);
    })
    .await;
}

#[tokio::test]
async fn a_new_password_ends_a_link_that_has_yet_to_be_sent() {
    Fixture::each(async |app| {
        app.turn_mail_on();
        let user = account_of(app, "owner").await;
        app.ask_for_address(user, PASSWORD, "thief@example.com").await.unwrap();
        app.change_password(user, PASSWORD, "another password").await.unwrap();
        assert_eq!(subjects(app).await, [""; 0]);
    })
    .await;
}

#[tokio::test]
async fn an_account_of_an_openid_provider_gets_no_password_by_mail() {
    Fixture::each(async |app| {
        app.turn_mail_on();
        app.database
            .raw("INSERT INTO identities (issuer, subject, user_id) SELECT 'provider', 'owner', id FROM users")
            .await;
        app.ask_for_password_reset("owner@example.com").await.unwrap();
        assert_eq!(subjects(app).await, [""; 0]);
    })
    .await;
}
