//! The `baton` binary.

use std::{io, process::ExitCode, time::Duration};

use clap::Parser;
use tokio::runtime::Builder;

/// Rendering a page is mostly small allocations, at which this is faster than the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Unoptimized, a command that ends one run and starts the next needs over the usual 2 MB. What is not used takes no memory.
const STACK_BYTES: usize = 8 << 20;

fn main() -> io::Result<ExitCode> {
    let runtime = Builder::new_multi_thread().thread_stack_size(STACK_BYTES).enable_all().build()?;
    let code = runtime.block_on(baton::Cli::parse().run());
    // Dropping it would wait for the blocking work of abandoned requests, such as a long import or a read of a hung disk.
    runtime.shutdown_timeout(Duration::from_secs(1));
    Ok(code)
}
