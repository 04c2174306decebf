//! The terminal client: commands that work on a running server, through its REST API.

mod api;
mod inbox;
mod login;
mod logs;
mod screen;
mod ticket;

pub use self::api::USUAL_URL;
pub use self::inbox::Inbox;
pub use self::login::Login;
pub use self::logs::Logs;
pub use self::ticket::Tickets;
