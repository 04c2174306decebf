//! The `baton` binary.

use std::{io, process::ExitCode, time::Duration};

use clap::Parser;
use tokio::runtime::Runtime;

/// Rendering a page is mostly small allocations, at which this is faster than the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> io::Result<ExitCode> {
    let runtime = Runtime::new()?;
    let code = runtime.block_on(baton::Cli::parse().run());
    // Dropping it would wait for the blocking work of abandoned requests, such as a long import or a read of a hung disk.
    runtime.shutdown_timeout(Duration::from_secs(1));
    Ok(code)
}
