//! Saved views. Another person's personal view is never loaded, so no answer can tell of it.

use baton_domain::{
    Refusal,
    ids::ViewId,
    members::Actor,
    search::{Query, fold},
    views::{DeleteView, EditView, SaveView, SavedView, ViewPatch, ViewSettings, view_event},
};

use crate::{
    Baton, Result,
    audit::Entry,
    command::Handle,
    command::{Reader, Writer},
    secrets::new_id,
};

load_fields!(SavedView { id, version, owner_id, name, shared, query });

impl Baton {
    /// The actor's personal views and then the shared ones, each by name.
    pub async fn views(&self, actor: &Actor) -> Result<Vec<SavedView>> {
        self.reader(actor).await?.views().await
    }

    pub async fn view(&self, actor: &Actor, id: ViewId) -> Result<SavedView> {
        self.reader(actor).await?.view(id).await
    }
}

impl Reader {
    pub async fn views(&mut self) -> Result<Vec<SavedView>> {
        let query = sql!(
            "SELECT id, version, owner_id, name, shared, query FROM @views
             WHERE (shared = 1 OR owner_id = ?)",
            self.actor.id()
        );
        let mut views: Vec<SavedView> = self.db.all(query).await?;
        views.sort_by_cached_key(|view| (view.shared, fold(&view.name)));
        Ok(views)
    }

    async fn view(&mut self, id: ViewId) -> Result<SavedView> {
        Ok(self.views().await?.into_iter().find(|view| view.id == id).ok_or_else(|| Refusal::not_found("view", id))?)
    }

    /// The query as it is kept: checked, and with ids for names, so that it outlasts a renaming.
    async fn lasting(&mut self, query: &str) -> Result<String> {
        let mut settings: ViewSettings = query.parse()?;
        settings.filter.q.as_deref().map(Query::parse).transpose()?;
        let (selection, filter) = (self.select(&settings.filter).await?, &mut settings.filter);
        if let Some(project) = selection.project.flatten() {
            filter.project = Some(project.into());
        }
        if let Some(assignee) = selection.assignee.flatten().filter(|_| filter.assignee != Some("me".into())) {
            filter.assignee = Some(assignee.into());
        }
        Ok(settings.to_string())
    }
}

impl Writer {
    async fn store_view(
        &mut self,
        before: Option<&SavedView>,
        view: SavedView,
        expected: Option<i64>,
    ) -> Result<SavedView> {
        let visible = self.views().await?;
        let mut view = view.checked(&self.actor, &visible)?;
        if let Some(before) = before {
            self.revise(before, &mut view, expected).await?;
        }
        let row = columns! {
            workspace_id: self.workspace,
            version: view.version,
            owner_id: view.owner_id,
            name: view.name,
            shared: view.shared,
            query: view.query, project_id: view.project(),
        };
        self.db.execute(columns! { id: view.id }.upsert_into("views", row)).await?;
        self.record_view(before, Some(&view)).await?;
        Ok(view)
    }

    async fn record_view(&mut self, before: Option<&SavedView>, after: Option<&SavedView>) -> Result<()> {
        let Some((kind, name, changes)) = view_event(before, after) else { return Ok(()) };
        let project = after.into_iter().chain(before).find_map(SavedView::project);
        self.record(Entry::new(kind, name).or_project(project).changes(changes)).await.map(drop)
    }
}

impl Handle for SaveView {
    async fn handle(self, writer: &mut Writer) -> Result<SavedView> {
        let owner_id = writer.actor.id().ok_or_else(|| Refusal::forbidden("Only a person can save a view."))?;
        let query = writer.lasting(&self.query).await?;
        let view = SavedView { id: new_id(), version: 1, owner_id, name: self.name, shared: self.shared, query };
        writer.store_view(None, view, None).await
    }
}

impl Handle for EditView {
    async fn handle(self, writer: &mut Writer) -> Result<SavedView> {
        let before = writer.view(self.view).await?;
        before.check_editor(&writer.actor)?;
        let (ViewPatch { expected_version, name, shared, query }, mut after) = (self.patch, before.clone());
        after.name = name.unwrap_or(after.name);
        after.shared = shared.unwrap_or(after.shared);
        if let Some(query) = query {
            after.query = writer.lasting(&query).await?;
        }
        writer.store_view(Some(&before), after, expected_version).await
    }
}

impl Handle for DeleteView {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let view = writer.view(self.view).await?;
        view.check_editor(&writer.actor)?;
        writer.db.execute(sql!("DELETE FROM views WHERE id = ?", view.id)).await?;
        writer.forget_versions(view.id).await?;
        writer.record_view(Some(&view), None).await
    }
}
