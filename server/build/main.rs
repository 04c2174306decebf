//! Builds what the browser downloads, the stylesheet and the WASM client, and lists it for `pages::assets` to embed.

mod packs;

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};

const WASM_TARGET: &str = "wasm32-unknown-unknown";

/// A name and its content.
type File = (String, Vec<u8>);

struct Build {
    root: PathBuf,
    out: PathBuf,
    release: bool,
}

fn main() -> Result<()> {
    let build = Build {
        root: Path::new(&env::var("CARGO_MANIFEST_DIR")?).join(".."),
        out: env::var("OUT_DIR")?.into(),
        release: env::var("PROFILE")? == "release",
    };

    let stylesheet = build.embed(&[("baton.css".to_owned(), build.stylesheet()?)])?;
    let client = build.embed(&build.client()?)?;
    fs::write(build.out.join("bundle.rs"), format!("Bundle {{ stylesheet: &[{stylesheet}], client: &[{client}] }}"))?;
    Ok(())
}

impl Build {
    fn watch(&self, path: &str) {
        println!("cargo::rerun-if-changed={}", self.root.join(path).display());
    }

    /// The files of `style/` in one. Cascade layers order the rules, so the order of the files does not matter.
    fn stylesheet(&self) -> Result<Vec<u8>> {
        self.watch("style");
        let mut files =
            fs::read_dir(self.root.join("style"))?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        files.retain(|path| path.extension().is_some_and(|extension| extension == "css"));
        files.sort();
        let mut bundle = b"@layer base, controls;\n".to_vec();
        for file in files {
            bundle.extend(fs::read(file)?);
        }
        Ok(bundle)
    }

    /// The client's scripts and WASM modules: none if the build is without them or cannot make them.
    fn client(&self) -> Result<Vec<File>> {
        if env::var_os("CARGO_FEATURE_CLIENT").is_none() {
            return Ok(Vec::new());
        }
        let library = wasm_standard_library()?;
        if !library.is_dir() {
            // Cargo runs this script again for as long as the path is missing, so adding the target is enough.
            println!("cargo::rerun-if-changed={}", library.display());
            println!("cargo::warning=building without the browser client; run `rustup target add {WASM_TARGET}`");
            return Ok(Vec::new());
        }
        for source in ["app", "domain", "frontend", "Cargo.toml", "Cargo.lock"] {
            self.watch(source);
        }

        let (folder, main) = (self.out.join("client"), self.out.join("main.wasm"));
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        // `app/src/parts.rs` says where to split.
        let whole = fs::read(self.compile_client()?)?;
        let mut split = wasm_split_cli_support::Options::new(&whole);
        (split.output_dir, split.main_out_path, split.main_module) = (&folder, &main, "./client.js");
        let split = wasm_split_cli_support::transform(split)
            .map_err(|error| anyhow!("could not split the client: {error:?}"))?;
        wasm_bindgen_cli_support::Bindgen::new()
            .input_path(&main)
            .out_name("client")
            .web(true)?
            .typescript(false)
            .demangle(false)
            .keep_lld_exports(true)
            .generate(&folder)?;

        let module = |name: &str| strip(&fs::read(folder.join(format!("{name}.wasm")))?);
        let names: BTreeSet<_> = split.prefetch_map.values().flatten().collect();
        let modules = names.into_iter().map(|name| Ok((name, module(name)?))).collect::<Result<_>>()?;
        let loader = fs::read_to_string(folder.join("__wasm_split.js"))?;
        let mut files = packs::pack(&loader, &split.prefetch_map, &modules)?;
        files.push(("client.js".to_owned(), fs::read(folder.join("client.js"))?));
        files.push(("client_bg.wasm".to_owned(), module("client_bg")?));
        Ok(files)
    }

    fn compile_client(&self) -> Result<PathBuf> {
        // The outer cargo holds the lock on its own target folder. OUT_DIR is PROFILE/build/PACKAGE/out, and a folder
        // beside the profiles' stays warm when the profile or the package's features change.
        let target_dir = self.out.ancestors().nth(4).context("OUT_DIR is not inside a target folder")?.join("client");
        let (profile, folder) = if self.release { ("wasm", "wasm") } else { ("dev", "debug") };
        // Both sides of hydration must agree on whether views are type-erased.
        let flags = if env::var_os("CARGO_CFG_ERASE_COMPONENTS").is_some() { "--cfg\x1ferase_components" } else { "" };

        let status = Command::new(env::var("CARGO")?)
            .current_dir(&self.root)
            .args(["rustc", "--package", "baton-frontend", "--target", WASM_TARGET, "--profile", profile])
            .arg("--target-dir")
            .arg(&target_dir)
            // Splitting follows the linker's relocations.
            .args(["--", "-Clink-arg=--emit-relocs"])
            .env("CARGO_ENCODED_RUSTFLAGS", flags)
            .env_remove("RUSTC_WORKSPACE_WRAPPER")
            .status()
            .context("could not run cargo")?;
        ensure!(status.success(), "the browser client did not compile");
        Ok(target_dir.join(WASM_TARGET).join(folder).join("baton_frontend.wasm"))
    }

    /// The `Asset` expressions that embed these files. They name each other, so they share a folder, named by their hash.
    fn embed(&self, files: &[File]) -> Result<String> {
        let mut hasher = DefaultHasher::new();
        files.hash(&mut hasher);

        let mut assets = String::new();
        for (name, content) in files {
            let mut encodings = String::new();
            if self.release {
                for (encoding, compressed) in [("br", brotli(content)?), ("gzip", gzip(content)?)] {
                    write!(
                        encodings,
                        "({encoding:?}, {}),",
                        self.include(&format!("{name}.{encoding}"), &compressed)?
                    )?;
                }
            }
            let (path, content) = (format!("/pkg/{:016x}/{name}", hasher.finish()), self.include(name, content)?);
            write!(assets, "Asset {{ path: {path:?}, content: {content}, encodings: &[{encodings}] }},")?;
        }
        Ok(assets)
    }

    fn include(&self, name: &str, content: &[u8]) -> Result<String> {
        let path = self.out.join(name);
        fs::write(&path, content)?;
        Ok(format!("include_bytes!({path:?})"))
    }
}

fn wasm_standard_library() -> Result<PathBuf> {
    let output =
        Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", WASM_TARGET]).output()?;
    Ok(String::from_utf8(output.stdout)?.trim().into())
}

/// Drops a finished module's symbols, and the padding that the linker has left in it.
fn strip(wasm: &[u8]) -> Result<Vec<u8>> {
    Ok(walrus::ModuleConfig::new()
        .generate_name_section(false)
        .generate_producers_section(false)
        .parse(wasm)?
        .emit_wasm())
}

fn brotli(mut content: &[u8]) -> Result<Vec<u8>> {
    let mut compressed = Vec::new();
    brotli::BrotliCompress(&mut content, &mut compressed, &Default::default())?;
    Ok(compressed)
}

fn gzip(content: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    encoder.write_all(content)?;
    Ok(encoder.finish()?)
}
