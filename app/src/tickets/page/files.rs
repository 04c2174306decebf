//! The files that a ticket's texts link to, where they can be deleted.

use baton_domain::channels::{Artifact, DeleteArtifact};
use leptos::prelude::*;

use crate::ui::{Confirm, Each, Icon};
use crate::workspace::{may_edit, may_manage, use_workspace};

#[component]
pub fn Files(all: Memo<Vec<Artifact>>) -> impl IntoView {
    let workspace = use_workspace();
    let row = move |file: Artifact| {
        view! {
            <li class="rail-item">
                <a class="cluster" href=workspace.url(&format!("artifacts/{}", file.id)) rel="external">
                    {Icon::File.view()}
                    <span class="truncate">{file.filename.clone()}</span>
                </a>
                {delete_button(&file)}
            </li>
        }
    };
    let has_files = Memo::new(move |_| !all.read().is_empty());
    move || {
        has_files.get().then(|| {
            view! {
                <section aria-label="Files">
                    <div class="section-heading">
                        <h2>"Files"</h2>
                    </div>
                    <ul>
                        <Each each=move || all.get() key=|file| file.id children=row />
                    </ul>
                </section>
            }
        })
    }
}

/// For its uploader and for admins.
pub fn delete_button(file: &Artifact) -> Option<AnyView> {
    let (workspace, artifact) = (use_workspace(), file.id);
    (may_edit() && (may_manage() || workspace.author() == Some(file.uploader.id))).then(|| {
        view! {
            <Confirm
                verb="Delete"
                object=file.filename.clone()
                consequence="The file will be gone for good. Links to it stay, and lead nowhere."
                confirmed=move || {
                    workspace
                        .send_then(DeleteArtifact { artifact }, move |()| workspace.toasts.done("The file is deleted."))
                }
            />
        }
        .into_any()
    })
}
