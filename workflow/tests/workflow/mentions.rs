//! Whom a text mentions, and what its numbers stand for.

use serde_json::json;

use crate::shorthand::*;

#[tokio::test]
async fn a_mention_is_a_name_in_the_running_text_of_any_script() {
    let table = [
        ("请@ada 看一下", true),
        ("@ada请看一下", true),
        ("@adaさん、確認お願いします", true),
        ("cc @owner/@ada", true),
        ("it`s for (**@AdaByron**).", true),
        ("@Augusta, please", true),
        ("<details>\n@ada look</details>", true),
        ("~~~\n@ada\n~~~", false),
        ("Log:\n\n    @ada failed", false),
        ("``@ada``", false),
        ("https://example.com/x?u=@ada", false),
        ("<!-- @ada -->", false),
        ("me@ada or npm/@ada or @adam", false),
    ];
    Fixture::each(async |app| {
        let (ada, ticket) = (app.person("ada", Role::Member).await, app.new_ticket("Talk").await);
        let mentions = async || inbox(app, &ada).await.iter().filter(|it| it.kind == InboxKind::Mention).count();
        for (text, tells) in table {
            let name = if text.contains("Augusta") { "Augusta King" } else { "Ada Byron" };
            app.ok(&ada, RenameSelf { name: name.into() }).await;
            let before = mentions().await;
            app.ok(&app.owner, comment(&ticket, text)).await;
            assert_eq!(mentions().await - before, usize::from(tells), "{text}");
        }
    })
    .await;
}

#[tokio::test]
async fn a_first_name_that_two_people_have_means_neither() {
    Fixture::each(async |app| {
        for (user, name) in [("a1", "Jo Ann"), ("a2", "Jo Lee"), ("a3", "王伟")] {
            app.ok(&app.person(user, Role::Member).await, RenameSelf { name: name.into() }).await;
        }
        let members = app.members(&app.owner).await.unwrap();
        let named = baton_domain::prose::mentioned("@jo and @王伟请看", &members);
        assert_eq!(named.iter().map(|it| &it.name).collect::<Vec<_>>(), ["王伟"]);
    })
    .await;
}

#[tokio::test]
async fn the_name_of_someone_who_cannot_see_the_ticket_is_plain_text() {
    Fixture::each(async |app| {
        let mut people = Vec::new();
        for (name, role) in [("ada", Role::Admin), ("milo", Role::Member), ("gus", Role::Guest)] {
            people.extend(app.person(name, role).await.id());
        }
        app.ok(&app.owner, from::<CreateProject>(json!({ "name": "Secret", "visibility": "private" }))).await;
        for (fields, seeing) in [(json!({ "project": "Secret" }), 1), (json!({}), 2)] {
            let (ticket, text) = (app.get(&ticket_with(app, fields).await).await.id, "@ada @milo @gus");
            let glossary = app.glossary(&app.owner, Some(ticket), &[text]).await.unwrap();
            let mut named: Vec<_> = glossary.named_in(text).collect();
            named.dedup();
            assert_eq!(named, people[..seeing]);
        }
    })
    .await;
}

#[tokio::test]
async fn an_issues_number_leads_to_its_ticket() {
    Fixture::each(async |app| {
        let issue = |repository: &str, number: u64| {
            json!({ "title": "An issue", "state": "open", "url": format!("https://example.com/{repository}/issues/{number}") })
        };
        let file = json!([issue("shop/web", 12), issue("shop/web", 13), issue("shop/app", 14)]).to_string();
        let import = baton_connectors::read(file.as_bytes(), &Default::default()).unwrap();
        app.import(&app.owner, import, false, |_, _| ()).await.unwrap();
        let ticket = app.get(&"ACME-1".into()).await.id;
        let glossary = app.glossary(&app.owner, Some(ticket), &["As #13, not #14 or #99"]).await.unwrap();
        assert_eq!(glossary.issues, [(13, "ACME-2".to_owned())].into());
        assert_eq!(listed(app, json!({ "q": "#13" })).await, ["ACME-2"]);
    })
    .await;
}
