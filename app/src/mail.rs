//! Lays a mail out as text and as HTML. Mail programs load no stylesheet, so its few styles stand here.

use std::fmt::Write;

use baton_domain::mail::{Link, Mail, Section};
use leptos::prelude::*;

use crate::markdown::excerpt;

const QUOTED_CHARS: usize = 600;
const PAGE: &str = "max-width:560px;margin:0 auto;padding:24px 16px;font:15px/1.5 system-ui,sans-serif;color:#1c1f26";
const MUTED: &str = "margin:12px 0 0;font-size:13px;color:#5b606b";
const QUOTE: &str = "margin:4px 0 0;padding-left:12px;border-left:3px solid #d9dce3;overflow-wrap:anywhere";
const HEADING: &str = "font-size:16px;font-weight:600;color:#345ac2;text-decoration:none;overflow-wrap:anywhere";
const BUTTON: &str =
    "display:inline-block;padding:9px 16px;border-radius:6px;background:#345ac2;color:#fff;text-decoration:none";

pub struct MailLayout<'a> {
    pub mail: &'a Mail,
    /// What each link starts with.
    pub origin: &'a str,
    /// Where its reader unsubscribes.
    pub way_out: Option<&'a str>,
}

impl MailLayout<'_> {
    fn url(&self, link: &Link) -> String {
        format!("{}{}", self.origin, link.path)
    }

    pub fn text(&self) -> String {
        let Mail { opening, sections, button, closing, .. } = self.mail;
        let mut text = format!("{opening}\n");
        for Section { heading, items } in sections {
            _ = write!(text, "\n{}\n{}\n", heading.text, self.url(heading));
            for (what, words) in items {
                _ = write!(text, "\n  {what}\n");
                text.extend(quotation(words).map(|words| format!("  > {words}\n")));
            }
        }
        text.extend(button.iter().map(|button| format!("\n{}: {}\n", button.text, self.url(button))));
        _ = write!(text, "\n-- \n{closing}\n");
        text.extend(self.way_out.map(|url| format!("Unsubscribe: {url}\n")));
        text
    }

    pub fn html(&self) -> String {
        let Mail { opening, sections, button, closing, .. } = self.mail.clone();
        let item = |(what, words): (String, String)| {
            view! {
                <p style=MUTED>{what}</p>
                {quotation(&words).map(|words| view! { <p style=QUOTE>{words}</p> })}
            }
        };
        let section = |Section { heading, items }: Section| {
            view! {
                <div style="margin-top:20px">
                    <a style=HEADING href=self.url(&heading)>
                        {heading.text.clone()}
                    </a>
                    {items.into_iter().map(item).collect_view()}
                </div>
            }
        };
        let button = button.map(|it| {
            view! {
                <p style="margin:24px 0">
                    <a style=BUTTON href=self.url(&it)>
                        {it.text.clone()}
                    </a>
                </p>
            }
        });
        let way_out = self.way_out.map(|url| {
            view! {
                " "
                <a style="color:inherit" href=url.to_owned()>
                    "Unsubscribe"
                </a>
            }
        });
        let page = view! {
            <div style=PAGE>
                <p style="margin:0">{opening}</p>
                {sections.into_iter().map(section).collect_view()}
                {button}
                <p style=MUTED>{closing} {way_out}</p>
            </div>
        };
        format!(
            r#"<!DOCTYPE html><html lang="en"><meta name="viewport" content="width=device-width"><body>{}</body></html>"#,
            page.to_html()
        )
    }
}

/// Someone's words alone, so that no link or picture of theirs goes out in Baton's name.
fn quotation(markdown: &str) -> Option<String> {
    Some(excerpt(markdown, QUOTED_CHARS)).filter(|words| !words.is_empty())
}
