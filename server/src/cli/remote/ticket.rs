//! `baton ticket`.

use std::fmt::Display;
use std::io;
use std::str::FromStr;

use anyhow::{Result, anyhow, ensure};
use baton_domain::assignments::{Assign, Assignment, Start};
use baton_domain::channels::Message;
use baton_domain::links::{Relation, RelationKind};
use baton_domain::members::{Principal, PrincipalKind};
use baton_domain::tickets::{
    AnyOf, CreateTicket, Priority, Status, StatusChange, StatusOutcome, Ticket, TicketFilter, TicketPatch, TicketRow,
};
use reqwest::Method;
use serde_json::json;

use super::api::{Api, Server};
use super::screen;
use crate::cli::{Output, Storage};

#[derive(clap::Args)]
pub struct Tickets {
    #[command(subcommand)]
    verb: Verb,
    #[command(flatten)]
    server: Server,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// List or search tickets
    List(List),
    /// Show a ticket with its links and comments
    Show { key: String },
    /// Create a ticket
    Create {
        title: String,
        #[command(flatten)]
        fields: Fields,
    },
    /// Change a ticket's fields. `none` clears its assignee, project, parent, dates or estimate
    Edit {
        key: String,
        #[arg(long)]
        title: Option<String>,
        #[command(flatten)]
        fields: Fields,
        /// A label to take off. Repeat it for more
        #[arg(long, value_name = "LABEL")]
        remove_label: Vec<String>,
    },
    /// Change a ticket's status. An agent keeps to the status graph
    Status {
        key: String,
        status: Status,
        #[arg(long)]
        reason: Option<String>,
    },
    /// Comment on a ticket
    Comment {
        key: String,
        /// Markdown, or - to read it from stdin
        text: String,
    },
    /// Link a ticket to another
    Link {
        key: String,
        /// blocks, blocked-by, relates-to, duplicate-of, parent-of or child-of
        relation: RelationKind,
        target: String,
    },
    /// Give a ticket to an agent
    Dispatch {
        key: String,
        agent: String,
        /// What to do beyond the ticket's own text, or - to read it from stdin
        #[arg(long, short)]
        message: Option<String>,
        /// now, or ready to wait for its blockers
        #[arg(long, default_value = "now")]
        when: Start,
    },
}

#[derive(clap::Args)]
struct List {
    /// Words to search for
    words: Option<String>,
    /// One status, or several with commas between
    #[arg(long)]
    status: Option<AnyOf<Status>>,
    /// A member, `me` or `none`
    #[arg(long)]
    assignee: Option<String>,
    #[arg(long)]
    label: Option<String>,
    #[arg(long)]
    project: Option<String>,
    #[arg(long, value_name = "KEY")]
    parent: Option<String>,
    /// Only those that are open and that nothing blocks
    #[arg(long)]
    ready: bool,
    /// Only those that have an open blocker
    #[arg(long)]
    blocked: bool,
    /// The most tickets to show
    #[arg(long, default_value_t = 50, value_name = "N")]
    limit: usize,
}

#[derive(clap::Args)]
struct Fields {
    /// Markdown, or - to read it from stdin
    #[arg(long, short)]
    description: Option<String>,
    /// urgent, high, medium, low or none
    #[arg(long)]
    priority: Option<Priority>,
    /// A label to add. Repeat it for more
    #[arg(long)]
    label: Vec<String>,
    /// An agent's name, a person's e-mail address, or `me`
    #[arg(long)]
    assignee: Option<String>,
    #[arg(long)]
    project: Option<String>,
    #[arg(long, value_name = "KEY")]
    parent: Option<String>,
    #[arg(long, value_name = "YYYY-MM-DD")]
    due: Option<String>,
    #[arg(long, value_name = "YYYY-MM-DD")]
    start: Option<String>,
    #[arg(long, value_name = "POINTS")]
    estimate: Option<String>,
}

fn or_stdin(text: String) -> io::Result<String> {
    if text == "-" { io::read_to_string(io::stdin()) } else { Ok(text) }
}

/// Left out, cleared, or set.
fn setting<T: From<String>>(given: Option<String>) -> Option<Option<T>> {
    given.map(|given| (given != TicketFilter::NONE).then(|| given.into()))
}

fn parsed<T: FromStr<Err: Display>>(flag: &str, given: Option<String>) -> Result<Option<Option<T>>> {
    let parse = |text: String| text.parse().map_err(|why| anyhow!("{flag} cannot be \"{text}\": {why}"));
    setting(given).map(|text| text.map(parse).transpose()).transpose()
}

impl Fields {
    fn patch(self) -> Result<TicketPatch> {
        Ok(TicketPatch {
            description: self.description.map(or_stdin).transpose()?,
            priority: self.priority,
            add_labels: self.label,
            assignee: setting(self.assignee),
            project: setting(self.project),
            parent: setting(self.parent),
            due_date: parsed("--due", self.due)?,
            start_date: parsed("--start", self.start)?,
            estimate: parsed("--estimate", self.estimate)?,
            ..TicketPatch::default()
        })
    }
}

