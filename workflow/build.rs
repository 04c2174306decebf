//! Lists the migrations for `store/migrations.rs`. `sqlx::migrate!` would compile both drivers a second time to do so.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../migrations");
    println!("cargo::rerun-if-changed={}", root.display());
    let mut names = Vec::new();
    for file in fs::read_dir(root.join("sqlite"))? {
        names.extend(file?.file_name().to_string_lossy().strip_suffix(".sql").map(str::to_owned));
    }
    names.sort();
    let row = |name: &String| {
        let [sqlite, postgres] = ["sqlite", "postgres"].map(|folder| root.join(format!("{folder}/{name}.sql")));
        format!("({name:?}, include_str!({sqlite:?}), include_str!({postgres:?})),")
    };
    let rows: String = names.iter().map(row).collect();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("migrations.rs"), format!("&[{rows}]"))?)
}
