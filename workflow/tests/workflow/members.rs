use baton_domain::Command;
use baton_workflow::{Baton, Clock};
use futures::future::join_all;

use crate::shorthand::*;

fn newcomer(name: &str) -> NewAccount {
    NewAccount { email: format!("{name}@example.com"), name: name.into(), password: PASSWORD.into() }
}

fn set_role(member: &str, role: Role) -> SetRole {
    SetRole { member: member.into(), role }
}

#[tokio::test]
async fn a_server_is_set_up_once() {
    for backend in Backend::all() {
        let database = TestDatabase::new(backend).await;
        let baton = Baton::open(&database.location, Clock::system()).await.unwrap();
        let attempts = ["first", "second", "third"].map(|name| {
            baton.set_up(SetUp {
                account: newcomer(name),
                workspace: NewWorkspace { name: name.into(), slug: String::new() },
            })
        });
        assert_eq!(join_all(attempts).await.into_iter().flatten().count(), 1);
        assert!(!baton.is_empty().await.unwrap());
    }
}

#[tokio::test]
async fn an_invitation_admits_one_person_until_it_expires() {
    Fixture::each(async |app| {
        let invite = async |email: Option<&str>| {
            app.ok(&app.owner, Invite { email: email.map(Into::into), role: Role::Viewer, projects: vec![] })
                .await
                .token
                .unwrap()
                .0
        };
        let accept = async |secret: &str, name: &str| app.accept_invitation(secret, Joiner::New(newcomer(name))).await;
        let (open, addressed, late) = (invite(None).await, invite(Some("B@Example.com")).await, invite(None).await);

        assert_eq!(code(accept(&open, "owner").await), Some(Code::AlreadyExists));
        let (account, _) = accept(&open, "a").await.unwrap();
        assert_eq!(app.actor_for_user(account.id, "acme", Via::Page).await.unwrap().role, Role::Viewer);
        assert_eq!(code(accept(&open, "c").await), Some(Code::NotFound));
        assert_eq!(code(accept(&addressed, "c").await), Some(Code::Forbidden));
        accept(&addressed, "b").await.unwrap();
        app.clock.advance(INVITATION_LIFETIME);
        assert_eq!(code(accept(&late, "c").await), Some(Code::NotFound));
    })
    .await;
}

#[tokio::test]
async fn the_last_owner_stays_and_nobody_rises_above_their_role() {
    Fixture::each(async |app| {
        let admin = app.person("admin", Role::Admin).await;
        let attempts: [(&Actor, Command, Code); 6] = [
            (&app.owner, RemoveMember { member: "me".into() }.into(), Code::Invalid),
            (&app.owner, set_role("me", Role::Admin).into(), Code::Invalid),
            (&admin, set_role("me", Role::Owner).into(), Code::Forbidden),
            (&admin, RemoveMember { member: "owner".into() }.into(), Code::Forbidden),
            (&admin, Invite { email: None, role: Role::Owner, projects: vec![] }.into(), Code::Forbidden),
            (&admin, CreateToken { name: "Borrowed".into(), holder: Some("owner".into()) }.into(), Code::Forbidden),
        ];
        for (actor, command, expected) in attempts {
            assert_eq!(code(app.run(actor, command.clone(), None).await), Some(expected), "{command:?}");
        }
        app.ok(&app.owner, set_role("admin", Role::Owner)).await;
        app.ok(&app.owner, RemoveMember { member: "me".into() }).await;
    })
    .await;
}

#[tokio::test]
async fn lost_rights_take_effect_on_a_caller_who_is_already_authenticated() {
    Fixture::each(async |app| {
        let admin = app.person("admin", Role::Admin).await;
        let invitation =
            app.ok(&admin, Invite { email: None, role: Role::Admin, projects: vec![] }).await.token.unwrap().0;
        app.ok(&app.owner, set_role("admin", Role::Viewer)).await;
        assert_eq!(app.refused(&admin, CreateTicket::titled("A")).await.code, Code::Forbidden);
        assert_eq!(code(app.invitation(&invitation).await), Some(Code::NotFound));
        app.ok(&app.owner, RemoveMember { member: "admin".into() }).await;
        assert_eq!(app.refused(&admin, CreateTicket::titled("A")).await.code, Code::Unauthenticated);
    })
    .await;
}

#[tokio::test]
async fn a_new_password_replaces_the_old_and_starts_a_new_epoch() {
    Fixture::each(async |app| {
        let before = app.verify_password(" Owner@Example.com", PASSWORD).await.unwrap();
        assert_eq!(code(app.change_password(before.id, "wrong", "a new password").await), Some(Code::Forbidden));
        let after = app.change_password(before.id, PASSWORD, "a new password").await.unwrap();
        assert!(after.session_epoch > before.session_epoch);
        assert_eq!(code(app.verify_password(&before.email, PASSWORD).await), Some(Code::Unauthenticated));
        app.reset_password(&before.email, PASSWORD).await.unwrap();
        app.verify_password(&before.email, PASSWORD).await.unwrap();
    })
    .await;
}

#[tokio::test]
async fn any_person_changes_their_own_name_and_no_agent_does() {
    Fixture::each(async |app| {
        let (viewer, agent) = (app.person("viewer", Role::Viewer).await, app.agent("scout").await);
        let rename = |name: &str| RenameSelf { name: name.into() };
        assert_eq!(app.refused(&agent, rename("ranger")).await.code, Code::Forbidden);
        assert_eq!(app.refused(&viewer, rename(" ")).await.code, Code::Invalid);

        app.ok(&viewer, rename(" Réader ")).await;
        app.ok(&viewer, rename("Réader")).await;
        assert_eq!(app.ok(&app.owner, set_role("reader", Role::Member)).await.name, "Réader");
        let renamings = events(app, serde_json::json!({ "kind": "MemberRenamed" })).await;
        let sentences: Vec<_> = renamings.iter().map(Event::plain_text).collect();
        assert_eq!(sentences, ["viewer changed their name from viewer to Réader"]);
    })
    .await;
}
