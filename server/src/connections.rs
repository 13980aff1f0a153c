//! Accepts connections. It replaces `axum::serve`, which has no timeout for an idle client.

use std::{pin::pin, time::Duration};

use axum::{Router, serve::Listener};
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    server::graceful::GracefulShutdown,
    service::TowerToHyperService,
};
use tokio::net::TcpListener;
use tokio_io_timeout::TimeoutStream;

pub const MAX_IDLE_TIMEOUT: Duration = Duration::from_secs(30);

/// Limits the request head, and how much of a response is queued for a client that does not read.
const MAX_BUFFER_BYTES: usize = 128 << 10;

/// Serves `router` on `listener` until `shutdown` resolves, then waits for the requests in flight.
/// A connection is closed if reading request headers or one write takes longer than `idle_timeout`.
pub async fn serve(
    mut listener: TcpListener,
    router: Router,
    idle_timeout: Duration,
    shutdown: impl Future<Output = ()>,
) {
    let connections = GracefulShutdown::new();
    let mut shutdown = pin!(shutdown);
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(idle_timeout).max_buf_size(MAX_BUFFER_BYTES);
    let service = TowerToHyperService::new(router.with_state(()));
    loop {
        let (stream, _) = tokio::select! {
            accepted = Listener::accept(&mut listener) => accepted,
            () = &mut shutdown => break,
        };
        // The error is ignored, because Nagle's algorithm only adds latency.
        stream.set_nodelay(true).ok();
        let mut stream = TimeoutStream::new(stream);
        stream.set_write_timeout(Some(idle_timeout));
        tokio::spawn(
            connections
                .watch(http.serve_connection(TokioIo::new(Box::pin(stream)), service.clone())),
        );
    }
    drop(listener);
    connections.shutdown().await;
}
