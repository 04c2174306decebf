//! GitHub, and Gitea, which copies its JSON: files of issues, and the live API.

mod api;
mod file;
mod item;
mod pulls;

pub(crate) use api::Forge;
pub(crate) use file::GitHubJson;
