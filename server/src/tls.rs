//! The cryptography behind outgoing HTTPS and WSS.

/// Call it before making a client. Calling it again does nothing.
#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but is linked already for PostgreSQL")]
pub fn install_tls_provider() {
    _ = rustls::crypto::ring::default_provider().install_default();
}
