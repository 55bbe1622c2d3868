//! The `manyview` command.

mod command;

use std::process::ExitCode;

use clap::Parser;

use crate::command::{Capture, Render, View, complain};

/// Draws stage files and glTF models through many viewports.
#[derive(Parser)]
#[command(name = "manyview", version)]
enum Command {
    Render(Render),
    View(View),
    Capture(Capture),
}

fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("off")).init();
    let outcome = match Command::parse() {
        Command::Render(render) => render.run(),
        Command::View(view) => view.run(),
        Command::Capture(capture) => capture.run(),
    };
    outcome.inspect_err(complain).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
