//! Standard output and standard error. Text from users' files passes through [`printable`] on its way to either.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde_json::json;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::fmt::format::FmtSpan;

use super::outcome::Outcome;
use crate::diagnostic::{Diagnostic, Kind};
use crate::text::printable;

/// A reader that has seen enough, such as `head`, is no error.
fn print(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// What standard output holds.
#[derive(Clone, Copy)]
pub enum Format {
    Text,
    Json,
    /// One document a line, so that a reader can take each as it comes.
    JsonLines,
}

pub struct Terminal {
    quiet: bool,
    format: Format,
    color: bool,
    bar: ProgressBar,
}

impl Terminal {
    pub fn new(quiet: bool, verbose: u8, format: Format) -> Self {
        let color = io::stderr().is_terminal()
            && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
            && std::env::var_os("TERM").is_none_or(|value| value != "dumb");
        let filter = match verbose {
            0 => EnvFilter::try_from_default_env().ok(),
            1 => Some(EnvFilter::new("firecook=debug")),
            _ => Some(EnvFilter::new("trace")),
        };
        if let Some(filter) = filter {
            let tracer = tracing_subscriber::fmt().with_timer(tracing_subscriber::fmt::time::uptime());
            // Each span reports its time when it closes.
            let tracer = tracer.with_span_events(FmtSpan::CLOSE).with_target(verbose != 1);
            tracer.with_env_filter(filter).with_writer(io::stderr).with_ansi(color).log_internal_errors(false).init();
        }
        Self { quiet, format, color, bar: ProgressBar::hidden() }
    }

    pub fn is_quiet(&self) -> bool {
        self.quiet
    }

    pub fn error(&self, error: &Diagnostic) {
        self.line("error: ", "1;31", &error.to_string());
    }

    /// Prints a warning or a note, as its kind says.
    pub fn warning(&self, warning: &Diagnostic) {
        let is_advice = warning.kind.is_note() && !warning.kind.is_caution();
        let (label, style) = if is_advice { ("note: ", "1;36") } else { ("warning: ", "1;33") };
        if !self.quiet {
            self.line(label, style, &warning.to_string());
        }
    }

    /// A line of progress or a summary, led by a verb.
    pub fn status(&self, verb: &str, rest: &str) {
        if !self.quiet {
            self.line(verb, if verb == "Failed" { "1;31" } else { "1;32" }, &format!(" {}", printable(rest)));
        }
    }

    fn line(&self, label: &str, style: &str, rest: &str) {
        let line = if self.color { format!("\x1b[{style}m{label}\x1b[0m{rest}\n") } else { format!("{label}{rest}\n") };
        // With standard error closed there is no one left to tell.
        let _ = self.bar.suspend(|| io::stderr().write_all(line.as_bytes()));
    }

    /// Shows a bar while `work` runs, if that takes long and someone is looking. `position` is what is done, and of what.
    pub fn with_progress<T>(&self, position: impl Fn() -> (u64, u64) + Send, work: impl FnOnce() -> T) -> T {
        if self.quiet || !io::stderr().is_terminal() {
            return work();
        }
        let (running, finished) = channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let style = ProgressStyle::with_template("Cooking [{wide_bar}] {pos}/{len} {elapsed}");
                self.bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> "));
                self.bar.reset();
                while finished.recv_timeout(Duration::from_millis(200)) == Err(RecvTimeoutError::Timeout) {
                    if self.bar.is_hidden() {
                        self.bar.set_draw_target(ProgressDrawTarget::stderr());
                    }
                    let (done, total) = position();
                    self.bar.set_length(total.max(1));
                    self.bar.set_position(done);
                }
                self.bar.finish_and_clear();
                self.bar.set_draw_target(ProgressDrawTarget::hidden());
            });
            let _running = running;
            work()
        })
    }

    pub fn failed(&self, errors: &[Diagnostic]) -> Outcome {
        errors.iter().for_each(|error| self.error(error));
        Outcome::failed(errors)
    }

    /// Prints the result, and tells whether all went well.
    pub fn finish(&self, Outcome { ok, text, mut json }: Outcome) -> bool {
        if let Some(fields) = json.as_object_mut() {
            fields.shift_insert(0, "ok".into(), ok.into());
            fields.entry("errors").or_insert(json!([]));
        }
        let printed = print(&match self.format {
            Format::Text => text,
            Format::Json => escape_json(&format!("{json:#}\n")),
            Format::JsonLines => escape_json(&format!("{json}\n")),
        });
        if let Err(error) = &printed {
            self.error(&Diagnostic::new(Kind::Io, "", format!("cannot write to standard output: {error}")));
        }
        ok && printed.is_ok()
    }
}

/// JSON escapes only the control characters below the space. Terminals also obey those from U+007F to U+009F.
fn escape_json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        match character {
            '\u{7f}'..='\u{9f}' => escaped.push_str(&format!("\\u{:04x}", u32::from(character))),
            _ => escaped.push(character),
        }
    }
    escaped
}
