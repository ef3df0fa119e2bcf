//! Binary STL: a header of 80 bytes, a count, and 50 bytes for each facet.

use super::Solid;
use super::weld::weld;
use crate::diagnostic::{Kind, Result, Warnings, refuse};
use crate::import::scan::color;
use crate::import::scan::points::{Placement, Points};

const HEADER_BYTES: usize = 80;
const FACET_BYTES: usize = 50;

/// A normal, three corners and a word of attributes.
type Facet = [u8; FACET_BYTES];

/// The header, the count and the rest.
fn sections(bytes: &[u8]) -> Option<(&[u8], usize, &[u8])> {
    let (header, rest) = bytes.split_at_checked(HEADER_BYTES)?;
    let (count, rest) = rest.split_first_chunk()?;
    Some((header, u32::from_le_bytes(*count) as usize, rest))
}

pub fn has_exact_length(bytes: &[u8]) -> bool {
    sections(bytes).is_some_and(|(_, count, rest)| count.checked_mul(FACET_BYTES) == Some(rest.len()))
}

pub fn read(bytes: &[u8], warnings: &mut Warnings) -> Result<(Vec<Solid>, Placement)> {
    let Some((header, count, rest)) = sections(bytes) else {
        refuse!(Damaged, "", "it is truncated in its header, or is not an STL file; copy or export it again");
    };
    let facets = counted_facets(count, rest, warnings)?;
    let corners = |facet: &Facet| {
        let number = |index: usize| f32::from_le_bytes(facet.as_chunks().0[index]);
        let corner = |first: usize| [number(first), number(first + 1), number(first + 2)];
        [corner(3), corner(6), corner(9)]
    };
    let mut surface = weld(facets, corners)?;
    if let Some(vertex) = surface.positions.iter().position(|position| !position.iter().all(|it| it.is_finite())) {
        let facet = surface.indices.iter().take_while(|&&index| index as usize != vertex).count() / 3;
        refuse!(
            Invalid,
            format_args!("facet {facet}"),
            "a corner is at {:?}, which is not finite",
            surface.positions[vertex]
        );
    }
    let all = 0..surface.positions.len();
    let (positions, placement) = Points::from_rounded(surface.positions).settle(all);
    surface.positions = positions;
    Ok((vec![Solid { name: String::new(), surface, colors: colors(header, facets) }], placement))
}

fn counted_facets<'a>(count: usize, bytes: &'a [u8], warnings: &mut Warnings) -> Result<&'a [Facet]> {
    let (facets, odd_bytes) = bytes.as_chunks::<FACET_BYTES>();
    let found = facets.len();
    if found < count {
        refuse!(
            Damaged,
            format_args!("facet {found}"),
            "it is truncated, or is not an STL file: its header counts {count} facets; copy or export it again"
        );
    }
    // A program that writes to a stream cannot go back to fill in the count.
    if count == 0 && odd_bytes.is_empty() && found > 0 {
        warnings.add(
            Kind::Invalid,
            "",
            format_args!("its header counts no facets, and the {found} that follow are read"),
        );
        return Ok(facets);
    }
    let spare = &bytes[count * FACET_BYTES..];
    if found > count && odd_bytes.is_empty() && spare.iter().any(|&byte| byte != spare[0]) {
        let message =
            format_args!("it is as long as {found} facets, and only the {count} that its header counts are read");
        warnings.add(Kind::Invalid, "", message);
    } else if !spare.is_empty() {
        let message = format_args!(
            "what follows the last facet, from byte {}, is ignored",
            HEADER_BYTES + 4 + count * FACET_BYTES
        );
        warnings.add(Kind::IgnoredStatement, "", message);
    }
    Ok(&facets[..count])
}

/// The colour of each facet, or none. Two conventions put five bits of each channel in the attributes.
fn colors(header: &[u8], facets: &[Facet]) -> Vec<[u16; 4]> {
    const FLAG: u16 = 1 << 15;
    let words = facets.iter().map(|facet| u16::from_le_bytes([facet[48], facet[49]]));
    let opaque = |[red, green, blue]: [u16; 3]| [red, green, blue, u16::MAX];
    let unpack =
        |word: u16, shifts: [u16; 3]| opaque(shifts.map(|shift| color::linear(f32::from(word >> shift & 31) / 31.0)));

    // Materialise gives the part's colour in the header, and flags the facets that have it.
    if let Some(&[red, green, blue, _]) = header.windows(10).find_map(|bytes| bytes.strip_prefix(b"COLOR=")) {
        let of_part = opaque([red, green, blue].map(|byte| color::linear(f32::from(byte) / 255.0)));
        // Other programs copy the header and leave the attributes zero, which does not mean black.
        let has_own = words.clone().any(|word| word != 0);
        return words
            .map(|word| if has_own && word & FLAG == 0 { unpack(word, [0, 5, 10]) } else { of_part })
            .collect();
    }
    // VisCAM and SolidView flag the facets that have a colour.
    if words.clone().all(|word| word & FLAG == 0) {
        return Vec::new();
    }
    words.map(|word| if word & FLAG == 0 { color::GREY } else { unpack(word, [10, 5, 0]) }).collect()
}
