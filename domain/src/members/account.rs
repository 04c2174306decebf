//! A person's account, which spans workspaces.

use serde::{Deserialize, Serialize};

use super::{NewWorkspace, Role, Workspace};
use crate::{
    Refusal,
    ids::{PrincipalId, UserId},
    limits,
};

pub const PASSWORD_CHARS: std::ops::RangeInclusive<usize> = 8..=1024;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Account {
    pub id: UserId,
    pub email: String,
    pub name: String,
    /// Rises when the password changes. A session from an earlier epoch is void.
    pub session_epoch: i64,
}

// The types that hold a password are not `Debug`, so that none can reach a log.

#[derive(Clone)]
pub struct NewAccount {
    pub email: String,
    pub name: String,
    pub password: String,
}

impl NewAccount {
    pub fn build(&self, id: UserId) -> Result<Account, Refusal> {
        let name = limits::line("name", &self.name, limits::NAME_CHARS)?;
        let email = email_address(&self.email)?;
        check_password(&self.password)?;
        Ok(Account { id, email, name, session_epoch: 0 })
    }
}

/// A person as an OpenID Connect provider vouches for them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Identity {
    pub issuer: String,
    /// Names the person at the issuer for good, which an address does not.
    pub subject: String,
    pub email: Option<String>,
    pub email_verified: bool,
    pub name: Option<String>,
}

impl Identity {
    /// Whether the provider gives this address, or none at all.
    pub fn could_have(&self, address: &str) -> bool {
        self.email.as_deref().is_none_or(|own| email_address(own).is_ok_and(|own| own == address))
    }

    pub fn unverified() -> Refusal {
        Refusal::forbidden(
            "Your provider did not give a verified e-mail address for you. Open your invitation's link or, if you have an \
             account, sign in with its password first, and then continue with your provider.",
        )
    }

    /// The account that this person would have. Without an invitation's link, only a verified address will do.
    pub fn account(&self, password: String, has_link: bool) -> Result<NewAccount, Refusal> {
        let email = self.email.as_deref().filter(|_| self.email_verified || has_link).ok_or_else(Self::unverified)?;
        let email = email_address(email)?;
        let name = self.name.as_deref().filter(|name| !name.trim().is_empty()).unwrap_or(&email);
        Ok(NewAccount { name: limits::clipped(name, limits::NAME_CHARS - 1), email, password })
    }
}

/// The first account and workspace of an empty server.
#[derive(Clone)]
pub struct SetUp {
    pub account: NewAccount,
    pub workspace: NewWorkspace,
}

/// A person whom the operator adds to a workspace, which is made if need be.
#[derive(Clone)]
pub struct NewUser {
    pub account: NewAccount,
    pub workspace: String,
    pub role: Role,
}

#[derive(Clone, Serialize)]
pub struct CreatedUser {
    /// The person as a principal of the workspace.
    pub id: PrincipalId,
    pub token: String,
    pub role: Role,
    pub account: Account,
    pub workspace: Workspace,
}

/// Who takes up an invitation.
#[derive(Clone)]
pub enum Joiner {
    Account(UserId),
    New(NewAccount),
}

/// The address as it is stored and compared: trimmed and in lower case.
pub fn email_address(text: &str) -> Result<String, Refusal> {
    let email = limits::line("e-mail address", text, 254)?.to_lowercase();
    match email.split_once('@') {
        Some((user, host)) if !user.is_empty() && !host.is_empty() && !email.contains(char::is_whitespace) => Ok(email),
        _ => Err(Refusal::invalid(format!("\"{email}\" is not an e-mail address."))),
    }
}

pub fn check_password(password: &str) -> Result<(), Refusal> {
    if PASSWORD_CHARS.contains(&password.chars().count()) {
        return Ok(());
    }
    Err(Refusal::invalid(format!("A password has {} to {} characters.", PASSWORD_CHARS.start(), PASSWORD_CHARS.end())))
}
