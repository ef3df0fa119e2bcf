//! Writes the awkward content to the pack that its argument names, for `check.py`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: awkward_pack OUT.pack")?;
    firepack::write_file(&end_to_end::awkward::awkward(), path)?;
    Ok(())
}
