//! What is logged to stderr, and in which form.

use std::io::{self, IsTerminal};

use tracing_subscriber::EnvFilter;

#[derive(clap::Args)]
pub struct Logging {
    /// What to log, as a level or a list of `target=level`. `info` adds a line for each request
    #[arg(long, env = "BATON_LOG", global = true, default_value = "warn,baton=info", value_name = "FILTER")]
    log: String,
    /// The form of a line of the log
    #[arg(long, env = "BATON_LOG_FORMAT", global = true, value_enum, default_value_t, value_name = "FORMAT")]
    log_format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

impl Logging {
    pub fn start(self) {
        // Whatever is logged must name its request, and a filter could leave out the span that does.
        let filter = EnvFilter::new(format!("{},baton::layers::observe=error", self.log));
        let log = tracing_subscriber::fmt().with_env_filter(filter).with_writer(io::stderr);
        match self.log_format {
            Format::Text => log.with_ansi(io::stderr().is_terminal()).init(),
            Format::Json => log.json().flatten_event(true).with_span_list(false).init(),
        }
    }
}