impl Tickets {
    pub async fn run(self, storage: &Storage, output: Output) -> Result<()> {
        let api = self.server.connect(storage).await?;
        match self.verb {
            Verb::List(list) => list.run(&api, output).await,
            Verb::Show { key } => show(&api, &key, output).await,
            Verb::Create { title, fields } => {
                let patch = fields.patch()?;
                let new = CreateTicket {
                    description: patch.description,
                    priority: patch.priority,
                    labels: Some(patch.add_labels),
                    assignee: patch.assignee.flatten(),
                    project: patch.project.flatten(),
                    parent: patch.parent.flatten(),
                    due_date: patch.due_date.flatten(),
                    start_date: patch.start_date.flatten(),
                    estimate: patch.estimate.flatten(),
                    ..CreateTicket::titled(title)
                };
                let ticket: Ticket = api.send(Method::POST, &["tickets"], &new).await?;
                screen::print(output, &ticket, &format!("Created {}.", ticket.key))
            }
            Verb::Edit { key, title, fields, remove_label } => {
                let patch = TicketPatch { title, remove_labels: remove_label, ..fields.patch()? };
                ensure!(patch != TicketPatch::default(), "say what to change, as with --title");
                let expected_version = Some(api.get::<Ticket>(&["tickets", &key]).await?.version);
                let ticket: Ticket =
                    api.send(Method::PATCH, &["tickets", &key], &TicketPatch { expected_version, ..patch }).await?;
                screen::print(output, &ticket, &format!("Saved {}.", ticket.key))
            }
            Verb::Status { key, status, reason } => {
                let force =
                    status != Status::Failed && api.get::<Principal>(&["me"]).await?.kind == PrincipalKind::Human;
                let expected_version = Some(api.get::<Ticket>(&["tickets", &key]).await?.version);
                let change = StatusChange { status, force, reason, expected_version };
                let StatusOutcome { ticket, allowed, .. } =
                    api.send(Method::POST, &["tickets", &key, "status"], &change).await?;
                ensure!(
                    ticket.status == status,
                    "{} stays {}. From there it can go to: {}",
                    ticket.key,
                    ticket.status,
                    AnyOf(allowed)
                );
                screen::print(output, &ticket, &format!("{} is {}.", ticket.key, status.label().to_lowercase()))
            }
            Verb::Comment { key, text } => {
                let posted: Message = api
                    .send(Method::POST, &["tickets", &key, "comments"], &json!({ "content": or_stdin(text)? }))
                    .await?;
                screen::print(output, &posted, &format!("Commented on {key}."))
            }
            Verb::Link { key, relation, target } => {
                let link: Relation = api
                    .send(Method::POST, &["tickets", &key, "links"], &json!({ "type": relation, "target": target }))
                    .await?;
                screen::print(output, &link, &format!("{key}: {} {}.", link.kind.label().to_lowercase(), link.name()))
            }
            Verb::Dispatch { key, agent, message, when } => {
                let work = Assign {
                    description: message.map(or_stdin).transpose()?,
                    when,
                    ..Assign::ticket(agent.into(), key.into())
                };
                let run: Assignment = api.send(Method::POST, &["assignments"], &work).await?;
                screen::print(
                    output,
                    &run,
                    &format!(
                        "{} has {} ({}). `baton logs --follow {}` shows its run.",
                        run.agent, run.channel, run.status, run.channel
                    ),
                )
            }
        }
    }
}

impl List {
    async fn run(self, api: &Api, output: Output) -> Result<()> {
        let filter = TicketFilter {
            q: self.words,
            status: self.status,
            assignee: self.assignee.map(Into::into),
            label: self.label,
            project: self.project.map(Into::into),
            parent: self.parent.map(Into::into),
            ready: self.ready.then_some(true),
            blocked: self.blocked.then_some(true),
            ..TicketFilter::default()
        };
        let page = api.list::<TicketRow>(&["tickets"], &filter, self.limit).await?;
        let row = |it: &TicketRow| {
            let assignee = it.assignee.as_ref().map_or("-", |assignee| &assignee.name);
            [&it.key, it.status.as_str(), it.priority.as_str(), assignee, &it.title].map(str::to_owned)
        };
        let table = screen::table(["KEY", "STATUS", "PRIORITY", "ASSIGNEE", "TITLE"], page.items.iter().map(row));
        screen::print(output, &page, if page.items.is_empty() { "No ticket matches." } else { &table })?;
        screen::remark_if_cut(page.next_cursor.as_ref());
        Ok(())
    }
}

async fn show(api: &Api, key: &str, output: Output) -> Result<()> {
    let ticket: Ticket = api.get(&["tickets", key]).await?;
    let relations = api.list::<Relation>(&["tickets", key, "relations"], &(), usize::MAX).await?.items;
    let comments = api.list::<Message>(&["tickets", key, "comments"], &(), usize::MAX).await?.items;
    let facts = [
        ("Priority", Some(ticket.priority.label().to_owned())),
        ("Assignee", ticket.assignee.as_ref().map(|it| it.name.clone())),
        ("Project", ticket.project.as_ref().map(|it| it.name.clone())),
        ("Labels", Some(ticket.labels.join(", ")).filter(|labels| !labels.is_empty())),
        ("Estimate", ticket.estimate.map(|points| points.to_string())),
        ("Start", ticket.start_date.map(|day| day.to_string())),
        ("Due", ticket.due_date.map(|day| day.to_string())),
    ];
    let facts = (facts.into_iter().filter_map(|(name, value)| Some([name.to_owned(), value?])))
        .chain(
            relations
                .iter()
                .map(|it| [it.kind.label().to_owned(), format!("{} {} ({})", it.name(), it.title, it.status)]),
        )
        .chain(ticket.linked_prs.iter().map(|url| ["Pull request".to_owned(), url.clone()]));
    let mut parts = vec![
        format!("{} {}", ticket.key, ticket.title),
        screen::table(["Status", ticket.status.label()], facts),
        ticket.description.clone(),
    ];
    parts.extend(
        comments
            .iter()
            .map(|it| format!("== {}, {}\n{}", it.author_name, it.created_at.strftime("%F %R UTC"), it.content)),
    );
    parts.retain(|part| !part.is_empty());

    let mut whole = json!(ticket);
    (whole["relations"], whole["comments"]) = (json!(relations), json!(comments));
    screen::print(output, &whole, &parts.join("\n\n"))
}
