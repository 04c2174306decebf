use baton_domain::members::Identity;
use baton_workflow::Admission;

use crate::shorthand::*;

fn identity(subject: &str, email: &str) -> Identity {
    let (issuer, email) = ("https://id.example.com".into(), Some(email.into()));
    Identity { issuer, subject: subject.into(), email, email_verified: true, name: None }
}

async fn refusal(app: &Fixture, identity: &Identity, link: Option<&str>) -> String {
    app.sign_in_as(identity, link, None).await.unwrap_err().into_refusal().detail
}

async fn admitted(
    app: &Fixture,
    identity: &Identity,
    link: Option<&str>,
    proven: Option<UserId>,
) -> (Account, Option<Workspace>) {
    match app.sign_in_as(identity, link, proven).await.unwrap() {
        Admission::Admitted(account, joined) => (account, joined),
        unproven @ Admission::Unproven(_) => panic!("{unproven:?}"),
    }
}

#[tokio::test]
async fn only_an_invitation_lets_a_stranger_in() {
    Fixture::each(async |app| {
        let (named, linked) = (identity("1", "Named@example.com"), identity("2", "linked@example.com"));
        assert!(refusal(app, &named, None).await.contains("has not been invited"));
        let invite = |email: Option<&str>| {
            app.ok(&app.owner, Invite { email: email.map(Into::into), role: Role::Viewer, projects: vec![] })
        };
        let (to_named, to_anyone) = (invite(Some("named@example.com")).await, invite(None).await);
        assert!(refusal(app, &linked, None).await.contains("has not been invited"));
        assert!(refusal(app, &linked, Some(&to_named.token.unwrap().0)).await.contains("is for named@"));
        assert!(refusal(app, &Identity { email_verified: false, ..named.clone() }, None).await.contains("verified"));

        for (person, link) in [(&named, None), (&linked, to_anyone.token)] {
            let (account, joined) = admitted(app, person, link.as_ref().map(|link| link.0.as_str()), None).await;
            assert_eq!(joined.unwrap().slug, "acme");
            assert_eq!(app.actor_for_user(account.id, "acme", Via::Page).await.unwrap().role, Role::Viewer);
        }
        assert_eq!(app.invitations(&app.owner).await.unwrap(), []);
    })
    .await;
}

#[tokio::test]
async fn an_account_follows_its_subject_and_not_a_reused_address() {
    Fixture::each(async |app| {
        let owner = app.verify_password("owner@example.com", PASSWORD).await.unwrap().id;
        let (account, _) = admitted(app, &identity("1", "owner@example.com"), None, Some(owner)).await;
        assert_eq!(account.name, "owner");
        assert_eq!(admitted(app, &identity("1", "renamed@example.com"), None, None).await.0.id, account.id);
        assert!(refusal(app, &identity("2", "owner@example.com"), None).await.contains("another person"));
    })
    .await;
}

#[tokio::test]
async fn a_provider_is_no_way_into_a_password_account_without_proof_of_that_account() {
    Fixture::each(async |app| {
        app.stranger().await;
        let other = app.verify_password("stranger@example.com", PASSWORD).await.unwrap().id;
        for proven in [None, Some(other), None] {
            let admission = app.sign_in_as(&identity("1", "owner@example.com"), None, proven).await.unwrap();
            assert!(matches!(admission, Admission::Unproven(_)), "{admission:?}");
        }
    })
    .await;
}

#[tokio::test]
async fn an_unverified_address_selects_no_account_but_a_link_or_a_session_binds_it() {
    Fixture::each(async |app| {
        let unverified = |subject, email| Identity { email_verified: false, ..identity(subject, email) };
        let invite = Invite { email: None, role: Role::Viewer, projects: vec![] };
        let link = app.ok(&app.owner, invite).await.token.unwrap().0;
        let (posing, new) = (unverified("1", "owner@example.com"), unverified("2", "new@example.com"));
        assert!(refusal(app, &posing, Some(&link)).await.contains("verified"));
        let (joined, _) = admitted(app, &new, Some(&link), None).await;
        assert_eq!(admitted(app, &new, None, None).await.0.id, joined.id);

        let Admission::Unproven(owner) = app.sign_in_as(&identity("3", "owner@example.com"), None, None).await.unwrap()
        else {
            panic!("the owner's password was not asked for")
        };
        assert!(app.sign_in_as(&unverified("4", "other@example.com"), None, Some(owner.id)).await.is_err());
        assert_eq!(admitted(app, &posing, None, Some(owner.id)).await.0.id, owner.id);
        assert_eq!(admitted(app, &posing, None, None).await.0.id, owner.id);
        assert!(app.sign_in_as(&unverified("5", "owner@example.com"), None, Some(owner.id)).await.is_err());
    })
    .await;
}
