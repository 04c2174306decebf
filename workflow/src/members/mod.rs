//! Accounts, workspaces and who is in them.

mod accounts;
mod actors;
mod identities;
mod invitations;
mod membership;
mod sessions;
mod tokens;
mod workspaces;

use baton_domain::members::{Principal, Workspace};

/// The columns of a [`Principal`], from `principals p`.
pub(crate) const PRINCIPAL: &str = "p.id, p.name, p.kind";
/// The columns of a [`Workspace`], from `workspaces w`.
pub(crate) const WORKSPACE: &str = "w.id, w.slug, w.name, w.key_prefix";

load_fields!(Principal { id, name, kind });
load_fields!(Workspace { id, slug, name, key_prefix });

pub use identities::Admission;
