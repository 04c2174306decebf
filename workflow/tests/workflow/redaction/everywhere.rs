//! Plants a secret wherever text gets in, and looks for it in every text column that the schema has.

use std::collections::BTreeSet;

use baton_domain::{import::*, views::SaveView};
use serde_json::json;

use super::{SECRET, redact};
use crate::shorthand::*;

/// The columns that hold only what Baton makes: words, dates, keys, hashes and secrets of its own. A new text column
/// belongs here, or else among what is planted and in the redaction's own list of tables.
const BATONS_OWN: &str = "account_links.kind account_links.secret_hash follows.interest invitations.mailed_hash \
    mails.items mails.kind plans.status principals.mail_choice approvals.command_hash approvals.status assignments.status awaited_people.role \
    channel_autonomy.autonomy sessions.data sessions.id_hash field_versions.field run_tokens.secret_hash \
    import_sources.source origins.digest origins.imprint origins.source \
    collaborators.role events.actor_kind events.digest events.hash events.kind events.salt events.via \
    handoffs.request_hash idempotency_keys.caller idempotency_keys.command_hash inbox.kind invitations.role \
    invitations.projects invitations.secret_hash links.type messages.kind messages.told pipeline_runs.status presence.connection principals.kind \
    principals.role projects.color projects.status projects.target_date server_keys.name server_keys.secret spending.period \
    tallies.scope tallies.status tickets.delegation_root tickets.due_date tickets.field_versions \
    tickets.key tickets.origin_kind tickets.priority tickets.provider tickets.start_date tickets.status \
    iterations.end_date iterations.start_date labels.color tickets.place tickets.rank \
    pull_requests.record transcripts.digest transcripts.salt \
    timers.kind tokens.secret_hash users.password_hash webhook_deliveries.record workspaces.join_token_hash workspaces.key_prefix \
    workspaces.last_hash workspaces.slug";

/// Names and errors of other systems, digests, and encrypted credentials. Rewriting them would break a sync or a sign-in.
const OTHER_TRACKERS: &str = "connections.base_url connections.last_error connections.provider connections.target \
    identities.issuer identities.subject credentials.name credentials.sealed deliveries.digest import_sources.record \
    ties.handle ties.record ties.remote_id";

/// An account is its person's, in whichever workspaces they are.
const ACCOUNTS: [&str; 3] = ["account_links.address", "users.email", "users.name"];

async fn text_columns(app: &Fixture) -> BTreeSet<String> {
    let sqlite = "SELECT t.name || '.' || c.name FROM sqlite_master t, pragma_table_info(t.name) c
                  WHERE t.type = 'table' AND c.type = 'TEXT'";
    let postgres = "SELECT table_name || '.' || column_name FROM information_schema.columns
                    WHERE table_schema = 'public' AND data_type = 'text'";
    let mut columns = BTreeSet::from_iter(app.database.either(sqlite, postgres).await);
    columns.retain(|column| !column.starts_with("_sqlx"));
    columns
}

/// A copy that was cut short still has the secret's first ten characters.
async fn columns_with_the_secret(app: &Fixture) -> BTreeSet<String> {
    let probe = |name: &String| {
        let (table, column) = name.split_once('.').unwrap();
        format!("SELECT '{name}' FROM {table} WHERE LOWER({column}) LIKE '%{SECRET:.10}%'")
    };
    let query = text_columns(app).await.iter().map(probe).collect::<Vec<_>>().join(" UNION ");
    app.database.raw(&query).await.into_iter().collect()
}

