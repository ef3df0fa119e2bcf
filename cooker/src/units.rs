//! Amounts, as people write and read them.

/// Reads a size such as `4096`, `500 MB` or `1.5GiB`.
#[cfg(any(feature = "cli", test))]
pub fn parse_bytes(text: &str) -> Result<u64, String> {
    let text = text.trim();
    let (number, unit) = text.split_at(text.find(|character: char| character.is_alphabetic()).unwrap_or(text.len()));
    let scale: Option<u64> = match unit.to_ascii_lowercase().as_str() {
        "" | "b" => Some(1),
        "kb" => Some(1_000),
        "mb" => Some(1_000_000),
        "gb" => Some(1_000_000_000),
        "tb" => Some(1_000_000_000_000),
        "k" | "kib" => Some(1 << 10),
        "m" | "mib" => Some(1 << 20),
        "g" | "gib" => Some(1 << 30),
        "t" | "tib" => Some(1 << 40),
        _ => None,
    };
    match (number.trim().parse::<f64>(), scale) {
        (Ok(number), Some(scale)) if number >= 0.0 => Ok((number * scale as f64).round() as u64),
        _ => Err(format!("\"{text}\" is not a size such as 4096, 500 MB or 1.5 GiB")),
    }
}

pub fn bytes(count: u64) -> String {
    match count.max(1).ilog(1024).min(4) {
        0 => format!("{count} B"),
        power => format!(
            "{:.1} {}",
            count as f64 / 1024_f64.powi(power as i32),
            ["KiB", "MiB", "GiB", "TiB"][power as usize - 1]
        ),
    }
}

/// Writes a count with commas between the thousands.
pub fn grouped(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

/// Writes a count with its noun, such as `1 mesh` or `1,500 meshes`.
pub fn counted(count: usize, noun: &str) -> String {
    let plural = match noun {
        _ if count == 1 => noun.to_owned(),
        "mesh" => "meshes".into(),
        "entry" => "entries".into(),
        "vertex" => "vertices".into(),
        _ => format!("{noun}s"),
    };
    format!("{} {plural}", grouped(count as u64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_and_shown() {
        assert_eq!(["7", " 2 kB", "1.5MiB", "1g"].map(|text| parse_bytes(text).unwrap()), [7, 2000, 3 << 19, 1 << 30]);
        assert!(["", "MB", "-1", "1,5 MB", "3 furlongs"].iter().all(|text| parse_bytes(text).is_err()));
        assert_eq!([0, 1023, 3 << 19].map(bytes), ["0 B", "1023 B", "1.5 MiB"]);
        assert_eq!(counted(1_002_003, "mesh"), "1,002,003 meshes");
    }
}
