//! Founding a workspace: by set-up, by a signed-in person, or by the operator.

use baton_domain::members::Access;
use baton_domain::{
    Code, Refusal,
    audit::{Change, EventKind, Field, GENESIS},
    ids::UserId,
    limits,
    members::{
        Account, Actor, CreateToken, CreatedUser, MADE_UP_SLUG, NewUser, NewWorkspace, RenameWorkspace, Role, SetUp,
        Via, Workspace,
    },
};

use super::{WORKSPACE, accounts::Registration};
use crate::{
    Baton, Error, Result,
    audit::Entry,
    command::Handle,
    command::Writer,
    search,
    secrets::new_id,
    store::{Connection, Dialect},
};

impl Baton {
    /// Makes the first account and its workspace. Of any number of calls, one succeeds.
    pub async fn set_up(&self, set_up: SetUp) -> Result<(Account, Workspace)> {
        let registration = Registration::new(&set_up.account).await?;
        let mut db = self.begin_founding().await?;
        if db.exists(sql!("users")).await? {
            return Err(Refusal::forbidden("This server is set up already. Sign in, or ask for an invitation.").into());
        }
        let account = registration.store(&mut db, self.now()).await?;
        let workspace = self.found_for(db, &account, &set_up.workspace).await?;
        Ok((account, workspace))
    }

    pub async fn create_workspace(&self, user: UserId, new: NewWorkspace) -> Result<Workspace> {
        let account = self.existing_account(user).await?;
        self.found_for(self.begin_founding().await?, &account, &new).await
    }

    /// Adds a person to a workspace, making either if need be. An existing account keeps its name and password.
    pub async fn create_user(&self, new: NewUser) -> Result<CreatedUser> {
        let registration = Registration::new(&new.account).await?;
        let existing = self.credentials(&registration.account.email).await?;
        let mut db = self.begin_founding().await?;
        let account = match existing {
            Some((account, _)) => account,
            None => registration.store(&mut db, self.now()).await?,
        };
        let slug = new.workspace.trim().to_ascii_lowercase();
        let query = sql!("SELECT {WORKSPACE} FROM workspaces w WHERE w.slug = ?", slug);
        let mut writer = match db.first(query).await? {
            Some(workspace) => self.writer_on(db, &Actor::system(workspace, Via::CommandLine)).await?,
            None if !new.role.allows(Access::Owner) => {
                let detail = format!("There is no workspace \"{slug}\", and a new one needs an owner first.");
                return Err(Refusal::invalid(detail).into());
            }
            None => self.found(db, &NewWorkspace { name: new.workspace, slug }, Via::CommandLine).await?,
        };
        let member = writer.admit(&account, new.role).await?;
        let token = CreateToken { name: "Command line".into(), holder: Some(member.id.into()) };
        let token = token.handle(&mut writer).await?.token.ok_or_else(|| Error::fault("a new token has no secret"))?;
        let workspace = writer.actor.workspace.clone();
        writer.commit().await?;
        Ok(CreatedUser { id: member.id, token: token.0, role: member.role, account, workspace })
    }

    /// In the order in which the person joined them.
    pub async fn workspaces_of(&self, user: UserId) -> Result<Vec<Workspace>> {
        let query = sql!(
            "SELECT {WORKSPACE} FROM principals p JOIN workspaces w ON w.id = p.workspace_id
             WHERE p.user_id = ? AND p.removed_at IS NULL ORDER BY p.id",
            user
        );
        self.pools().read().await?.all(query).await
    }

    /// A transaction in which nobody else can found a workspace.
    async fn begin_founding(&self) -> Result<Connection> {
        let mut db = self.pools().begin().await?;
        if db.dialect() == Dialect::Postgres {
            db.execute(sql!("SELECT pg_advisory_xact_lock(hashtext('baton: founding'))")).await?;
        }
        Ok(db)
    }

    async fn found_for(&self, db: Connection, owner: &Account, new: &NewWorkspace) -> Result<Workspace> {
        let mut writer = self.found(db, new, Via::Page).await?;
        writer.admit(owner, Role::Owner).await?;
        let workspace = writer.actor.workspace.clone();
        writer.commit().await?;
        Ok(workspace)
    }

    async fn found(&self, mut db: Connection, new: &NewWorkspace, via: Via) -> Result<Writer> {
        let mut workspace = new.build(new_id())?;
        let ordinal: i64 = db.one(sql!("SELECT COALESCE(MAX(ordinal), 0) + 1 FROM workspaces")).await?;
        let taken = |slug: &str| sql!("workspaces WHERE slug = ?", slug);
        if new.slug.trim().is_empty() && workspace.slug == MADE_UP_SLUG && db.exists(taken(MADE_UP_SLUG)).await? {
            workspace.slug = format!("{MADE_UP_SLUG}-{ordinal}");
        }
        if db.exists(taken(&workspace.slug)).await? {
            let detail = format!("The slug \"{}\" is taken. Choose another.", workspace.slug);
            return Err(Refusal::new(Code::AlreadyExists, detail).into());
        }
        search::check_capacity(ordinal, 0, 0)?;
        let row = columns! {
            id: workspace.id,
            ordinal: ordinal,
            slug: workspace.slug,
            name: workspace.name,
            key_prefix: workspace.key_prefix,
            last_number: 0_i64,
            last_seq: 0_i64,
            last_hash: GENESIS,
            created_at: self.now(),
        };
        db.execute(row.insert_into("workspaces")).await?;
        let created = Entry::new(EventKind::WorkspaceCreated, &workspace.name);
        let mut writer = self.writer_on(db, &Actor::system(workspace, via)).await?;
        writer.record(created).await?;
        Ok(writer)
    }
}

impl Handle for RenameWorkspace {
    async fn handle(self, writer: &mut Writer) -> Result<Workspace> {
        let name = limits::line("workspace's name", &self.name, limits::NAME_CHARS)?;
        let id = writer.workspace;
        let before: Workspace = writer.db.one(sql!("SELECT {WORKSPACE} FROM workspaces w WHERE w.id = ?", id)).await?;
        self.check_seen(&before.name)?;
        if let Some(change) = Change::between(Field::Name, &before.name, &name) {
            writer.db.execute(sql!("UPDATE workspaces SET name = ? WHERE id = ?", name, id)).await?;
            writer.record(Entry::new(EventKind::WorkspaceUpdated, &name).changes([change])).await?;
        }
        Ok(Workspace { name, ..before })
    }
}
