//! The `firecook` program.

fn main() -> std::process::ExitCode {
    tune_allocator();
    firecook::run_command_line()
}

/// Left to itself, glibc hands each image's memory back to the kernel, only to have it zeroed again for the next; and it
/// reserves 64 MiB of addresses for each thread, which on a large machine exhausts a `ulimit -v`.
fn tune_allocator() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for (setting, value) in
        [(libc::M_MMAP_THRESHOLD, 32 << 20), (libc::M_TRIM_THRESHOLD, 64 << 20), (libc::M_ARENA_MAX, 16)]
    {
        // SAFETY: mallopt takes two integers and checks them itself, and no other thread exists yet.
        unsafe { libc::mallopt(setting, value) };
    }
}
