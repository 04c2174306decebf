//! The bar at the top of a page, and the ways from there to the pages around it.

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::components::A;

use super::{Framed, use_workspace};
use crate::ui::Icon;

/// Its children may use the frame.
#[component]
pub fn PageHeader(title: &'static str, #[prop(optional)] children: Option<Children>) -> impl IntoView {
    view! {
        <Title text=title />
        <header class="page-header">
            <h1>{title}</h1>
            {children.map(|children| view! { <Framed>{children()}</Framed> })}
        </header>
    }
}

/// A link to the page above this one. The children follow it.
#[component]
pub fn Breadcrumbs(#[prop(into)] page: String, #[prop(into)] name: String, children: Children) -> impl IntoView {
    view! {
        <nav class="breadcrumbs" aria-label="Breadcrumbs">
            <a href=use_workspace().url(&page)>{name}</a>
            {Icon::ChevronRight.view()}
            {children()}
        </nav>
    }
    .into_any()
}

/// Links to `root` and the pages below it. Each is the rest of its path, and its name.
pub fn tabs(class: &'static str, label: &'static str, root: &str, pages: &[(&str, &'static str)]) -> AnyView {
    let root = use_workspace().url(root);
    let tab = |&(page, name): &(&str, &'static str)| {
        view! {
            <A href=format!("{root}{page}") exact=true attr:class="nav-item">
                {name}
            </A>
        }
    };
    view! {
        <nav class=class aria-label=label>
            {pages.iter().map(tab).collect_view()}
        </nav>
    }
    .into_any()
}
