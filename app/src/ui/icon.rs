//! Icons, drawn as strokes on a 16 by 16 grid.

use leptos::prelude::*;
use leptos::tachys::html::InertElement;

#[derive(Clone, Copy)]
pub enum Icon {
    Agent,
    Alert,
    Assignment,
    Attach,
    Audit,
    Automation,
    Blocker,
    Board,
    Calendar,
    Channel,
    Chart,
    Check,
    ChevronDown,
    ChevronRight,
    Close,
    Copy,
    Download,
    Edit,
    File,
    Filter,
    Flag,
    History,
    Graph,
    Inbox,
    Iteration,
    Keyboard,
    Label,
    List,
    Link,
    Lock,
    Logo,
    Menu,
    Minus,
    Moon,
    Offline,
    Pause,
    People,
    Person,
    Plus,
    Project,
    PullRequest,
    Ready,
    Screen,
    Search,
    Settings,
    SignOut,
    Size,
    Sun,
    Tickets,
    Trash,
    View,
    Undo,
}

impl Icon {
    pub fn view(self) -> AnyView {
        svg("icon", self.shapes())
    }

    pub fn shapes(self) -> &'static str {
        match self {
            Self::Agent => {
                r#"<rect x="2.5" y="5" width="11" height="8.5" rx="2"/><path d="M8 5V2.5M6 8.5v1M10 8.5v1"/>"#
            }
            Self::Alert => r#"<circle cx="8" cy="8" r="6.25"/><path d="M8 5v3.5M8 11v.01"/>"#,
            Self::Assignment => r#"<path d="M9 1.75 3 9h4.5L7 14.25 13 7H8.5z"/>"#,
            Self::Attach => {
                r#"<path d="m13 7.5-5.2 5.2a3.1 3.1 0 0 1-4.4-4.4l5.4-5.4a2.05 2.05 0 0 1 2.9 2.9l-5.3 5.3a1 1 0 0 1-1.4-1.4L9.7 5"/>"#
            }
            Self::Audit => {
                r#"<path d="M8 1.75 2.75 3.5v4.25c0 3 2 5.25 5.25 6.5 3.25-1.25 5.25-3.5 5.25-6.5V3.5zM5.9 8l1.5 1.5 2.8-3"/>"#
            }
            Self::Automation => {
                r#"<rect x="2" y="2" width="5" height="5" rx="1.25"/><rect x="9" y="9" width="5" height="5" rx="1.25"/><path d="M4.5 7v2.5a2 2 0 0 0 2 2H9"/>"#
            }
            Self::Board => r#"<path d="M2.5 2.75h4v10.5h-4zM9.5 2.75h4v6.5h-4z"/>"#,
            Self::Calendar => {
                r#"<rect x="2.25" y="3.25" width="11.5" height="10.5" rx="2"/><path d="M2.5 6.75h11M5.25 2v2M10.75 2v2"/>"#
            }
            Self::Channel => r#"<path d="M6.5 2.5 5 13.5m6-11-1.5 11M3 5.75h10.5m-11 4.5H13"/>"#,
            Self::Blocker => r#"<path d="M2.5 8h7.5M7 5l3 3-3 3M13 3v10"/>"#,
            Self::Chart => r#"<path d="M2.25 2.5v11h11.5M5 10.5l3-3.25 2 2 3.5-4.5"/>"#,
            Self::Check => r#"<path d="m3.5 8.5 3 3 6-7"/>"#,
            Self::ChevronDown => r#"<path d="m4.5 6.5 3.5 3.5 3.5-3.5"/>"#,
            Self::ChevronRight => r#"<path d="m6 3.5 4.5 4.5L6 12.5"/>"#,
            Self::Close => r#"<path d="m4.5 4.5 7 7m0-7-7 7"/>"#,
            Self::Copy => {
                r#"<rect x="5.75" y="5.75" width="8" height="8" rx="1.5"/><path d="M2.25 10V3.75a1.5 1.5 0 0 1 1.5-1.5H10"/>"#
            }
            Self::Download => r#"<path d="M8 2.5v8M4.75 7.5 8 10.75l3.25-3.25M3 13.5h10"/>"#,
            Self::Edit => r#"<path d="m2.75 13.25 .6-3 7.4-7.4a1.7 1.7 0 0 1 2.4 2.4l-7.4 7.4z"/>"#,
            Self::File => r#"<path d="M9 1.75H3.25v12.5h9.5V5.5zM8.75 2v3.75h3.75"/>"#,
            Self::Size => r#"<path d="M8 2.75 13.75 13H2.25z"/>"#,
            Self::Flag => r#"<path d="M3.5 14V2.5h9l-2 3.25 2 3.25h-9"/>"#,
            Self::History => r#"<path d="M2.25 8a5.75 5.75 0 1 0 1.9-4.25L2.25 5.5m0-3v3h3M8 5v3.25l2 1.25"/>"#,
            Self::Graph => {
                r#"<path d="M1.75 2.25h4v3.5h-4zM1.75 10.25h4v3.5h-4zM10.25 6.25h4v3.5h-4zM6 4h2v8H6M8 8h2"/>"#
            }
            Self::Inbox => r#"<path d="M2 9l1.75-6h8.5L14 9v4H2zM2.25 9H5.5l.75 1.5h3.5L10.5 9h3.25"/>"#,
            Self::Iteration => r#"<path d="M13.25 8a5.25 5.25 0 1 1-1.6-3.8l1.6 1.55m0-3v3h-3"/>"#,
            Self::Filter => r#"<path d="M2.5 4h11M4.75 8h6.5M6.75 12h2.5"/>"#,
            Self::Minus => r#"<path d="M3.5 8h9"/>"#,
            Self::Keyboard => {
                r#"<rect x="1.75" y="3.75" width="12.5" height="8.5" rx="2"/><path d="M5 6.75v.01m3-.01v.01m3-.01v.01M5.5 9.5h5"/>"#
            }
            Self::Label => r#"<path d="M2.25 2.25h5.5l6 6-5.5 5.5-6-6zM5.25 5.25v.01"/>"#,
            Self::List => r#"<path d="M2.5 4h.01M2.5 8h.01M2.5 12h.01M5.75 4h7.75M5.75 8h7.75M5.75 12h7.75"/>"#,
            Self::Link => {
                r#"<path d="m6.25 9.75 3.5-3.5M7.25 4.25l1-1a3.2 3.2 0 0 1 4.5 4.5l-1 1m-3 3-1 1a3.2 3.2 0 0 1-4.5-4.5l1-1"/>"#
            }
            Self::Lock => {
                r#"<rect x="3.25" y="7" width="9.5" height="6.75" rx="1.5"/><path d="M5.25 7V5a2.75 2.75 0 0 1 5.5 0v2"/>"#
            }
            Self::Logo => r#"<path d="m4 12 4-4m2.5-2.5L12 4"/>"#,
            Self::Menu => r#"<path d="M2.5 4h11M2.5 8h11M2.5 12h11"/>"#,
            Self::Moon => r#"<path d="M13.5 9.5A5.75 5.75 0 1 1 6.5 2.5a5 5 0 0 0 7 7z"/>"#,
            Self::Offline => {
                r#"<path d="m2.5 2.5 11 11M1.75 6.25a9 9 0 0 1 2.5-1.7M7.5 3.75a9 9 0 0 1 6.75 2.5M4.5 9.25a5 5 0 0 1 2.75-1.5M8 12.5v.01"/>"#
            }
            Self::Pause => r#"<path d="M5.75 3.5v9m4.5-9v9"/>"#,
            Self::People => {
                r#"<circle cx="6" cy="5.5" r="2.5"/><path d="M1.5 13.25c.4-2 2-3 4.5-3s4.1 1 4.5 3M10.75 3.25a2.4 2.4 0 0 1 0 4.5m1.75 2.75c1.1.5 1.75 1.4 2 2.75"/>"#
            }
            Self::Person => {
                r#"<circle cx="8" cy="5.25" r="2.75"/><path d="M2.75 13.75c.5-2.2 2.5-3.25 5.25-3.25s4.75 1.05 5.25 3.25"/>"#
            }
            Self::Plus => r#"<path d="M8 3.5v9M3.5 8h9"/>"#,
            Self::Project => r#"<path d="m8 1.75 5.5 3.1v6.3L8 14.25l-5.5-3.1v-6.3zM2.75 5 8 8l5.25-3M8 8v6"/>"#,
            Self::PullRequest => {
                r#"<circle cx="4" cy="3.75" r="1.75"/><circle cx="12" cy="12.25" r="1.75"/><path d="M4 5.5V14m8-3.5V6a2 2 0 0 0-2-2H8.5"/>"#
            }
            Self::Ready => r#"<circle cx="8" cy="8" r="6.25"/><path d="M6.75 5.75 10.25 8l-3.5 2.25z"/>"#,
            Self::Screen => r#"<rect x="2" y="2.75" width="12" height="8" rx="1.5"/><path d="M5.5 13.5h5M8 11v2.5"/>"#,
            Self::Search => r#"<circle cx="7.25" cy="7.25" r="4.5"/><path d="m10.75 10.75 2.75 2.75"/>"#,
            Self::Settings => {
                r#"<circle cx="10" cy="4.75" r="1.75"/><circle cx="6" cy="11.25" r="1.75"/><path d="M2 4.75h6m4 0h2M2 11.25h2m4 0h6"/>"#
            }
            Self::SignOut => {
                r#"<path d="M6.5 2.75H4.25a1.5 1.5 0 0 0-1.5 1.5v7.5a1.5 1.5 0 0 0 1.5 1.5H6.5M7 8h6.5M11 5.25 13.75 8 11 10.75"/>"#
            }
            Self::Sun => {
                r#"<circle cx="8" cy="8" r="2.5"/><path d="M8 1.75v1m0 10.5v1M1.75 8h1m10.5 0h1M3.6 3.6l.7.7m7.4 7.4.7.7m0-8.8-.7.7m-7.4 7.4-.7.7"/>"#
            }
            Self::Tickets => r#"<path d="M2.5 3.5h11M4 6.25v4.75a1.5 1.5 0 0 0 1.5 1.5h8M7.5 8h6"/>"#,
            Self::Trash => {
                r#"<path d="M2.5 4.25h11M6 4V2.25h4V4M3.75 4.5l.5 8a1.4 1.4 0 0 0 1.4 1.25h4.7a1.4 1.4 0 0 0 1.4-1.25l.5-8"/>"#
            }
            Self::View => r#"<path d="M4 2.25h8v11.5l-4-3-4 3z"/>"#,
            Self::Undo => r#"<path d="M5.5 3 2.5 6l3 3M3 6h7a3.5 3.5 0 0 1 0 7H7"/>"#,
        }
    }
}

/// A decorative image. It is written as markup, which is why its parts can only be constants.
pub fn svg(class: &'static str, shapes: &'static str) -> AnyView {
    // One string is quicker to write. In the browser it is slower: Leptos copies every cached template to find one.
    if cfg!(feature = "ssr") {
        let markup = [r#"<svg viewBox="0 0 16 16" aria-hidden="true" class=""#, class, r#"">"#, shapes, "</svg>"];
        return InertElement::new(markup.concat()).into_any();
    }
    view! { <svg class=class viewBox="0 0 16 16" aria-hidden="true" inner_html=shapes></svg> }.into_any()
}
