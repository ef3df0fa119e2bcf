//! The command line, on top of the library.

mod args;
mod batch;
mod budget;
mod cache;
mod config;
mod depfile;
mod diff;
mod files;
mod info;
mod junit;
#[path = "../overwrite.rs"]
mod overwrite;
mod terminal;
// Settings are saved by the same editors as scene files, and the library should not have to export its reader.
#[expect(dead_code, reason = "the importers use the rest")]
#[path = "../import/text.rs"]
mod text;
mod units;
mod validate;
mod watch;

use std::process::ExitCode;

use clap::CommandFactory;
use serde_json::{Value, json};

use args::{Args, Command};
use terminal::{Format, Problem, Terminal};

/// How a command ended. Its warnings and errors are already on standard error.
struct Outcome {
    ok: bool,
    /// Standard output, without `--json`.
    text: String,
    /// An object: standard output with `--json`.
    json: Value,
}

/// What stopped a command before it had anything else to say.
type Failure = Vec<Problem>;

pub fn run() -> ExitCode {
    let args = match Args::from_command_line() {
        Ok(args) => args,
        Err(error) => {
            if error.use_stderr() && std::env::args_os().any(|arg| arg == "--json") {
                let problem = Problem::general(error.to_string().trim_end());
                let json = json!({ "errors": [problem] });
                Terminal::new(true, 0, Format::Json).finish(Outcome { ok: false, text: String::new(), json });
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
    let outcome = dispatch(&args, &terminal).unwrap_or_else(|errors| terminal.failed(&errors));
    if terminal.finish(outcome) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn dispatch(args: &Args, terminal: &Terminal) -> Result<Outcome, Failure> {
    if args.jobs.is_some() || args.command.is_none() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(args.jobs.map_or(0, usize::from));
        pool.build_global().map_err(|error| Problem::general(format!("cannot start threads: {error}; lower -j")))?;
    }
    let generated = |bytes: Vec<u8>| {
        let text = String::from_utf8_lossy(&bytes).into_owned();
        Ok(Outcome { ok: true, json: json!({ "text": text }), text })
    };
    match &args.command {
        None if args.cook.watch => watch::run(&args.cook, terminal),
        None => batch::run(&args.cook, terminal),
        Some(Command::Validate(validate)) => validate::run(validate, terminal),
        Some(Command::Info { pack, tree, top }) => info::run(pack, *tree, *top),
        Some(Command::Diff { old, new }) => diff::run(old, new),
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
                .map_err(|error| Problem::general(error.to_string()))?;
            generated(page)
        }
        Some(Command::Man { output: Some(folder) }) => {
            let written =
                std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(Args::command(), folder));
            written.map_err(|error| Problem::new(folder, format!("cannot write the pages: {error}")))?;
            generated(Vec::new())
        }
    }
}
