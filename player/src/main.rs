//! Plays and draws packs.

fn main() -> std::process::ExitCode {
    fireplay::run_command_line()
}