/// Returns the coordinator, who is named after the secret.
async fn plant_in_the_tracker(app: &Fixture, text: &str) -> Actor {
    let (owner, url) = (&app.owner, format!("https://example.com/{SECRET}"));
    app.ok(owner, RenameWorkspace { name: text.into(), expected_name: None }).await;
    app.ok(owner, from::<CreateProject>(json!({ "name": text, "description": text }))).await;
    let fields =
        json!({ "title": text, "description": text, "labels": [SECRET], "linked_prs": [url], "project": text });
    let created = app.execute_once(owner, from::<CreateTicket>(fields), Some(SECRET.into())).await.unwrap();
    let ticket = created.key.into();
    app.ok(owner, comment(&ticket, text)).await;
    app.ok(owner, edit(&ticket, json!({ "description": text.repeat(500), "labels": [text] }))).await;
    app.ok(owner, edit(&ticket, json!({ "description": text }))).await;
    app.ok(owner, step(&ticket, Status::InProgress)).await;
    app.ok(owner, SetStatus { ticket, change: from(json!({ "status": "failed", "reason": text })) }).await;
    app.ok(owner, delete(&app.new_ticket(text).await)).await;

    app.ok(owner, from::<CreateIteration>(json!({ "name": text }))).await;
    let template = json!({ "name": text, "description": text, "labels": [text], "sub_tickets": [text, SECRET] });
    app.ok(owner, CreateTemplate(from(template))).await;
    app.ok(owner, PostProjectUpdate { project: text.into(), update: from(json!({ "health": "late", "text": text })) })
        .await;

    let said = || Some(text.to_owned());
    let remark =
        ImportedComment { external_id: text.into(), author: said(), content: text.into(), ..Default::default() };
    let blank = ImportedTicket::new(1, SECRET.into(), text.into());
    let (assignee, creator, raw_status, comments) = (said(), said(), said(), vec![remark]);
    let collaborators = vec![ImportedCollaborator { person: text.into(), role: CollaboratorRole::Reviewer }];
    let tickets =
        vec![ImportedTicket { url: Some(url), collaborators, assignee, creator, raw_status, comments, ..blank }];
    let import = Import { provider: "test".into(), tickets, ..Import::default() };
    app.import(&app.system_actor("acme", Via::Import).await.unwrap(), import, false, |_, _| ()).await.unwrap();

    app.ok(owner, from::<SaveView>(json!({ "name": text, "shared": true, "query": format!("q={SECRET}") }))).await;
    app.ok(owner, CreateToken { name: text.into(), holder: None }).await;
    app.turn_mail_on();
    app.ok(owner, Invite { email: Some(format!("{SECRET}@example.org")), role: Role::Member, projects: vec![] }).await;
    let person = app.person(SECRET, Role::Admin).await;
    app.ok(owner, from::<EditPolicy>(json!({ "coordinator": person.id() }))).await;
    let invitation = app.claim_mail().await.unwrap().unwrap();
    app.settle_mail(invitation, Err(Bounce { reason: text.into(), is_final: true })).await.unwrap();
    app.ask_for_password_reset(&format!("{SECRET}@example.com")).await.unwrap();
    let reset = app.claim_mail().await.unwrap().unwrap();
    app.compose(&reset).await.unwrap();
    app.discard_mail(reset).await.unwrap();
    person
}

async fn plant_in_agents_work(app: &Fixture, text: &str) {
    let (owner, name) = (&app.owner, format!("bot-{SECRET}"));
    let [bot, helper, asker] = team(app, [name.as_str(), "helper", "asker"]).await;
    configure(app, &name, json!({ "description": text, "capabilities": [SECRET], "max_parallel": 5 })).await;
    let joining = json!({ "name": "new", "description": text, "capabilities": [SECRET], "runtime": text });
    app.ok(&app.system_actor("acme", Via::Bridge).await.unwrap(), from::<RequestToJoin>(joining)).await;
    app.ok(owner, CreateChannel { name: text.into() }).await;
    app.ok(owner, say(text, &format!("@{name} {text}"))).await;

    let ticket = app.new_ticket(text).await;
    let work = start_on(app, &ticket, &bot).await;
    app.ok(&over_mcp(&bot), progress(work, text)).await;
    report_coding(app, &bot, work, text).await;
    let url = format!("https://example.com/{SECRET}/shop/pull/1");
    note(app, RemotePullRequest { url, ..pull_request(1, ticket.as_str(), PullState::Open) }).await;
    let file = json!({ "channel_id": ticket, "filename": text, "content_type": text, "size_bytes": 1 });
    app.ok(&bot, from::<AnnounceArtifact>(file)).await;
    let (_, part) =
        pass_on(app, &bot, &helper, Delegate { title: text.into(), ..delegate("helper", Some(&ticket)) }).await;
    app.ok(&helper, complete(part, text)).await;
    app.ok(&bot, Escalate { assignment: work, reason: text.into() }).await;

    // The ticket's title is the task's first 120 characters, which end inside the secret.
    let task = format!("{}{SECRET}", "x".repeat(106));
    let contract = json!({ "task_id": SECRET, "task": task, "context": text, "acceptance_criteria": [text] });
    app.ok(owner, handoff("helper", contract)).await;
    app.ok(&helper, AcknowledgeHandoff { task_id: SECRET.into() }).await;
    app.ok(&helper, from::<SubmitReceipt>(json!({ "task_id": SECRET, "result": text, "evidence": [text] }))).await;

    configure(app, "asker", json!({ "autonomy": "act_with_approval" })).await;
    assert_eq!(app.refused(&asker, CreateTicket::titled(text)).await.code, Code::AwaitingApproval);
}

