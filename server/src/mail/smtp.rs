//! The mail server.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use baton_domain::mail::Bounce;
use baton_domain::members::Secret;
use lettre::message::Mailbox;
use lettre::transport::smtp::extension::ClientId;
use lettre::transport::smtp::response::Category;
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};
use url::Url;

/// For a whole mail. It is well under the time for which the mail is claimed.
const PATIENCE: Duration = Duration::from_secs(45);

pub struct Smtp {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    pub(super) from: Mailbox,
}

impl Smtp {
    /// No error repeats the URL, which may hold a password.
    pub fn new(Secret(url): &Secret, from: &str) -> Result<Self> {
        crate::install_tls_provider();
        let mut from: Mailbox =
            from.parse().context("--mail-from takes an address, like \"Baton <baton@example.com>\"")?;
        from.name.get_or_insert_with(|| "Baton".into());
        let url = secured(url)
            .context("--smtp-url is like smtp://USER:PASSWORD@HOST:587, with signs in the password percent-encoded")?;
        let mut transport =
            AsyncSmtpTransport::<Tokio1Executor>::from_url(url.as_str()).context("--smtp-url cannot be used")?;
        if url.path().len() <= 1 {
            transport = transport.hello_name(ClientId::Domain(from.email.domain().into()));
        }
        Ok(Self { transport: transport.build(), from })
    }

    pub(super) async fn send(&self, message: Message) -> Result<(), Bounce> {
        let silent = |_| Bounce { reason: "The mail server did not answer in time.".into(), is_final: false };
        match tokio::time::timeout(PATIENCE, self.transport.send(message)).await.map_err(silent)? {
            Ok(_) => Ok(()),
            // Only a 55x is about this mail. A 53x, for one, is about Baton's password, which can be put right.
            Err(error) => Err(Bounce {
                is_final: error.is_permanent()
                    && error.status().is_some_and(|code| code.category == Category::MailSystem),
                reason: error.to_string(),
            }),
        }
    }
}

/// lettre takes a plain `smtp://` for no encryption at all. Here that is so only on this machine, or with `tls=none`.
fn secured(url: &str) -> Result<Url> {
    let mut url = Url::parse(url)?;
    ensure!(matches!(url.scheme(), "smtp" | "smtps"), "it starts with smtp:// or smtps://");
    let host = url.host_str().context("it names no host")?;
    let is_local =
        host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|it: std::net::IpAddr| it.is_loopback());
    match url.query() {
        Some("tls=none") => url.set_query(None),
        None if url.scheme() == "smtp" && !is_local => url.set_query(Some("tls=required")),
        _ => {}
    }
    Ok(url)
}

#[cfg(test)]
mod tests {
    #[test]
    fn mail_to_another_machine_is_encrypted_unless_that_is_turned_off() {
        for (given, used) in [
            ("smtp://me:pw@mail.example.com", "smtp://me:pw@mail.example.com?tls=required"),
            ("smtp://mail.example.com:25?tls=none", "smtp://mail.example.com:25"),
            ("smtps://mail.example.com", "smtps://mail.example.com"),
            ("smtp://127.0.0.1:1025", "smtp://127.0.0.1:1025"),
            ("smtp://localhost?tls=required", "smtp://localhost?tls=required"),
        ] {
            assert_eq!(super::secured(given).unwrap().as_str(), used);
        }
    }
}
