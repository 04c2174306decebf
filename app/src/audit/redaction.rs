//! The page on which an owner finds a text and redacts it. The text travels only in the bodies of POST requests.

use baton_domain::Refusal;
use baton_domain::audit::{Redact, SHORTEST_REDACTED};
use baton_domain::members::{Access, Secret};
use futures::TryFutureExt;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use crate::Failure;
use crate::failure::FailurePage;
use crate::ui::Markup;
use crate::ui::{ClientForm, Field, Fields, Icon, Section, Submit};
use crate::workspace::{Framed, PageHeader, may, use_workspace};

/// Nothing if the text is stored nowhere.
#[server(prefix = "/fn", endpoint = "preview_redaction", input = Json)]
async fn preview_redaction(slug: String, redaction: Redact) -> Result<Option<Markup>, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    let findings = baton.preview_redaction(&actor, &redaction).await?;
    Ok((findings.records > 0).then(|| Markup::of(super::findings::view(findings, &slug))))
}

#[derive(Clone)]
enum Stage {
    Typing,
    /// With the text that was looked for, which is the one that a confirmation redacts.
    Found(Redact, Markup),
    Over(String),
    /// Redacted, but the database's files may still hold the text.
    Unfinished(String),
}

#[component]
pub fn RedactionPage() -> impl IntoView {
    let content = || match may(Access::Owner) {
        true => steps(),
        false => {
            view! { <FailurePage failure=Refusal::forbidden("Only an owner can redact text.").into() /> }.into_any()
        }
    };
    view! {
        <PageHeader title="Redact text" />
        <Framed>{content()}</Framed>
    }
}

fn steps() -> AnyView {
    let (workspace, stage, text) =
        (use_workspace(), RwSignal::new(Stage::Typing), NodeRef::<leptos::html::Textarea>::new());
    let find = move |fields: Fields| {
        let redaction = Redact { text: Secret(fields.text("text")) };
        preview_redaction(workspace.slug(), redaction.clone()).map_ok(move |found| {
            let nowhere = || Stage::Over("This text is stored nowhere in the workspace.".into());
            stage.try_set(found.map_or_else(nowhere, |markup| Stage::Found(redaction, markup)));
        })
    };
    let redact = move |redaction: Redact| {
        workspace.run(redaction).map_ok(move |redacted| {
            let said = match redacted.marker {
                Some(marker) => format!("Redacted. {marker} stands wherever the text was."),
                None => "The text was already gone.".into(),
            };
            if let Some(warning) = redacted.warning {
                stage.try_set(Stage::Unfinished(format!("{said} {warning}")));
                return;
            }
            stage.try_set(Stage::Over(said));
            if let Some(field) = text.try_get_untracked().flatten() {
                field.set_value("");
                _ = field.focus();
            }
        })
    };
    let outcome = move || match stage.get() {
        Stage::Typing => ().into_any(),
        Stage::Over(said) => view! { <p class="notice success">{Icon::Check.view()} {said}</p> }.into_any(),
        Stage::Unfinished(said) => {
            let again =
                move |_| redact(Redact { text: Secret(text.get_untracked().map(|it| it.value()).unwrap_or_default()) });
            view! {
                <ClientForm label="Finish the redaction" submit=again>
                    <p class="notice warning">{Icon::Alert.view()} {said}</p>
                    <div class="form-actions">
                        <Submit class="button">"Redact again"</Submit>
                    </div>
                </ClientForm>
            }
            .into_any()
        }
        Stage::Found(redaction, markup) => view! {
            <ClientForm label="Confirm the redaction" submit=move |_| redact(redaction.clone())>
                {markup.view("findings")}
                <p class="notice warning">
                    {Icon::Alert.view()}
                    "This cannot be undone. Backups, the contents of files, and whatever agents were sent keep the \
                     text, so revoke a credential too."
                </p>
                <div class="form-actions">
                    <Submit class="button danger">"Redact everywhere"</Submit>
                </div>
            </ClientForm>
        }
        .into_any(),
    };
    view! {
        <div class="page-column redaction">
            <Section
                title="Take a text out of the workspace"
                text="For a credential that was pasted by mistake. It is replaced in tickets, messages, agents’ work \
                and the audit trail, whose chain still verifies."
            >
                <ClientForm label="Find the text" keep=true submit=find>
                    <Field
                        label="Text"
                        hint=format!("Exactly as it was written, and at least {SHORTEST_REDACTED} characters.")
                    >
                        <textarea
                            class="input short"
                            name="text"
                            required
                            autocomplete="off"
                            spellcheck="false"
                            node_ref=text
                            on:input=move |_| stage.set(Stage::Typing)
                        ></textarea>
                    </Field>
                    <div class="form-actions">
                        <Submit>"Find"</Submit>
                    </div>
                </ClientForm>
                <div aria-live="polite">{outcome}</div>
            </Section>
        </div>
    }
    .into_any()
}
