//! `baton admin`: what the operator does without signing in.

use std::io;

use anyhow::{Context, Result, ensure};
use baton_domain::members::{NewAccount, NewUser, Role, Via};
use clap::builder::BoolishValueParser;
use serde_json::json;

use super::output::progress;
use super::{Output, Storage};
use crate::shared_settings;

#[derive(clap::Subcommand)]
pub enum Admin {
    /// Add a person to a workspace, which is made if need be, and print their id and an API token
    CreateUser(CreateUser),
    /// Set a person's password, and sign them out everywhere
    ResetPassword(ResetPassword),
    /// Fill a workspace with made-up tickets, links, projects and history, for benchmarks
    Seed(Seed),
    /// Make this secret key and store of files the ones that every node must have
    AdoptSettings,
}

impl Admin {
    pub async fn run(self, storage: &Storage, output: Output) -> Result<()> {
        match self {
            Self::CreateUser(command) => command.run(storage, output).await,
            Self::ResetPassword(command) => command.run(storage, output).await,
            Self::Seed(command) => command.run(storage, output).await,
            Self::AdoptSettings => {
                let (baton, store) = (storage.open().await?, storage.artifacts()?.open().await?);
                shared_settings::adopt(&baton, &storage.secret_key()?, &store).await?;
                output
                    .print(&json!({ "adopted": true }), "Every node must now have this secret key and store of files.")
            }
        }
    }
}

#[derive(clap::Args)]
pub struct CreateUser {
    /// The address that they sign in with
    #[arg(long, env = "BATON_EMAIL")]
    email: String,
    /// The name that others see
    #[arg(long, env = "BATON_NAME")]
    name: String,
    /// The workspace to add them to
    #[arg(long, env = "BATON_WORKSPACE", value_name = "SLUG")]
    workspace: String,
    /// owner, admin, member, viewer or guest
    #[arg(long, env = "BATON_ROLE", default_value_t = Role::Owner)]
    role: Role,
    #[command(flatten)]
    password: Password,
}

impl CreateUser {
    async fn run(self, storage: &Storage, output: Output) -> Result<()> {
        let account = NewAccount { email: self.email, name: self.name, password: self.password.read()? };
        let new = NewUser { account, workspace: self.workspace, role: self.role };
        let user = storage.open_or_begin().await?.create_user(new).await?;
        let text =
            format!("id: {}\ntoken: {}\nworkspace: {}\nrole: {}", user.id, user.token, user.workspace.slug, user.role);
        output.print(&user, text)
    }
}

#[derive(clap::Args)]
pub struct ResetPassword {
    /// The address that they sign in with
    #[arg(long, env = "BATON_EMAIL")]
    email: String,
    #[command(flatten)]
    password: Password,
}

impl ResetPassword {
    async fn run(self, storage: &Storage, output: Output) -> Result<()> {
        let password = self.password.read()?;
        storage.open().await?.reset_password(&self.email, &password).await?;
        output.print(&json!({ "email": self.email }), format_args!("{} has a new password.", self.email))
    }
}

#[derive(clap::Args)]
pub struct Seed {
    /// The workspace to fill
    #[arg(long, env = "BATON_WORKSPACE", value_name = "SLUG")]
    workspace: String,
    /// How many tickets to add
    #[arg(long, env = "BATON_TICKETS", value_name = "N")]
    tickets: usize,
}

impl Seed {
    async fn run(self, storage: &Storage, output: Output) -> Result<()> {
        let (baton, actor) = storage.open_workspace(&self.workspace, Via::CommandLine).await?;
        baton.seed(&actor, self.tickets, progress()).await?;
        output.print(&json!({ "created": self.tickets }), format_args!("created: {}", self.tickets))
    }
}

/// A password is never an argument, where other users and the shell's history could see it.
#[derive(clap::Args)]
struct Password {
    /// Read the password from the first line of stdin (required)
    #[arg(long, env = "BATON_PASSWORD_STDIN", value_parser = BoolishValueParser::new())]
    password_stdin: bool,
}

impl Password {
    fn read(&self) -> Result<String> {
        ensure!(self.password_stdin, "give --password-stdin, and the password on stdin");
        io::stdin().lines().next().context("stdin holds no password")?.context("cannot read the password")
    }
}
