//! `native PACK [SHARED_PACK...]` prints the report that `run.mjs` must print too.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let files = std::env::args_os().skip(1).map(std::fs::read).collect::<Result<Vec<_>, _>>()?;
    println!("{}", wasm_check::report(&files)?);
    Ok(())
}
