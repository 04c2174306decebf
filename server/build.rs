//! Builds what the browser downloads, the stylesheet and the WASM client, and lists it for `pages::assets` to embed.

use std::fmt::Write as _;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

const WASM_TARGET: &str = "wasm32-unknown-unknown";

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

    let stylesheet = build.embed("css", "text/css; charset=utf-8", &build.stylesheet()?)?;
    let client = match build.client()? {
        Some((script, wasm)) => format!(
            "Some(Client {{ script: {}, wasm: {} }})",
            build.embed("js", "text/javascript; charset=utf-8", &script)?,
            build.embed("wasm", "application/wasm", &wasm)?,
        ),
        None => "None".to_owned(),
    };
    fs::write(build.out.join("bundle.rs"), format!("Bundle {{ stylesheet: {stylesheet}, client: {client} }}"))?;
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

    /// The client's script and WASM module, unless the build is without them or cannot make them.
    fn client(&self) -> Result<Option<(Vec<u8>, Vec<u8>)>> {
        if env::var_os("CARGO_FEATURE_CLIENT").is_none() {
            return Ok(None);
        }
        let library = wasm_standard_library()?;
        if !library.is_dir() {
            // Cargo runs this script again for as long as the path is missing, so adding the target is enough.
            println!("cargo::rerun-if-changed={}", library.display());
            println!("cargo::warning=building without the browser client; run `rustup target add {WASM_TARGET}`");
            return Ok(None);
        }
        for source in ["app", "domain", "frontend", "Cargo.toml", "Cargo.lock"] {
            self.watch(source);
        }

        let bound = self.out.join("client");
        wasm_bindgen_cli_support::Bindgen::new()
            .input_path(self.compile_client()?)
            .out_name("client")
            .web(true)?
            .typescript(false)
            .demangle(false)
            .remove_name_section(true)
            .generate(&bound)?;
        Ok(Some((fs::read(bound.join("client.js"))?, fs::read(bound.join("client_bg.wasm"))?)))
    }

    fn compile_client(&self) -> Result<PathBuf> {
        // The outer cargo holds the lock on its own target folder. OUT_DIR is PROFILE/build/PACKAGE/out, and a folder
        // beside `build` stays warm when the package's features change.
        let target_dir = self.out.ancestors().nth(3).context("OUT_DIR is not inside a target folder")?.join("client");
        let (profile, folder) = if self.release { ("wasm", "wasm") } else { ("dev", "debug") };
        // Both sides of hydration must agree on whether views are type-erased.
        let flags = if env::var_os("CARGO_CFG_ERASE_COMPONENTS").is_some() { "--cfg\x1ferase_components" } else { "" };

        let status = Command::new(env::var("CARGO")?)
            .current_dir(&self.root)
            .args(["build", "--package", "baton-frontend", "--target", WASM_TARGET, "--profile", profile])
            .arg("--target-dir")
            .arg(&target_dir)
            .env("CARGO_ENCODED_RUSTFLAGS", flags)
            .env_remove("RUSTC_WORKSPACE_WRAPPER")
            .status()
            .context("could not run cargo")?;
        ensure!(status.success(), "the browser client did not compile");
        Ok(target_dir.join(WASM_TARGET).join(folder).join("baton_frontend.wasm"))
    }

    /// Writes a file under a name that holds its hash, and gives the `Asset` expression that embeds it.
    fn embed(&self, extension: &str, content_type: &str, content: &[u8]) -> Result<String> {
        let mut hasher = DefaultHasher::new();
        content.hash(&mut hasher);

        let mut encodings = String::new();
        if self.release {
            for (name, compressed) in [("br", brotli(content)?), ("gzip", gzip(content)?)] {
                write!(encodings, "({name:?}, {}),", self.include(&format!("{extension}.{name}"), &compressed)?)?;
            }
        }
        Ok(format!(
            r#"Asset {{ path: "/pkg/baton-{:016x}.{extension}", content_type: {content_type:?}, content: {}, encodings: &[{encodings}] }}"#,
            hasher.finish(),
            self.include(extension, content)?,
        ))
    }

    fn include(&self, extension: &str, content: &[u8]) -> Result<String> {
        let path = self.out.join(format!("baton.{extension}"));
        fs::write(&path, content)?;
        Ok(format!("include_bytes!({path:?})"))
    }
}

fn wasm_standard_library() -> Result<PathBuf> {
    let output =
        Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", WASM_TARGET]).output()?;
    Ok(String::from_utf8(output.stdout)?.trim().into())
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
