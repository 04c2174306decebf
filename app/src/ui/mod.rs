//! Components that know nothing of tickets: what every page is built from.

mod address;
mod browser_only;
mod button;
mod closeness;
mod copy;
mod dialog;
pub mod dom;
mod empty;
mod erased;
mod filters;
mod form;
mod hydration;
mod icon;
mod keycaps;
mod live_list;
mod load_more;
mod markup;
mod picker;
mod section;
mod several;
pub mod storage;
mod ticks;
mod time;
mod title;
mod toast;
mod typed;

pub use address::{Query, use_path_part, use_query};
pub use baton_domain::limits::counted;
pub use browser_only::{BrowserChildren, IN_BROWSER, OnceHydrated, nothing};
pub use button::action_button;
pub use closeness::Closeness;
pub use copy::{ShownOnce, Snippet, forget_when_gone};
pub use dialog::{Confirm, Dialog, FormDialog};
pub use empty::{Empty, loading};
pub use erased::{When, effect, on_change};
pub use filters::{FilterBar, FilterInput, FilterSelect, Pager};
pub use form::{
    ActionError, ClientForm, Field, Fields, Notice, NumberField, ReasonField, Submit, escaped, first_text, options,
    submit_on_ctrl_enter,
};
pub use hydration::{provide_hydration, until_hydrated, use_hydrated};
pub use icon::{Icon, svg};
pub use keycaps::keycaps;
pub use live_list::{Each, listed, live_list};
pub use load_more::load_more;
pub use markup::{Markup, live_markup};
pub use picker::{Choice, Choices, Listing, Panel, Picker, ranked};
pub use section::{Section, Table};
pub use several::{Filters, Pairs, labels_of, pairs, use_filters};
pub use ticks::Ticks;
pub use time::{Clock, Countdown, Moment, Time, day, days, every, provide_clock, time_zone, use_clock};
pub use title::live_title;
pub use toast::{ToastId, ToastStack, Toasts, use_toasts};
#[cfg(feature = "ssr")]
pub use typed::RefusedForm;
pub use typed::typed;

/// The class that gives a name its colour, the same one wherever the name shows.
pub fn hue(name: &str) -> &'static str {
    const HUES: [&str; 6] = ["hue-0", "hue-1", "hue-2", "hue-3", "hue-4", "hue-5"];
    HUES[name.bytes().map(usize::from).sum::<usize>() % HUES.len()]
}
