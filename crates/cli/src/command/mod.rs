//! The subcommands, and what they share.

mod capture;
mod controls;
mod dataset;
mod input;
mod output;
mod render;
mod view;
mod watch;

use std::io::{self, Write};

use manyview::{AdapterChoice, Gpu, RenderError};
use manyview_cli::printable;

pub(crate) use self::{capture::Capture, render::Render, view::View};

#[derive(clap::Args)]
struct Adapter {
    /// Draw on the CPU, even if there is a GPU
    #[arg(long)]
    software: bool,
}

impl Adapter {
    fn open(&self) -> Result<Gpu, RenderError> {
        Gpu::new(if self.software { AdapterChoice::Software } else { AdapterChoice::Best })
    }
}

/// Writes a line to standard error. If nobody is reading that, there is nobody to tell.
fn say(text: &str) {
    _ = writeln!(io::stderr(), "{}", printable(text));
}

/// Tells the user of an error and its causes.
pub(crate) fn complain(error: &anyhow::Error) {
    say(&format!("error: {error:#}"));
}
