//! The Audit page's exports, and an owner's way to redaction.

use baton_domain::members::Access;
use leptos::prelude::*;
use leptos_router::location::Url;

use super::{FILTERS, filter_in, viewers_zone};
use crate::ui::{Icon, use_hydrated, use_query};
use crate::workspace::{may, use_workspace};

#[component]
pub fn Actions() -> impl IntoView {
    let (workspace, query, hydrated) = (use_workspace(), use_query(), use_hydrated());
    let export = move |format: &'static str, label: &'static str| {
        let url = move || {
            let filter = filter_in(query, None).unwrap_or_default();
            // JSON Lines with no filter must be whole, to verify.
            let progress = filter.progress.filter(|_| format == "csv" || !query.agrees_with("", FILTERS));
            let filters = FILTERS.iter().map(|&name| match name {
                "kind" => (name, filter.kind.as_ref().map(ToString::to_string)),
                "progress" => (name, progress.map(|it| it.to_string())),
                _ => (name, query.text::<String>(name)),
            });
            let pairs = filters.chain([("zone", viewers_zone(query, hydrated))]);
            let pairs: String =
                pairs.filter_map(|(name, value)| Some(format!("&{name}={}", Url::escape(&value?)))).collect();
            workspace.url(&format!("audit/export?format={format}{pairs}"))
        };
        let name = format!("Export as {label}");
        view! {
            <a class="button quiet" href=url rel="external" download="" aria-label=name.clone() title=name>
                {Icon::Download.view()}
                {label}
            </a>
        }
        .into_any()
    };
    let redact = may(Access::Owner).then(|| {
        view! {
            <a class="button quiet" href=workspace.url("audit/redact")>
                "Redact…"
            </a>
        }
    });
    view! { <div class="audit-actions push">{export("csv", "CSV")} {export("jsonl", "JSON Lines")} {redact}</div> }
}