async fn plant_in_automation(app: &Fixture, text: &str) {
    let members = json!([{ "principal": "asker", "role": text }]);
    app.ok(
        &app.owner,
        from::<CreateTeam>(json!({ "name": text, "leader": "helper", "members": members, "protocol": text })),
    )
    .await;
    let hook = json!({ "name": text, "url": "https://example.com", "kinds": ["TicketCancelled"] });
    app.ok(&app.owner, from::<CreateWebhook>(hook)).await;
    pipeline(app, "TicketCancelled", json!({}), json!([{ "type": "approval", "text": text }])).await;
    app.ok(&app.owner, step(&app.new_ticket(text).await, Status::Cancelled)).await;
    app.catch_up().await;
}

#[tokio::test]
async fn a_redacted_text_is_left_in_no_column_of_any_table() {
    Fixture::each(async |app| {
        let text = format!("Use {SECRET} here");
        let coordinator = plant_in_the_tracker(app, &text).await;
        plant_in_agents_work(app, &text).await;
        plant_in_automation(app, &text).await;
        let planted = columns_with_the_secret(app).await;
        let untouched: Vec<_> = text_columns(app).await.difference(&planted).cloned().collect();
        let mut expected: Vec<_> = BATONS_OWN.split(' ').chain(OTHER_TRACKERS.split(' ')).collect();
        expected.sort_unstable();
        assert_eq!(untouched, expected);

        let found = app.preview_redaction(&app.owner, &redact(SECRET)).await.unwrap();
        assert!(!json!(found).to_string().contains(&SECRET[..10]));
        assert_eq!(columns_with_the_secret(app).await, planted);
        let done = app.execute_once(&app.owner, redact(SECRET), Some("once".into())).await.unwrap();
        assert_eq!(done.records, found.records);
        assert_eq!(columns_with_the_secret(app).await, ACCOUNTS.map(String::from).into());
        assert_eq!(listed(app, json!({ "q": SECRET })).await, [""; 0]);
        assert_eq!(app.database.raw("SELECT key FROM idempotency_keys").await, done.marker.as_slice());

        // What was rewritten is still read and used, under its new name.
        let marker = done.marker.unwrap();
        assert_eq!(listed(app, json!({ "label": format!("Use {marker} here") })).await, ["ACME-1"]);
        assert_eq!(listed(app, json!({ "project": format!("use {marker} HERE") })).await, ["ACME-1"]);
        assert_eq!(assignments(app, json!({ "agent": format!("bot-{marker}") })).await.len(), 1);
        app.ok(&app.owner, VerifyReceipt { task_id: marker.clone(), accept: true, reason: None }).await;
        let approval = inbox(app, &coordinator).await.iter().find_map(|item| item.approval_id).unwrap();
        let decided = app.ok(&app.owner, DecideApproval { approval, approve: true, reason: None, preview: None }).await;
        assert_eq!(decided.status, ApprovalStatus::Approved);
        assert_eq!(columns_with_the_secret(app).await, ACCOUNTS.map(String::from).into());
    })
    .await;
}
