//! A workspace, its slug, and the ticket keys made from it.

use serde::{Deserialize, Serialize};

use crate::{Refusal, ids::WorkspaceId, limits};

/// For a name without Latin letters or digits.
pub const MADE_UP_SLUG: &str = "team";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Workspace {
    pub id: WorkspaceId,
    pub slug: String,
    pub name: String,
    /// What its ticket keys start with: `ACME` in `ACME-12`.
    pub key_prefix: String,
}

impl Workspace {
    pub fn ticket_key(&self, number: i64) -> String {
        format!("{}-{number}", self.key_prefix)
    }

    /// The number in one of this workspace's keys, written in either case.
    pub fn ticket_number(&self, key: &str) -> Option<i64> {
        let (prefix, digits) = key.split_once('-')?;
        let ours = prefix.eq_ignore_ascii_case(&self.key_prefix) && digits.bytes().all(|byte| byte.is_ascii_digit());
        digits.parse().ok().filter(|_| ours)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct NewWorkspace {
    pub name: String,
    /// Made from the name when empty.
    pub slug: String,
}

impl NewWorkspace {
    pub fn build(&self, id: WorkspaceId) -> Result<Workspace, Refusal> {
        let name = limits::line("workspace's name", &self.name, limits::NAME_CHARS)?;
        let slug = match self.slug.trim() {
            "" => slug_from(&name),
            slug => slug.to_ascii_lowercase(),
        };
        let well_formed = (1..=40).contains(&slug.len())
            && !slug.starts_with('-')
            && slug.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        if !well_formed {
            return Err(Refusal::invalid("A workspace's slug is 1 to 40 letters, digits and hyphens, like \"acme\"."));
        }
        let key_prefix =
            slug.chars().take_while(char::is_ascii_alphanumeric).take(8).collect::<String>().to_uppercase();
        Ok(Workspace { id, slug, name, key_prefix })
    }
}

/// The slug that a workspace of this name gets by default.
pub fn slug_from(name: &str) -> String {
    let folded = crate::search::fold(name);
    let words: Vec<_> = folded.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() {
        return MADE_UP_SLUG.to_owned();
    }
    format!("{:.40}", words.join("-")).trim_end_matches('-').to_owned()
}
