//! The `fireplay` program.

mod args;
mod benchmark;
mod compare;
mod exposure;
mod framing;
mod look;
mod orbit;
mod overlays;
mod picked;
mod record;
mod screenshot;
mod sheet;
mod stage;
mod terminal;
mod thumbnails;
mod values;
mod window;

use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use clap::{CommandFactory, Parser};
use serde_json::{Value, json};

use crate::{Error, Result};
use args::{Arguments, Command};

/// What a run has to say.
#[derive(Default)]
struct Outcome {
    /// The fields of `--json`.
    fields: Value,
    /// For standard output, without `--json`.
    text: String,
    /// A check that ran and did not hold.
    failure: Option<String>,
}

/// The program's `main`. It is not part of the library's promise.
pub fn run_command_line() -> ExitCode {
    let started = Instant::now();
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => {
            if error.use_stderr() && std::env::args_os().any(|word| word == "--json") {
                let _ = terminal::print(format!("{}\n", json!({"ok": false, "error": error.to_string()})).as_bytes());
            }
            error.exit()
        }
    };
    terminal::start_logging(arguments.quiet, arguments.verbose);

    let result = run(&arguments, started);
    let status_on_failure = if matches!(result, Err(Error::NoDevice(_))) { 3 } else { 1 };
    let outcome = result.unwrap_or_else(|error| Outcome { failure: Some(error.to_string()), ..Outcome::default() });
    let printed = if arguments.json {
        let mut document = json!({"ok": outcome.failure.is_none(), "error": outcome.failure});
        outcome.fields.as_object().into_iter().flatten().for_each(|(key, value)| document[key] = value.clone());
        terminal::print(format!("{document:#}\n").as_bytes())
    } else {
        terminal::print(outcome.text.as_bytes())
    };
    match outcome.failure.or(printed.err().map(|error| format!("standard output: {error}"))) {
        Some(failure) => {
            terminal::report_error(&failure);
            ExitCode::from(status_on_failure)
        }
        None => ExitCode::SUCCESS,
    }
}

fn run(arguments: &Arguments, started: Instant) -> Result<Outcome> {
    let output = &arguments.output;
    if let Some(command) = &arguments.command {
        documentation(command)
    } else if arguments.device.list_devices {
        let names = crate::device_names()?;
        let text =
            names.iter().enumerate().map(|(index, name)| format!("{index} {}\n", terminal::printable(name))).collect();
        Ok(Outcome { fields: json!({"devices": names}), text, failure: None })
    } else if arguments.draws_each_pack() {
        thumbnails::run(arguments)
    } else if let Some(path) = &output.screenshot {
        screenshot::run(arguments, path)
    } else if let Some(path) = &output.record {
        record::run(arguments, path)
    } else if let Some(frames) = output.benchmark {
        benchmark::run(arguments, frames, started)
    } else {
        window::run(arguments)
    }
}

fn documentation(command: &Command) -> Result<Outcome> {
    let mut text = Vec::new();
    match command {
        Command::Completions { shell } => {
            clap_complete::generate(*shell, &mut Arguments::command(), "fireplay", &mut text)
        }
        Command::Man => {
            clap_mangen::Man::new(Arguments::command()).render(&mut text).map_err(Error::io("the manual page"))?
        }
    }
    Ok(Outcome { text: String::from_utf8_lossy(&text).into_owned(), ..Outcome::default() })
}

/// Makes the folder of an output, and refuses one that is an input under any name.
fn prepare_output(arguments: &Arguments, output: &Path) -> Result<()> {
    let mut inputs = arguments.packs.iter().chain(&arguments.output.compare);
    if let Some(input) = inputs.find(|input| same_file::is_same_file(input, output).unwrap_or(false)) {
        return Err(Error::Argument(format!(
            "{}: writing it would overwrite the input {}",
            output.display(),
            input.display()
        )));
    }
    // `fireplay a.pack --screenshot b.pack` is a forgotten picture name, not a wish to lose a pack.
    if output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pack")) {
        return Err(Error::Argument(format!(
            "{}: a picture would be written under a pack's name; name a .png",
            output.display()
        )));
    }
    output.parent().map_or(Ok(()), |folder| std::fs::create_dir_all(folder).map_err(Error::io(folder)))
}
