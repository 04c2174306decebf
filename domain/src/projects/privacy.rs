//! Who is in a project, who decides that, and the rule that nothing private becomes public unasked.

use serde::{Deserialize, Serialize};

use super::Project;
use crate::ids::{PrincipalId, PrincipalRef, ProjectRef};
use crate::members::{Access, Actor, Principal, Role};
use crate::{Code, Refusal};

vocabulary! {
    #[derive(Default)]
    pub enum Visibility("visibility") {
        /// Everyone sees it, save guests who are not its members.
        #[default]
        Workspace = "workspace",
        /// Its members, admins and owners see it.
        Private = "private",
    }
}

impl Project {
    /// Whether a person who sees the project decides who else does. Any member who sees a private one is in it.
    pub fn is_kept_by(&self, person: Option<PrincipalId>, role: Role) -> bool {
        let leads = person.is_some() && self.lead.as_ref().map(|lead| lead.id) == person;
        role.allows(Access::Admin) || role.allows(Access::Contributor) && (leads || self.is_private())
    }

    pub fn is_private(&self) -> bool {
        self.visibility == Visibility::Private
    }

    pub fn check_keeper(&self, actor: &Actor) -> Result<(), Refusal> {
        actor.authorize(Access::HumanContributor)?;
        match self.is_kept_by(actor.id(), actor.role) {
            true => Ok(()),
            false => Err(Refusal::forbidden(format!("Only its lead or an admin decides who sees {}.", self.name))),
        }
    }

    /// Decides an edit by what it does to who sees the project. Leading a private one makes someone its member.
    pub fn check_audience(&self, after: &Self, actor: &Actor) -> Result<(), Refusal> {
        let lets_in = after.is_private() && after.lead.is_some() && after.lead != self.lead;
        if lets_in || after.visibility != self.visibility { self.check_keeper(actor) } else { Ok(()) }
    }

    /// People may take themselves out.
    pub fn check_remover(&self, actor: &Actor, member: &Principal) -> Result<(), Refusal> {
        if actor.id() == Some(member.id) { Ok(()) } else { self.check_keeper(actor) }
    }

    /// Who becomes a member by the actor's making it so: a private one's new lead, and whoever has made it private.
    pub fn newcomers(&self, before: &Self, actor: &Actor) -> Vec<Principal> {
        let is_new = !before.is_private();
        let lead = self.lead.clone().filter(|_| is_new || self.lead != before.lead);
        lead.into_iter().chain(actor.principal.clone().filter(|_| is_new)).filter(|_| self.is_private()).collect()
    }
}

/// Decides a change by which `what` would leave a private project for all to see.
pub fn check_making_public(what: &str, confirmed: bool, actor: &Actor) -> Result<(), Refusal> {
    if actor.authorize(Access::HumanContributor).is_err() {
        let detail = format!("That would show {what} to the whole workspace, which only a member can decide. Ask one.");
        return Err(Refusal::forbidden(detail));
    }
    if !confirmed {
        let detail = format!(
            "That would show {what} to the whole workspace, with all comments, files and history. Confirm it with `make_public`."
        );
        return Err(Refusal::new(Code::WouldMakePublic, detail));
    }
    Ok(())
}

/// Lets a person or an agent into a project. Doing so twice does nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AddProjectMember {
    pub project: ProjectRef,
    pub principal: PrincipalRef,
}

/// Takes someone out of a project. People may take themselves out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RemoveProjectMember {
    pub project: ProjectRef,
    pub principal: PrincipalRef,
}
