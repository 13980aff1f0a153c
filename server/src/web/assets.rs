//! Serves the static assets that `build.rs` generates, which are embedded in the binary.

use std::{collections::HashMap, io::Read, sync::LazyLock};

use axum::{
    extract::Path,
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use flate2::read::GzDecoder;
use http::{HeaderMap, HeaderValue, StatusCode, header};
use include_dir::{Dir, File, include_dir};
use parking_lot::Mutex;

/// Holds only compressed copies, which keeps the binary small.
static SITE: Dir = include_dir!("$OUT_DIR/site");
/// Caches decompressed assets by name, for clients that accept no compression.
static DECOMPRESSED: LazyLock<Mutex<HashMap<String, Bytes>>> = LazyLock::new(Mutex::default);

/// The URL path prefix of all assets. It contains a hash of their contents.
pub const URL_PREFIX: &str = concat!("assets/", env!("SITE_HASH"));

/// The file stems that each lazy WebAssembly module consists of.
static FILES_BY_MODULE: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    serde_json::from_str(include_str!(concat!(env!("OUT_DIR"), "/modules.json")))
        .expect("build.rs writes valid JSON")
});

/// Returns a `Link` header that preloads the files of the lazy module `module_name`.
pub fn create_preload_header(module_name: &str) -> Option<HeaderValue> {
    let format_link =
        |stem| format!("</{URL_PREFIX}/{stem}.wasm>; rel=preload; as=fetch; crossorigin");
    let links = Vec::from_iter(FILES_BY_MODULE.get(module_name)?.iter().map(format_link));
    links.join(", ").try_into().ok()
}

/// Serves the asset `name` in the best encoding that `request_headers` accepts.
pub async fn serve_asset(Path(name): Path<String>, request_headers: HeaderMap) -> Response {
    let accepted_encodings =
        request_headers.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok());
    let Some((encoding, body)) = read_asset(&name, accepted_encodings.unwrap_or_default()) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let headers = [
        (
            header::CONTENT_TYPE,
            mime_guess::from_path(&name).first_raw().unwrap_or("application/octet-stream"),
        ),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::VARY, "accept-encoding"),
    ];
    (headers, encoding.map(|encoding| [(header::CONTENT_ENCODING, encoding)]), body).into_response()
}

/// Returns the asset `name` with its content encoding, which is one of `accepted_encodings` or none.
fn read_asset(name: &str, accepted_encodings: &str) -> Option<(Option<&'static str>, Bytes)> {
    let get_copy = |extension| SITE.get_file(format!("{name}.{extension}")).map(File::contents);
    let gzip = get_copy("gz")?;
    match get_copy("br") {
        Some(brotli) if accepted_encodings.contains("br") => Some((Some("br"), brotli.into())),
        _ if accepted_encodings.contains("gzip") => Some((Some("gzip"), gzip.into())),
        _ => Some((
            None,
            DECOMPRESSED.lock().entry(name.to_owned()).or_insert_with(|| decompress(gzip)).clone(),
        )),
    }
}

fn decompress(gzip: &[u8]) -> Bytes {
    let mut bytes = Vec::new();
    GzDecoder::new(gzip).read_to_end(&mut bytes).expect("build.rs writes valid gzip");
    bytes.into()
}
