//! A TCP proxy that simulates an outage of the service behind it.

use std::future::pending;

use tokio::{
    io::copy_bidirectional,
    net::{TcpListener, TcpStream},
    sync::watch,
};
use url::Url;

/// What a [`FaultProxy`] does with open and new connections.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LinkState {
    /// Forwards traffic in both directions.
    Up,
    /// Closes connections, which simulates a crashed service.
    Closed,
    /// Keeps connections open but never forwards on them again, which simulates an unreachable host.
    Unresponsive,
}

/// A proxy on loopback for one service on loopback.
pub struct FaultProxy {
    /// The service's URL with the proxy's port.
    pub url: String,
    state: watch::Sender<LinkState>,
}

impl FaultProxy {
    /// Starts a proxy for the port in `service_url`, in the state [`LinkState::Up`].
    pub async fn start(service_url: &str) -> Self {
        let mut url = Url::parse(service_url).unwrap();
        let service_port = url.port().unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();

        let (sender, receiver) = watch::channel(LinkState::Up);
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(forward_connection(client, service_port, receiver.clone()));
            }
        });
        Self { url: url.into(), state: sender }
    }

    /// Applies `state` to open and future connections.
    pub fn set_state(&self, state: LinkState) {
        self.state.send_replace(state);
    }
}

/// Copies data between `client` and `service_port` until either side closes or `state` is not `Up`.
async fn forward_connection(
    mut client: TcpStream,
    service_port: u16,
    mut state: watch::Receiver<LinkState>,
) {
    let mut service = TcpStream::connect(("127.0.0.1", service_port)).await.unwrap();
    client.set_nodelay(true).unwrap();
    service.set_nodelay(true).unwrap();
    let outage =
        async { state.wait_for(|state| *state != LinkState::Up).await.map(|state| *state) };
    let final_state = tokio::select! {
        biased;
        state = outage => state.ok(),
        _ = copy_bidirectional(&mut client, &mut service) => None,
    };
    if final_state == Some(LinkState::Unresponsive) {
        // Returning would drop both sockets, which would close them.
        pending().await
    }
}
