//! Linear's GraphQL API, for one team.

mod graphql;
mod nodes;

use async_trait::async_trait;
use baton_domain::audit::Field;
use baton_domain::labels::is_same_label;
use baton_domain::sync::{Fate, Mirror, Provider, RemoteComment, RemoteName, RemoteTicket};
use baton_domain::tickets::{Priority, Status};
use jiff::Timestamp;
use serde_json::{Map, Value, json};
use tokio::sync::OnceCell;
use uuid::Uuid;

use self::graphql::query;
use self::nodes::{COMMENT, Comment, ISSUE, Issue, Label, Nodes, State, Team};
use crate::remote::{Batch, Found, Http, RemoteError, Result, Tracker};

const PAGE: &str = "first: 50, after: $after, includeArchived: true, orderBy: updatedAt";
const PAGE_INFO: &str = "pageInfo { hasNextPage endCursor }";
const PAGE_VARIABLES: &str = "$team: String!, $since: DateTimeOrDuration!, $after: String";

pub struct Linear {
    http: Http,
    key: String,
    team: OnceCell<Team>,
}

impl Linear {
    pub fn new(http: Http, key: &str) -> Self {
        Self { http, key: key.to_owned(), team: OnceCell::new() }
    }

    async fn team(&self) -> Result<&Team> {
        const TEAM: &str = "query ($team: String!) { answer: teams(first: 1, filter: { key: { eq: $team } }) {
            nodes { id states(first: 100) { nodes { id name type position } } } } }";
        let find = || async {
            let mut teams: Nodes<Team> = query(&self.http, TEAM, json!({ "team": self.key })).await?;
            teams
                .nodes
                .pop()
                .ok_or_else(|| RemoteError::Stopped(format!("This key can see no team {} in Linear.", self.key)))
        };
        self.team.get_or_try_init(find).await
    }

    fn page_variables(&self, since: Option<Timestamp>, page: Option<String>) -> Value {
        json!({ "team": self.key, "since": format!("{:.3}", since.unwrap_or_default()), "after": page })
    }

    /// The team's state of that very status if it has one, and otherwise its first of that kind.
    async fn state_for(&self, status: Status) -> Result<&State> {
        let kind = |status| Provider::Linear.state_of(status);
        let states = self.team().await?.states.nodes.iter().filter(|state| kind(state.status()) == kind(status));
        let rank = |state: &State| (state.status() != status, state.status() != kind(status), state.is_special());
        let best = states.min_by(|a, b| rank(a).cmp(&rank(b)).then(a.position.total_cmp(&b.position)));
        best.ok_or_else(|| RemoteError::Refused(format!("The team has no state for \"{}\".", status.label())))
    }

    /// Labels go by id. One that neither the team nor the workspace has is made.
    async fn label_ids(&self, names: &[String]) -> Result<Vec<String>> {
        const FIND: &str =
            "query ($names: [IssueLabelFilter!]) { answer: issueLabels(first: 250, filter: { or: $names }) {
            nodes { id name team { key } } } }";
        const CREATE: &str = "mutation ($input: IssueLabelCreateInput!) {
            answer: issueLabelCreate(input: $input) { made: issueLabel { id name team { key } } } }";
        let in_any_case: Vec<_> = names.iter().map(|name| json!({ "name": { "eqIgnoreCase": name } })).collect();
        let known: Nodes<Label> = query(&self.http, FIND, json!({ "names": in_any_case })).await?;
        let mut ids = Vec::new();
        for name in names {
            let is_ours = |label: &&Label| {
                is_same_label(&label.name, name) && label.team.as_ref().is_none_or(|team| team.key == self.key)
            };
            ids.push(match known.nodes.iter().find(is_ours) {
                Some(label) => label.id.clone(),
                None => {
                    let input = json!({ "input": { "name": name, "teamId": self.team().await?.id } });
                    graphql::mutate::<Label>(&self.http, CREATE, input).await?.id
                }
            });
        }
        Ok(ids)
    }
}

#[async_trait]
impl Tracker for Linear {
    async fn check(&self) -> Result<()> {
        self.team().await.map(drop)
    }

