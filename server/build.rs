//! Builds the web app into `$OUT_DIR/site`, which the server embeds. Plain `cargo build` and
//! `cargo install` therefore produce a complete binary.

use std::{
    collections::BTreeMap,
    env, fs,
    io::Write,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Error, Result, ensure};
use brotli::enc::BrotliEncoderParams;
use flate2::{Compression, write::GzEncoder};
use sha2::{Digest, Sha256};
use wasm_encoder::{RawSection, SectionId};

const TARGET: &str = "wasm32-unknown-unknown";
const INPUTS: &[&str] = &[
    "app",
    "crates/api-types",
    "crates/client",
    "crates/format",
    "examples",
    "public",
    "style",
    "Cargo.lock",
    "Cargo.toml",
];

fn main() -> Result<()> {
    INPUTS.iter().for_each(|input| println!("cargo::rerun-if-changed=../{input}"));

    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    let site = out_dir.join("site");
    if site.exists() {
        fs::remove_dir_all(&site)?;
    }
    let main_module = split_modules(&compile_app(&out_dir)?, &out_dir, &site)?;
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(main_module)
        .web(true)?
        .omit_default_module_path(true)
        // The lazy modules import the linker's exports.
        .keep_lld_exports(true)
        .demangle(false)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(&site)?;

    let styles = list_files(Path::new("../style"))?.into_iter().map(fs::read_to_string);
    fs::write(site.join("app.css"), styles.collect::<Result<String, _>>()?)?;
    for file in list_files(Path::new("../public"))? {
        fs::copy(
            &file,
            site.join(file.file_name().context("a path in public/ has no file name")?),
        )?;
    }

    // The hash goes into every asset's URL, so browsers can cache them forever.
    let mut hash = Sha256::new();
    for file in list_files(&site)? {
        let bytes = fs::read(&file)?;
        hash.update(&bytes);
        compress_asset(&file, &bytes)?;
    }
    println!("cargo::rustc-env=SITE_HASH={}", hex::encode(&hash.finalize()[..8]));
    Ok(())
}

fn is_release() -> bool {
    env::var("PROFILE").is_ok_and(|profile| profile == "release")
}

/// Compiles `app` for the browser, and returns the path of the linked WebAssembly.
fn compile_app(out_dir: &Path) -> Result<PathBuf> {
    let target_libdir = Command::new(env::var("RUSTC")?)
        .args(["--print", "target-libdir", "--target", TARGET])
        .output()?;
    ensure!(
        Path::new(String::from_utf8(target_libdir.stdout)?.trim()).exists(),
        "The web app needs Rust's WebAssembly target. Run `rustup target add {TARGET}`, or build with `make`."
    );

    // Hydration needs the same view types on both sides, so the WebAssembly build gets the server's
    // `erase_components` cfg and no other flag. The flags are set explicitly, because `cargo install
    // --git` ignores `.cargo/config.toml` and this nested build would read it.
    let is_erased = env::var_os("CARGO_CFG_ERASE_COMPONENTS").is_some();
    let rustflags = if is_erased { "--cfg\x1ferase_components" } else { "" };
    // This is `target/web`. Sharing the outer build's directory would deadlock on its lock.
    let target_dir =
        out_dir.ancestors().nth(4).context("OUT_DIR is not inside target/")?.join("web");
    let profile = if is_release() { "wasm" } else { "wasm-dev" };
    let status = Command::new(env::var("CARGO")?)
        .args(["rustc", "--locked", "--package=app", "--lib", "--crate-type=cdylib"])
        .args(["--features=hydrate", "--target", TARGET, "--profile", profile, "--target-dir"])
        .arg(&target_dir)
        // `split_modules` reads the relocations.
        .args(["--", "-Clink-arg=--emit-relocs"])
        .env("CARGO_ENCODED_RUSTFLAGS", rustflags)
        .status()?;
    ensure!(status.success(), "The web app did not compile.");
    Ok(target_dir.join(TARGET).join(profile).join("app.wasm"))
}

/// Writes the lazy modules of `linked_wasm` and their loader to `site`, and each module's list of
/// files to `modules.json` in `out_dir`. Returns the path of the main module.
fn split_modules(linked_wasm: &Path, out_dir: &Path, site: &Path) -> Result<PathBuf> {
    let input = fs::read(linked_wasm)?;
    let main_module = out_dir.join("app.wasm");
    let mut options = wasm_split_cli_support::Options::new(&input);
    options.output_dir = site;
    options.main_out_path = &main_module;
    options.main_module = "./app.js";
    options.link_name = "./loader.js";
    let split = wasm_split_cli_support::transform(options)
        .map_err(|report| Error::from_boxed(report.into()))?;
    split.split_modules.iter().try_for_each(|path| strip_module(path))?;
    let files_by_module = BTreeMap::from_iter(split.prefetch_map);
    fs::write(out_dir.join("modules.json"), serde_json::to_vec(&files_by_module)?)?;
    Ok(main_module)
}

/// Removes the function names and other custom sections from the WebAssembly module at `path`.
fn strip_module(path: &Path) -> Result<()> {
    let input = fs::read(path)?;
    let mut module = wasm_encoder::Module::new();
    for payload in wasmparser::Parser::new(0).parse_all(&input) {
        if let Some((id, range)) = payload?.as_section()
            && id != u8::from(SectionId::Custom)
        {
            module.section(&RawSection {
                id,
                data: &input[range.start as usize..range.end as usize],
            });
        }
    }
    Ok(fs::write(path, module.finish())?)
}

/// Replaces `file`, which holds `bytes`, with a `.gz` copy and, in a release build, a `.br` copy.
fn compress_asset(file: &Path, bytes: &[u8]) -> Result<()> {
    let level = if is_release() { Compression::best() } else { Compression::fast() };
    let mut gzip = GzEncoder::new(Vec::new(), level);
    gzip.write_all(bytes)?;
    fs::write(file.with_added_extension("gz"), gzip.finish()?)?;
    if is_release() {
        let mut compressed = Vec::new();
        // Quality 11 compresses more slowly and saves about 3%, so it is used only for the main
        // module, which every visitor downloads.
        let quality = if file.ends_with("app_bg.wasm") { 11 } else { 10 };
        let options = BrotliEncoderParams { quality, ..Default::default() };
        brotli::BrotliCompress(&mut &bytes[..], &mut compressed, &options)?;
        fs::write(file.with_added_extension("br"), compressed)?;
    }
    Ok(fs::remove_file(file)?)
}

/// Returns the files directly in `directory`, sorted by name.
fn list_files(directory: &Path) -> Result<Vec<PathBuf>> {
    let mut files =
        fs::read_dir(directory)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.retain(|path| path.is_file());
    files.sort();
    Ok(files)
}
