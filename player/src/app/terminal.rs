//! Messages on standard error, and results on standard output.

use std::fmt::{self, Write as _};
use std::io::{self, IsTerminal, Write};

use tracing::field::{Field, Visit};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields, FormattedFields};
use tracing_subscriber::registry::LookupSpan;

pub fn start_logging(quiet: bool, verbosity: u8) {
    // Wayland's title bar calls it an error that a desktop has no colour scheme.
    let ours = match (quiet, verbosity) {
        (true, _) => "error,sctk_adwaita=off",
        (_, 0) => "error,sctk_adwaita=off,fireplay=info",
        (_, 1) => "warn,fireplay=debug",
        _ => "trace",
    };
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new(ours));
    let logger = tracing_subscriber::fmt().with_env_filter(filter).with_writer(io::stderr).log_internal_errors(false);
    // A program that embeds the command line may have a logger of its own already.
    let _ = logger.with_ansi(false).event_format(LineFormat).try_init();
}

/// This bypasses the logger, so that no filter can hide why the program failed.
pub fn report_error(message: &str) {
    let _ = writeln!(io::stderr(), "{}{}", label(Level::ERROR), printable(message));
}

/// A reader that has gone away is not a failure.
pub fn print(text: &[u8]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text)
        .and_then(|()| out.flush())
        .or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// Escapes control characters, so that a name cannot steer the terminal.
pub fn printable(text: &str) -> String {
    let steers =
        |letter: char| letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|letter| if steers(letter) { letter.escape_default().to_string() } else { letter.to_string() })
        .collect()
}

fn label(level: Level) -> String {
    let (word, color) = match level {
        Level::ERROR => ("error", 31),
        Level::WARN => ("warning", 33),
        Level::INFO => return String::new(),
        _ => ("debug", 36),
    };
    let has_color = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    if has_color { format!("\x1b[1;{color}m{word}:\x1b[0m ") } else { format!("{word}: ") }
}

/// Writes one line for each event: its level, its message, its fields, and the spans that it is in with theirs.
struct LineFormat;

impl<S: Subscriber + for<'a> LookupSpan<'a>, N: for<'a> FormatFields<'a> + 'static> FormatEvent<S, N> for LineFormat {
    fn format_event(&self, context: &FmtContext<'_, S, N>, mut out: Writer<'_>, event: &Event<'_>) -> fmt::Result {
        let mut line = EventText::default();
        event.record(&mut line);
        for span in context.event_scope().into_iter().flatten() {
            write!(line.fields, " in {}", span.name())?;
            if let Some(fields) = span.extensions().get::<FormattedFields<N>>().filter(|fields| !fields.is_empty()) {
                write!(line.fields, "{{{fields}}}")?;
            }
        }
        writeln!(out, "{}{}", label(*event.metadata().level()), printable(&(line.message + &line.fields)))
    }
}

#[derive(Default)]
struct EventText {
    message: String,
    fields: String,
}

impl Visit for EventText {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        match field.name() {
            "message" => self.message = format!("{value:?}"),
            // The bridge from the `log` crate adds the source location of each record under these names.
            name if name.starts_with("log.") => {}
            name => self.fields += &format!(" {name}={value:?}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_has_the_fields_of_its_event_and_of_its_spans() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let logger = tracing_subscriber::fmt().with_writer(file.reopen().unwrap()).with_ansi(false);
        tracing::subscriber::with_default(logger.event_format(LineFormat).finish(), || {
            let _span = tracing::info_span!("load", pack = 2).entered();
            tracing::info!(meshes = 3, name = %"a\x1b[2J", "uploaded");
        });
        let line = std::fs::read_to_string(file.path()).unwrap();
        assert_eq!(line, "uploaded meshes=3 name=a\\u{1b}[2J in load{pack=2}\n");
    }
}