    async fn tickets(&self, since: Option<Timestamp>, page: Option<String>) -> Result<Batch<RemoteTicket>> {
        // A team that cannot be seen would list as empty, as if all of its issues had been deleted.
        self.check().await?;
        let filter = "{ updatedAt: { gte: $since }, team: { key: { eq: $team } } }";
        let text = format!(
            "query ({PAGE_VARIABLES}) {{ answer: issues({PAGE}, filter: {filter}) {{ nodes {{ {ISSUE} }} {PAGE_INFO} }} }}"
        );
        let issues: Nodes<Issue> = query(&self.http, &text, self.page_variables(since, page)).await?;
        let batch = issues.batch(|issue| Some(issue.remote()));
        Ok(Batch { reached: batch.items.iter().map(|ticket| ticket.updated_at).max(), ..batch })
    }

    async fn comments(&self, since: Option<Timestamp>, page: Option<String>) -> Result<Batch<RemoteComment>> {
        let filter = "{ updatedAt: { gte: $since }, issue: { team: { key: { eq: $team } } } }";
        let text = format!(
            "query ({PAGE_VARIABLES}) {{ answer: comments({PAGE}, filter: {filter}) {{ nodes {{ {COMMENT} }} {PAGE_INFO} }} }}"
        );
        let comments: Nodes<Comment> = query(&self.http, &text, self.page_variables(since, page)).await?;
        Ok(comments.batch(Comment::remote))
    }

    async fn ticket(&self, id: &str, _: &str) -> Result<Found> {
        let text = format!("query ($id: String!) {{ answer: issue(id: $id) {{ {ISSUE} }} }}");
        Ok(match query::<Issue>(&self.http, &text, json!({ "id": id })).await {
            Err(RemoteError::Refused(reason)) if reason.contains("Entity not found") => Found::Gone(Fate::Deleted),
            Err(other) => return Err(other),
            Ok(issue) if issue.team.key != self.key => Found::Gone(Fate::Moved),
            Ok(issue) => Found::Here(Box::new(issue.remote())),
        })
    }

    async fn create(&self, token: Uuid, mirror: &Mirror) -> Result<RemoteTicket> {
        let text = format!(
            "mutation ($input: IssueCreateInput!) {{ answer: issueCreate(input: $input) {{ made: issue {{ {ISSUE} }} }} }}"
        );
        let input = json!({ "id": token, "teamId": self.team().await?.id, "title": mirror.title, "description": mirror.description });
        graphql::mutate(&self.http, &text, json!({ "input": input })).await.map(Issue::remote)
    }

    async fn update(&self, ticket: &RemoteName, mirror: &Mirror, fields: &[Field]) -> Result<RemoteTicket> {
        let mut input = Map::new();
        for field in fields {
            let (name, value) = match field {
                Field::Title => ("title", json!(mirror.title)),
                Field::Description => ("description", json!(mirror.description)),
                Field::Status => ("stateId", json!(self.state_for(mirror.status).await?.id)),
                // Baton numbers its priorities as Linear does.
                Field::Priority => ("priority", json!(Priority::ALL.iter().position(|&it| it == mirror.priority))),
                Field::Labels => ("labelIds", json!(self.label_ids(&mirror.labels).await?)),
                Field::DueDate => ("dueDate", json!(mirror.due_date)),
                _ => continue,
            };
            input.insert(name.to_owned(), value);
        }
        let text = format!(
            "mutation ($id: String!, $input: IssueUpdateInput!) {{ answer: issueUpdate(id: $id, input: $input) {{ made: issue {{ {ISSUE} }} }} }}"
        );
        graphql::mutate(&self.http, &text, json!({ "id": ticket.id, "input": input })).await.map(Issue::remote)
    }

    async fn comment(&self, ticket: &RemoteName, token: Uuid, content: &str) -> Result<()> {
        const CREATE: &str =
            "mutation ($input: CommentCreateInput!) { answer: commentCreate(input: $input) { made: comment { id } } }";
        let input = json!({ "input": { "id": token, "issueId": ticket.id, "body": content } });
        graphql::mutate::<Value>(&self.http, CREATE, input).await.map(drop)
    }
}
