//! Gives the shared library the name by which programs ask for it once it is installed.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libfirepack.so.{}", env!("CARGO_PKG_VERSION_MAJOR"));
        // The shared workers run until the process ends, so `dlclose` must leave their code mapped.
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    }
}
