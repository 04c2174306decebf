//! Answers an agent's requests for permission: from `--allow`, or else by asking a person, one request at a time.

use std::collections::{HashSet, VecDeque};
use std::str::FromStr;

use agent_client_protocol::v1::Responder;
use agent_client_protocol::v1::schema::{
    PermissionOption, PermissionOptionKind, RequestPermissionOutcome, RequestPermissionResponse,
    SelectedPermissionOutcome, ToolCall, ToolKind,
};
use baton_domain::coding::{COMMAND_BYTES, Consent};
use baton_domain::ids::PermissionId;
use baton_domain::limits;
use serde_json::Value;
use uuid::Uuid;

use super::calls;
use crate::agent::runner::run::Run;
use crate::bridge::frames::FromAgent;

const TOOLS: [&str; 10] =
    ["read", "edit", "delete", "move", "search", "execute", "think", "fetch", "switch_mode", "other"];

/// What needs no asking.
#[derive(Clone)]
pub enum Allowance {
    All,
    Tool(String),
    Command(String),
}

impl FromStr for Allowance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.strip_prefix("execute:") {
            Some(command) => Ok(Self::Command(command.to_owned())),
            None if text == "all" => Ok(Self::All),
            None if TOOLS.contains(&text) => Ok(Self::Tool(text.to_owned())),
            None => Err(format!("give all, execute:COMMAND, or a kind of tool: {}", TOOLS.join(", "))),
        }
    }
}

/// opencode asks only about the tools that `OPENCODE_PERMISSION` or its own settings name. This names those that are not allowed.
pub fn opencode_permission(allowed: &[Allowance]) -> String {
    let tools = [("execute", "bash"), ("edit", "edit"), ("fetch", "webfetch")];
    let asked = tools.into_iter().filter(|(tool, _)| !allowed.iter().any(|it| it.covers(tool, None)));
    Value::from_iter(asked.map(|(_, name)| (name, "ask"))).to_string()
}

impl Allowance {
    fn covers(&self, tool: &str, command: Option<&str>) -> bool {
        match self {
            Self::All => true,
            Self::Tool(allowed) => allowed == tool,
            Self::Command(allowed) => tool == "execute" && command == Some(allowed),
        }
    }
}

struct Request {
    tool: String,
    command: String,
    /// Requests with the same are one for "Allow for this run": the same command, or the same tool on the same files.
    likeness: String,
    options: Vec<PermissionOption>,
    responder: Responder<RequestPermissionResponse>,
}

pub struct Gate<'a> {
    run: &'a Run<'a>,
    allowed: &'a [Allowance],
    allowed_for_run: HashSet<String>,
    asked: Option<(PermissionId, Request)>,
    waiting: VecDeque<Request>,
    is_closed: bool,
}

impl<'a> Gate<'a> {
    pub fn new(run: &'a Run<'a>, allowed: &'a [Allowance]) -> Self {
        Self { run, allowed, allowed_for_run: HashSet::new(), asked: None, waiting: VecDeque::new(), is_closed: false }
    }

    pub fn consider(
        &mut self,
        call: &ToolCall,
        options: Vec<PermissionOption>,
        responder: Responder<RequestPermissionResponse>,
    ) {
        let (tool, command) = (calls::tool(call), calls::command(call).unwrap_or_else(|| calls::description(call)));
        let files: Vec<_> = call.locations.iter().map(|it| &it.path).collect();
        let (likeness, command) = match call.kind {
            ToolKind::Read | ToolKind::Edit if !files.is_empty() => {
                (format!("{tool} {files:?}"), limits::clipped(&self.run.secrets.mask(&command), COMMAND_BYTES / 8))
            }
            _ => (format!("{tool} {command}"), command),
        };
        self.waiting.push_back(Request { tool, command, likeness, options, responder });
        self.move_on();
    }

    pub fn answer(&mut self, permission: PermissionId, answer: Consent) {
        let Some((_, request)) = self.asked.take_if(|(id, _)| *id == permission) else { return };
        if answer == Consent::AllowForRun {
            self.allowed_for_run.insert(request.likeness.clone());
        }
        self.settle(request, answer != Consent::Refuse, if answer == Consent::Refuse { "Refused" } else { "Allowed" });
        self.move_on();
    }

    /// A turn that is cancelled must have all its requests answered so.
    pub fn close(&mut self) {
        self.is_closed = true;
        self.waiting.extend(self.asked.take().map(|(_, request)| request));
        self.move_on();
    }

    fn move_on(&mut self) {
        for request in std::mem::take(&mut self.waiting) {
            let command = self.run.secrets.mask(&request.command).replace('\0', "\\0");
            if self.is_closed {
                _ = request.responder.respond(RequestPermissionResponse::new(RequestPermissionOutcome::Cancelled));
            } else if self.allowed.iter().any(|allowance| allowance.covers(&request.tool, Some(&request.command))) {
                self.settle(request, true, "Allowed by --allow");
            } else if self.allowed_for_run.contains(&request.likeness) {
                self.settle(request, true, "Allowed for this run");
            } else if command.len() > COMMAND_BYTES || command.trim().is_empty() {
                self.settle(request, false, "Refused, since it cannot be shown whole to a person");
            } else if self.asked.is_some() {
                self.waiting.push_back(request);
            } else {
                let (assignment_id, permission_id, tool) =
                    (self.run.job.briefing.assignment_id, Uuid::now_v7().into(), request.tool.clone());
                self.run.reports.send(FromAgent::PermissionRequest { assignment_id, permission_id, tool, command });
                self.asked = Some((permission_id, request));
            }
        }
    }

    /// It never chooses "always", which an agent may keep for longer than the run.
    fn settle(&self, Request { command, options, responder, .. }: Request, allows: bool, words: &str) {
        let wanted = if allows { PermissionOptionKind::AllowOnce } else { PermissionOptionKind::RejectOnce };
        let chosen = options.into_iter().find(|option| option.kind == wanted).map(|option| option.option_id);
        let words =
            if allows && chosen.is_none() { "Refused, since the agent offers no way to allow it once" } else { words };
        self.run.notice(&format!("{words}: {}", limits::headline(&self.run.secrets.mask(&command))));
        let outcome = chosen
            .map(SelectedPermissionOutcome::new)
            .map_or(RequestPermissionOutcome::Cancelled, RequestPermissionOutcome::Selected);
        _ = responder.respond(RequestPermissionResponse::new(outcome));
    }
}
