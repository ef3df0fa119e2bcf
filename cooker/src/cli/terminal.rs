//! Standard output and standard error. Text from users' files passes through [`printable`] on its way to either.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde::Serialize;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::fmt::format::FmtSpan;

use super::json::{self, Document, List};
use super::outcome::Outcome;
use crate::diagnostic::{Diagnostic, Kind};
use crate::text::printable;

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
    has_broken_pipe: AtomicBool,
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
        Self { quiet, format, color, bar: ProgressBar::hidden(), has_broken_pipe: AtomicBool::new(false) }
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
    pub fn finish(&self, outcome: Outcome) -> bool {
        self.finish_long(outcome, None::<(_, std::iter::Empty<()>)>, |_| Ok(()))
    }

    /// Like [`Self::finish`], for a result that may be too long to hold. `list` is one more field of the JSON, and
    /// `more_text` writes the rest of the text. Only the one that the format needs is run.
    pub fn finish_long(
        &self,
        Outcome { ok, text, json }: Outcome,
        list: Option<(&str, impl Iterator<Item: Serialize>)>,
        more_text: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> bool {
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let document = Document { ok, fields: &json, list: list.map(|(name, items)| (name, List::new(items))) };
        let printed = match self.format {
            Format::Text => out.write_all(text.as_bytes()).and_then(|()| more_text(&mut out)),
            Format::Json => json::write(&mut out, &document, false),
            Format::JsonLines => json::write(&mut out, &document, true),
        };
        match printed.and_then(|()| out.flush()) {
            Ok(()) => ok,
            // A reader that has seen enough, such as `head`, is no error.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                self.has_broken_pipe.store(true, Relaxed);
                ok
            }
            Err(error) => {
                self.error(&Diagnostic::new(Kind::Io, "", format!("cannot write to standard output: {error}")));
                false
            }
        }
    }

    /// Whether the program that was reading the lines of JSON has gone.
    pub fn has_lost_its_reader(&self) -> bool {
        matches!(self.format, Format::JsonLines) && (self.has_broken_pipe.load(Relaxed) || is_output_hung_up())
    }
}

/// Asks without writing, since a watcher may have nothing to write for days.
#[cfg(unix)]
fn is_output_hung_up() -> bool {
    let mut output = libc::pollfd { fd: libc::STDOUT_FILENO, events: libc::POLLOUT, revents: 0 };
    // SAFETY: the pointer is to one `pollfd`, as the count says, and it outlives the call.
    let ready = unsafe { libc::poll(&raw mut output, 1, 0) };
    // A pipe without a reader has an error, and a socket without a peer is hung up.
    ready > 0 && output.revents & (libc::POLLERR | libc::POLLHUP) != 0
}

/// Here the next line of JSON finds it out.
#[cfg(not(unix))]
fn is_output_hung_up() -> bool {
    false
}
