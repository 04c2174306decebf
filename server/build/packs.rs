//! Puts the modules that a part of the client needs into one file.
//!
//! The splitter makes a module for each set of parts that share code, so a part has about fifty. Together they take one
//! request, and compress far better. `packs.js` hands them to the splitter's own loader.

use std::collections::HashMap;
use std::fmt::Write;

use anyhow::{Context, Result, ensure};

use crate::File;

/// The packs, and the loader that reads them. `parts` has the names of each part's modules, its own last.
pub fn pack(
    loader: &str,
    parts: &HashMap<String, Vec<String>>,
    modules: &HashMap<&String, Vec<u8>>,
) -> Result<Vec<File>> {
    let mut parts = Vec::from_iter(parts);
    parts.sort();
    let (mut files, mut index) = (Vec::new(), String::new());
    for (part, names) in parts {
        let (own, mut pack) = (names.last().context("a part has no code")?, Vec::new());
        write!(index, r#""{own}.wasm": {{ file: "{part}.bin", modules: {{"#)?;
        for name in names {
            let asking = format!(r#"fetch(new URL("./{name}.wasm", import.meta.url))"#);
            ensure!(loader.contains(&asking), "the splitter's loader no longer asks for a module with `{asking}`");
            let start = pack.len();
            pack.extend(&modules[name]);
            write!(index, r#""{name}.wasm": [{start}, {}],"#, pack.len())?;
        }
        index.push_str("} },");
        files.push((format!("{part}.bin"), pack));
    }
    let script = format!("{}\nconst fetch = fetchFrom({{ {index} }});\n{loader}", include_str!("packs.js"));
    files.push(("__wasm_split.js".to_owned(), script.into()));
    Ok(files)
}
