//! Every column that can hold what someone wrote. A test checks this list against the schema.

use baton_domain::audit::Holds;
use baton_domain::tickets::Fields;

/// The column or expression that tells a workspace's rows apart, by its type.
#[derive(Clone, Copy)]
pub enum Key {
    Number(&'static str),
    Id(&'static str),
    Text(&'static str),
}

/// What else must change when a row does.
#[derive(Clone, Copy, PartialEq)]
pub enum Sequel {
    Nothing,
    /// Its `folded_name`.
    Name,
    /// The same, as labels fold.
    Label,
    /// Its version, and its row in the search index.
    Ticket,
    /// Its row in the search index.
    Message,
    /// Its salt, and the digest that the redaction vouches for.
    Event,
    /// Its salt.
    Salted,
}

pub struct Table {
    pub name: &'static str,
    /// What an owner calls a row. An index has no such word, and its rows are not reported.
    pub noun: Option<&'static str>,
    /// Compared with the workspace's id, it picks the rows to search.
    pub scope: &'static str,
    pub key: Key,
    /// The id of the ticket that the row `r` belongs to.
    pub ticket: &'static str,
    pub text: &'static [&'static str],
    pub json: &'static [&'static str],
    pub sequel: Sequel,
}

impl Table {
    /// Those of `text` and `json`, and for tickets that of each field which holds text.
    pub fn columns(&self) -> impl Iterator<Item = &'static str> {
        let fields = if self.sequel == Sequel::Ticket { Fields::ALL } else { &[] };
        let fields = fields.iter().filter(|(_, holds)| matches!(holds, Holds::Text)).map(|(field, _)| field.as_str());
        fields.filter(|name| !self.json.contains(name)).chain(self.text.iter().chain(self.json).copied())
    }
}

const fn index(name: &'static str, key: Key) -> Table {
    Table {
        name,
        noun: None,
        scope: "workspace_id",
        key,
        ticket: "NULL",
        text: &[],
        json: &[],
        sequel: Sequel::Nothing,
    }
}

const fn table(name: &'static str, noun: &'static str) -> Table {
    Table { noun: Some(noun), ..index(name, Key::Id("id")) }
}

const NAME: &[&str] = &["name"];
const RECORD: &[&str] = &["record"];
const CHAIN: &[&str] = &["chain"];
const BY_SEQ: Key = Key::Number("seq");
const BY_TICKET: Key = Key::Id("ticket_id");

pub const TABLES: &[Table] = &[
    Table {
        key: Key::Number("number"),
        ticket: "r.id",
        text: &["external_key", "external_assignee", "external_creator"],
        json: &["labels", "linked_prs"],
        sequel: Sequel::Ticket,
        ..table("tickets", "ticket")
    },
    Table {
        key: BY_SEQ,
        ticket: "r.channel_id",
        text: &["content", "author_name", "external_id"],
        json: &["mentions"],
        sequel: Sequel::Message,
        ..table("messages", "message")
    },
    Table { text: &["name", "description"], sequel: Sequel::Name, ..table("projects", "project") },
    Table { json: RECORD, ..table("project_updates", "project update") },
    Table { text: NAME, sequel: Sequel::Name, ..table("iterations", "iteration") },
    Table { text: NAME, sequel: Sequel::Label, ..table("labels", "label") },
    Table { json: RECORD, ..table("templates", "template") },
    Table { text: NAME, sequel: Sequel::Name, ..table("channels", "channel") },
    Table { text: NAME, sequel: Sequel::Name, ..table("principals", "member") },
    Table { text: &["name", "query"], ..table("views", "saved view") },
    Table { json: &["profile"], ..table("agents", "agent profile") },
    Table { json: RECORD, ..table("join_requests", "join request") },
    Table { text: NAME, ..table("tokens", "token") },
    Table { text: &["email"], ..table("invitations", "invitation") },
    Table { text: &["address", "error"], ..table("mails", "mail") },
    Table { scope: "id", text: NAME, json: &["agent_policy"], ..table("workspaces", "workspace setting") },
    Table { key: BY_SEQ, ticket: "r.ticket_id", json: RECORD, ..table("assignments", "assignment") },
    Table {
        ticket: "r.channel_id",
        json: RECORD,
        sequel: Sequel::Salted,
        ..table("transcripts", "transcript passage")
    },
    Table { ticket: "r.channel_id", json: RECORD, ..table("diffs", "changed file") },
    Table { key: BY_TICKET, ticket: "r.ticket_id", text: &["task_id"], json: RECORD, ..table("handoffs", "handoff") },
    Table { json: RECORD, ..table("approvals", "approval") },
    Table { text: &["name", "protocol"], json: &["roster"], sequel: Sequel::Name, ..table("teams", "team") },
    Table { json: RECORD, ..table("pipelines", "pipeline") },
    Table { ticket: "r.ticket_id", json: RECORD, ..table("pipeline_runs", "run of a pipeline") },
    Table { json: RECORD, ..table("webhooks", "webhook") },
    Table { json: RECORD, ..table("artifacts", "file name") },
    Table { ticket: "r.ticket_id", json: RECORD, ..table("inbox", "inbox item") },
    // The hash of the request stays, so that a retry is still answered from here and does not bring the text back.
    Table {
        key: Key::Text("caller || key"),
        text: &["key"],
        json: &["reply"],
        ..table("idempotency_keys", "remembered answer")
    },
    Table { key: BY_SEQ, ticket: "r.ticket_id", json: &["content"], sequel: Sequel::Event, ..table("events", "event") },
    Table { text: &["label"], ..index("ticket_labels", Key::Text("label")) },
    Table { scope: "scope = 'label' AND workspace_id", text: NAME, ..index("tallies", Key::Text("name")) },
    Table { text: &["person"], ..index("awaited_people", Key::Text("person")) },
    Table { text: &["key"], ..index("origins", Key::Text("source || key")) },
    Table { text: &["address"], ..index("pull_requests", Key::Text("address")) },
    Table { json: CHAIN, ..index("watches", BY_TICKET) },
    Table { json: CHAIN, ..index("ticket_chains", BY_TICKET) },
    Table { json: CHAIN, ..index("mention_chains", Key::Text("chain")) },
];
