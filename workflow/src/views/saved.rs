//! Saved views. Another person's personal view is never loaded, so no answer can tell of it.

use baton_domain::{
    Refusal,
    ids::{ProjectId, ViewId},
    iterations::Cadence,
    labels::{is_same_label, list_of_labels, replace_label},
    members::Actor,
    projects::Project,
    search::{Query, fold},
    views::{DeleteView, EditView, SaveView, SavedView, ViewPatch, ViewSettings, view_event},
};

use crate::{
    Baton, Result,
    audit::Entry,
    command::Handle,
    command::{Reader, Writer},
    secrets::new_id,
    tickets::{Meant, Named},
};

const VIEW: &str = "id, version, owner_id, name, shared, query";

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
        let query = sql!("SELECT {VIEW} FROM @views WHERE (shared = 1 OR owner_id = ?)", self.actor.id());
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
        self.select(&settings.filter).await?;
        let filter = &mut settings.filter;
        for list in [&mut filter.assignee, &mut filter.not_assignee].into_iter().flatten() {
            *list = self.by_ids(Named::Assignee, list.as_str()).await?.into();
        }
        for list in [&mut filter.project, &mut filter.not_project].into_iter().flatten() {
            *list = self.by_ids(Named::Project, list.as_str()).await?.into();
        }
        for list in [&mut filter.iteration, &mut filter.not_iteration].into_iter().flatten() {
            *list = self.by_ids(Named::Iteration, list.as_str()).await?.into();
        }
        Ok(settings.to_string())
    }

    /// Words whose meaning depends on the reader or the day stay as they are.
    async fn by_ids(&mut self, named: Named, list: &str) -> Result<String> {
        let is_relative = |name: &str| match named {
            Named::Assignee => name == "me",
            Named::Iteration => [Cadence::CURRENT, Cadence::NEXT].contains(&name),
            Named::Project => false,
        };
        let kept = |(name, meant): (&str, Meant)| {
            meant.id().filter(|_| !is_relative(name)).map_or_else(|| name.to_owned(), |id| id.to_string())
        };
        Ok(self.meant_by(named, list).await?.into_iter().map(kept).collect::<Vec<_>>().join(","))
    }

    /// Which of a view's projects are private. Of a lone one, that need not be known.
    async fn private_among(&mut self, view: &SavedView) -> Result<Vec<ProjectId>> {
        let named = view.projects();
        let private = sql!("SELECT project_id FROM @private_projects WHERE project_id IN ?", named.as_slice());
        if named.len() > 1 { self.db.all(private).await } else { Ok(Vec::new()) }
    }
}

impl Writer {
    /// In everyone's views, personal ones too.
    pub async fn rename_label_in_views(&mut self, old: &str, new: &str) -> Result<()> {
        let naming = sql!("SELECT {VIEW} FROM @all_views WHERE query LIKE '%label=%'");
        for before in self.db.all::<SavedView>(naming).await? {
            let mut settings: ViewSettings = before.query.parse()?;
            for list in [&mut settings.filter.label, &mut settings.filter.not_label].into_iter().flatten() {
                let names: Vec<_> = if is_same_label(list, old) {
                    vec![list.clone()]
                } else {
                    list.split(',').map(|name| name.trim().into()).collect()
                };
                *list = list_of_labels(&replace_label(&names, old, Some(new)))?;
            }
            // As an edit, so that a page that has the old name does not save it back unawares.
            let mut view = SavedView { query: settings.to_string(), ..before.clone() };
            self.revise(&before, &mut view, None).await?;
            let edit = columns! { query: view.query, version: view.version }.assignments();
            self.db.execute(sql!("UPDATE views SET ? WHERE id = ?", edit, view.id)).await?;
        }
        Ok(())
    }

    /// In everyone's views, personal ones too. One that showed only this project goes with it, and so does a shared one that
    /// its privacy has hidden.
    pub async fn forget_project_in_views(&mut self, project: &Project) -> Result<()> {
        let (is_private, project) = (project.is_private(), project.id);
        let naming = sql!("SELECT {VIEW} FROM @all_views WHERE query LIKE ?", format!("%{project}%"));
        for view in self.db.all::<SavedView>(naming).await? {
            if let Some(query) = view.query_without(project).filter(|_| !(is_private && view.shared)) {
                let view = SavedView { query, ..view };
                let home = view.home(&self.seeing_all().private_among(&view).await?);
                let rest = columns! { query: view.query, project_id: home };
                self.db.execute(sql!("UPDATE views SET ? WHERE id = ?", rest.assignments(), view.id)).await?;
            } else {
                self.remove_view(&view).await?;
            }
        }
        Ok(())
    }

    async fn remove_view(&mut self, view: &SavedView) -> Result<()> {
        let home = self.db.one(sql!("DELETE FROM views WHERE id = ? RETURNING project_id", view.id)).await?;
        self.forget_versions(view.id).await?;
        self.record_view(Some(view), None, home).await
    }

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
        let private = self.private_among(&view).await?;
        view.check_audience(&private)?;
        let home = view.home(&private);
        let row = columns! {
            workspace_id: self.workspace,
            version: view.version,
            owner_id: view.owner_id,
            name: view.name,
            shared: view.shared,
            query: view.query,
            project_id: home,
        };
        self.db.execute(columns! { id: view.id }.upsert_into("views", row)).await?;
        self.record_view(before, Some(&view), home).await?;
        Ok(view)
    }

    async fn record_view(
        &mut self,
        before: Option<&SavedView>,
        after: Option<&SavedView>,
        home: Option<ProjectId>,
    ) -> Result<()> {
        let Some((kind, name, changes)) = view_event(before, after) else { return Ok(()) };
        let project = home.or_else(|| before?.projects().first().copied());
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
        writer.remove_view(&view).await
    }
}
