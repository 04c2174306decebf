//! Finds the address that a request comes from, for the throttle on passwords.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::extract::{ConnectInfo, Request, State};
use axum::http::HeaderMap;
use baton_app::host::ClientAddress;
use ipnet::IpNet;

pub async fn note(State(proxies): State<Arc<[IpNet]>>, mut request: Request) -> Request {
    let peer = request.extensions().get::<ConnectInfo<SocketAddr>>().map(|peer| peer.ip().to_canonical());
    if let Some(address) = peer.and_then(|peer| client_of(peer, request.headers(), &proxies)) {
        request.extensions_mut().insert(ClientAddress(address));
    }
    request
}

/// None if the peer may be a proxy that is not trusted: everyone behind it would be throttled as one.
fn client_of(peer: IpAddr, headers: &HeaderMap, proxies: &[IpNet]) -> Option<IpAddr> {
    let is_trusted = |address: &IpAddr| proxies.iter().any(|proxy| proxy.contains(address));
    let lines = headers.get_all("x-forwarded-for").iter().map(|line| line.to_str().unwrap_or_default());
    let hops: Vec<_> = lines.flat_map(|line| line.split(',')).map(address_in).collect();
    if !is_trusted(&peer) {
        let is_near = match peer {
            IpAddr::V4(peer) => peer.is_loopback() || peer.is_private() || peer.is_link_local(),
            IpAddr::V6(peer) => peer.is_loopback() || peer.is_unique_local() || peer.is_unicast_link_local(),
        };
        return (!is_near && (hops.is_empty() || !proxies.is_empty())).then_some(peer);
    }
    // Each proxy adds its own peer at the end. All before the first stranger is that stranger's own word.
    let stranger = hops.iter().rfind(|hop| !hop.as_ref().is_some_and(is_trusted));
    *stranger.or(hops.first())?
}

/// Some proxies add the port.
fn address_in(hop: &str) -> Option<IpAddr> {
    let hop = hop.trim();
    hop.parse().or_else(|_| hop.parse().map(|socket: SocketAddr| socket.ip())).ok().map(|ip| ip.to_canonical())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn client(peer: &str, forwarded: Option<&str>, proxies: &[&str]) -> Option<String> {
        let headers =
            forwarded.map(|hops| ("x-forwarded-for".parse().unwrap(), hops.parse().unwrap())).into_iter().collect();
        let proxies: Vec<_> = proxies.iter().map(|proxy| proxy.parse().unwrap()).collect();
        client_of(peer.parse().unwrap(), &headers, &proxies).map(|address| address.to_string())
    }

    #[test]
    fn only_a_trusted_proxy_says_who_its_client_is() {
        let near = ["10.0.0.0/8"];
        assert_eq!(client("10.0.0.1", Some("192.0.2.9, 203.0.113.7:4711, 10.0.0.2"), &near).unwrap(), "203.0.113.7");
        assert_eq!(client("198.51.100.1", Some("192.0.2.9"), &near).unwrap(), "198.51.100.1");
        assert_eq!(client("10.0.0.1", Some("192.0.2.9, unknown"), &near), None);
    }

    #[test]
    fn what_may_be_a_proxy_is_not_taken_for_a_client() {
        assert_eq!(client("127.0.0.1", None, &[]), None);
        assert_eq!(client("198.51.100.1", Some("192.0.2.9"), &[]), None);
        assert_eq!(client("198.51.100.1", None, &[]).unwrap(), "198.51.100.1");
    }
}
