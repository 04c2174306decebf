use baton_domain::members::Identity;

use crate::shorthand::*;

fn identity(subject: &str, email: &str) -> Identity {
    let (issuer, email) = ("https://id.example.com".into(), Some(email.into()));
    Identity { issuer, subject: subject.into(), email, email_verified: true, name: None }
}

async fn refusal(app: &Fixture, identity: &Identity, link: Option<&str>) -> String {
    app.sign_in_as(identity, link).await.unwrap_err().into_refusal().detail
}

#[tokio::test]
async fn only_an_invitation_lets_a_stranger_in() {
    Fixture::each(async |app| {
        let (named, linked) = (identity("1", "Named@example.com"), identity("2", "linked@example.com"));
        assert!(refusal(app, &named, None).await.contains("has not been invited"));
        let invite =
            |email: Option<&str>| app.ok(&app.owner, Invite { email: email.map(Into::into), role: Role::Viewer });
        let (to_named, to_anyone) = (invite(Some("named@example.com")).await, invite(None).await);
        assert!(refusal(app, &linked, None).await.contains("has not been invited"));
        assert!(refusal(app, &linked, Some(&to_named.token.unwrap().0)).await.contains("is for named@"));
        assert!(refusal(app, &Identity { email_verified: false, ..named.clone() }, None).await.contains("verified"));

        for (person, link) in [(&named, None), (&linked, to_anyone.token)] {
            let (account, joined) = app.sign_in_as(person, link.as_ref().map(|link| link.0.as_str())).await.unwrap();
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
        let (account, _) = app.sign_in_as(&identity("1", "owner@example.com"), None).await.unwrap();
        assert_eq!(account.name, "owner");
        assert_eq!(app.sign_in_as(&identity("1", "renamed@example.com"), None).await.unwrap().0.id, account.id);
        assert!(refusal(app, &identity("2", "owner@example.com"), None).await.contains("another person"));
    })
    .await;
}
