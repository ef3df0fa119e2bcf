//! The command line, on top of the library.

mod args;
mod batch;
mod budget;
mod cache;
mod config;
mod depfile;
mod diff;
mod export;
mod files;
mod info;
mod json;
mod junit;
mod outcome;
mod packs;
mod terminal;
mod validate;
mod watch;

use std::process::ExitCode;

use clap::CommandFactory;
use serde_json::json;

use self::args::{Args, Command};
use self::outcome::Outcome;
use self::terminal::{Format, Terminal};
use crate::diagnostic::{Diagnostic, Errors, Kind};

/// The program's `main`. It is not part of the library's promise.
pub fn run_command_line() -> ExitCode {
    let args = match Args::from_command_line() {
        Ok(args) => args,
        Err(error) => {
            if error.use_stderr() && std::env::args_os().any(|arg| arg == "--json") {
                let usage = Diagnostic::new(Kind::Usage, "", error.to_string().trim_end());
                Terminal::new(true, 0, Format::Json).finish(Outcome::failed(&[usage]));
            }
            error.exit()
        }
    };
    let format = match (args.json, args.cook.watch) {
        (false, _) => Format::Text,
        (true, false) => Format::Json,
        (true, true) => Format::JsonLines,
    };
    let terminal = Terminal::new(args.quiet, args.verbose, format);
    let ok = dispatch(&args, &terminal).unwrap_or_else(|errors| terminal.finish(terminal.failed(&errors)));
    if ok { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Runs the command, prints its result, and tells whether all went well.
fn dispatch(args: &Args, terminal: &Terminal) -> Result<bool, Errors> {
    if args.jobs.is_some() || args.command.is_none() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(args.jobs.map_or(0, usize::from));
        pool.build_global()
            .map_err(|error| Diagnostic::new(Kind::Io, "", format!("cannot start threads: {error}; lower -j")))?;
    }
    let generated = |bytes: Vec<u8>| {
        let text = String::from_utf8_lossy(&bytes).into_owned();
        Ok(Outcome { ok: true, json: json!({ "text": text }), text })
    };
    let outcome: Result<Outcome, Errors> = match &args.command {
        None if args.cook.watch => return watch::run(&args.cook, terminal),
        None => batch::run(&args.cook, terminal),
        Some(Command::Validate(validate)) => validate::run(validate, terminal),
        Some(Command::Info { pack, tree, top }) => return info::run(pack, *tree, *top, terminal),
        Some(Command::Diff { old, new }) => return diff::run(old, new, terminal),
        Some(Command::Export { pack, output }) => export::run(pack, output, terminal),
        Some(Command::Cache { action, place }) => cache::run(*action, &place.or(&args.cook.cache)),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Args::command(), "firecook", &mut script);
            generated(script)
        }
        Some(Command::Man { output: None }) => {
            let mut page = Vec::new();
            clap_mangen::Man::new(Args::command())
                .render(&mut page)
                .map_err(|error| Diagnostic::new(Kind::Io, "", error.to_string()))?;
            generated(page)
        }
        Some(Command::Man { output: Some(folder) }) => {
            let written =
                std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(Args::command(), folder));
            written.map_err(|error| Diagnostic::about(Kind::Io, folder, format!("cannot write the pages: {error}")))?;
            generated(Vec::new())
        }
    };
    Ok(terminal.finish(outcome?))
}
