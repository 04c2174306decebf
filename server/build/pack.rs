//! Joins the modules that a part of the client needs into one file. There are about fifty, and together they compress to
//! three quarters of what they do apart.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::fs;
use std::path::Path;

use anyhow::Result;
use wasm_split_cli_support::SplitWasm;

use crate::{File, shrink};

/// The packs, and the script that loads them in place of the splitter's own.
pub fn packs(split: SplitWasm, folder: &Path) -> Result<Vec<File>> {
    let mut modules = BTreeMap::new();
    for name in split.prefetch_map.values().flatten() {
        if !modules.contains_key(name) {
            modules.insert(name, shrink::strip(&fs::read(folder.join(format!("{name}.wasm")))?)?);
        }
    }

    let (mut files, mut script) = (Vec::new(), include_str!("load_part.js").to_owned());
    for (part, names) in split.prefetch_map.iter().collect::<BTreeMap<_, _>>() {
        let (file, mut pack, mut places) = (format!("{part}.bin"), Vec::new(), String::new());
        for name in names {
            write!(places, "[{name:?}, {}, {}],", pack.len(), pack.len() + modules[name].len())?;
            pack.extend(&modules[name]);
        }
        writeln!(script, "export const __wasm_split_load_{part} = loader({file:?}, [{places}]);")?;
        files.push((file, pack));
    }
    files.push(("__wasm_split.js".to_owned(), script.into_bytes()));
    Ok(files)
}
