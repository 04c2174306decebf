//! The page of something that its address may call by name, which outlasts a renaming.

use leptos::prelude::*;
use leptos_router::NavigateOptions;
use leptos_router::hooks::{use_location, use_navigate};

use crate::ui::{effect, on_change, use_path_part};

/// In `/w/acme/projects/Launch`.
const PLACE_IN_PATH: usize = 4;

#[derive(Clone, Copy)]
pub struct Named {
    pub part: Memo<String>,
    /// A part of the path, and the id that it has turned out to mean.
    known: StoredValue<Option<(String, String)>>,
}

impl Named {
    pub fn in_path(parameter: &'static str) -> Self {
        Self { part: use_path_part(parameter), known: StoredValue::default() }
    }

    /// What to ask the server for.
    pub fn lasting(self, part: String) -> String {
        self.known.try_get_value().flatten().filter(|(known, _)| *known == part).map_or(part, |(_, id)| id)
    }

    /// Call it with what was read. When the name changes, the id takes its place in the address.
    pub fn follow(self, id: String, name: Memo<String>) {
        let (known, location, navigate) = ((self.part.get_untracked(), id.clone()), use_location(), use_navigate());
        effect(move || self.known.set_value(Some(known.clone())));
        on_change(
            move || name.get(),
            move || {
                let (path, search) = (location.pathname.get(), location.search.get());
                let mut parts: Vec<_> = path.split('/').collect();
                if let Some(part) = parts.get_mut(PLACE_IN_PATH).filter(|part| **part != id) {
                    *part = &id;
                    let url = format!("{}?{search}", parts.join("/"));
                    navigate(url.trim_end_matches('?'), NavigateOptions { replace: true, ..Default::default() });
                }
            },
        );
    }
}
