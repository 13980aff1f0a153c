//! The server's public URL, and the Host and Origin values that match it.

use std::{fmt, net::SocketAddr, str::FromStr};

use skillshelf_api_types::pages;
use skillshelf_format::Name;
use url::Url;

const LOOPBACK_HOSTNAMES: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

/// The URL at which clients reach the server. It is the base of generated links and the only accepted
/// Host and Origin, which prevents DNS rebinding and cross-site requests.
#[derive(Clone, Debug)]
pub struct PublicUrl {
    url: Url,
    /// The Host header values that match `url`.
    hosts: Vec<String>,
}

impl PublicUrl {
    /// Returns the URL of a server that listens on `address` without a reverse proxy.
    pub fn from_socket_address(mut address: SocketAddr) -> Self {
        if address.ip().is_unspecified() {
            address.set_ip([127, 0, 0, 1].into());
        }
        let url = format!("http://{}", SocketAddr::new(address.ip(), address.port()));
        url.parse().expect("a socket address is a valid URL authority")
    }

    pub(crate) fn format_proposal_url(&self, workspace: &Name, proposal_id: &str) -> String {
        format!("{self}{}", pages::build_proposal_path(workspace, proposal_id))
    }

    pub(crate) fn is_https(&self) -> bool {
        self.url.scheme() == "https"
    }

    pub(crate) fn accepts_host(&self, host: &str) -> bool {
        self.hosts.iter().any(|accepted| accepted.eq_ignore_ascii_case(host))
    }

    pub(crate) fn accepts_origin(&self, origin: &str) -> bool {
        origin
            .split_once("://")
            .is_some_and(|(scheme, host)| scheme == self.url.scheme() && self.accepts_host(host))
    }
}

impl FromStr for PublicUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const PARSE_ERROR: &str =
            "expected an address with no path, such as https://skills.example.com";
        let url = Url::parse(text)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https") && url.path() == "/");
        let url = url.ok_or(PARSE_ERROR)?;
        let (host, port) = url.host().zip(url.port_or_known_default()).ok_or(PARSE_ERROR)?;

        let mut hostnames = vec![host.to_string()];
        if LOOPBACK_HOSTNAMES.contains(&hostnames[0].as_str()) {
            hostnames = LOOPBACK_HOSTNAMES.map(str::to_owned).into();
        }
        let mut hosts: Vec<String> =
            hostnames.iter().map(|name| format!("{name}:{port}")).collect();
        if url.port().is_none() {
            hosts.extend(hostnames);
        }
        Ok(Self { url, hosts })
    }
}

/// Formats the URL without a trailing slash.
impl fmt::Display for PublicUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.url.origin().ascii_serialization())
    }
}
