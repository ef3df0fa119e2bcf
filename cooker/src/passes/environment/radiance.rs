//! Reading a Radiance picture, as "Radiance File Formats" (Ward) defines it.
//!
//! The `image` crate decodes the scanlines. The header is read here, since that crate knows one order of texels of the
//! eight, applies no exposure, and takes a line that ends in CRLF for one that is not empty.

use std::io::Read;

use glam::{Mat3, Vec3};
use image::ImageDecoder;
use image::codecs::hdr::HdrDecoder;

use super::cube::Panorama;
use super::{MAX_RADIANCE, within_limits};
use crate::diagnostic::{Diagnostic, Kind, Result, quoted, refuse};
use crate::import::picture::{check_is_present, describe};
use crate::text;

/// For Radiance's own primaries, whose white has equal energy.
const RGB_FROM_XYZ: Mat3 = Mat3::from_cols_array(&[2.565, -1.022, 0.075, -1.167, 1.978, -0.252, -0.398, 0.044, 1.177]);
/// XYZE holds candela where RGBE holds watts, and Radiance counts this many lumens to the watt.
const LUMENS_PER_WATT: f32 = 179.0;

pub struct Picture<'a> {
    /// The direction from one scanline to the next, and the direction along each.
    axes: [Axis; 2],
    /// What the stored channels have been multiplied by.
    exposure: Vec3,
    is_xyz: bool,
    scanlines: &'a [u8],
}

#[derive(Clone, Copy)]
struct Axis {
    is_vertical: bool,
    /// Whether it runs up or to the left, against the order of a [`Panorama`].
    is_reversed: bool,
    count: u32,
}

impl Axis {
    fn parse(label: &str, count: &str) -> Option<Self> {
        // Radiance's y points up.
        let (is_vertical, is_reversed) = match label {
            "-Y" => (true, false),
            "+Y" => (true, true),
            "+X" => (false, false),
            "-X" => (false, true),
            _ => return None,
        };
        Some(Self { is_vertical, is_reversed, count: count.parse().ok()? })
    }

    /// How far into a panorama of this `width` the texel `index` along the axis lies.
    fn offset(self, index: usize, width: usize) -> usize {
        let place = if self.is_reversed { self.count as usize - 1 - index } else { index };
        if self.is_vertical { place * width } else { place }
    }
}

impl<'a> Picture<'a> {
    /// Reads the header, and checks the size against the limits.
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        check_is_present(bytes)?;
        if !bytes.starts_with(b"#?") {
            refuse!(Unsupported, "", "it is not a Radiance or OpenEXR picture; save the panorama as .hdr or .exr");
        }
        let mut rest = bytes;
        let mut next_line = || {
            let Some(end) = rest.iter().position(|&byte| byte == b'\n') else {
                refuse!(Damaged, "", "it is truncated in its header; copy or export it again");
            };
            let line = String::from_utf8_lossy(&rest[..end]);
            rest = &rest[end + 1..];
            Ok::<_, Diagnostic>(line)
        };
        let (mut exposure, mut is_xyz) = (Vec3::ONE, false);
        loop {
            let line = next_line()?;
            if line.trim_end_matches('\r').is_empty() {
                break;
            }
            // Programs copy their inputs' headers with an indent, and those lines no longer apply. A factor that makes no
            // sense, such as the `EXPOSURE=0` that some converters write, is passed over.
            match line.split_once('=').map(|(key, value)| (key.trim_end(), value.trim())) {
                Some(("FORMAT", "32-bit_rle_rgbe")) => is_xyz = false,
                Some(("FORMAT", "32-bit_rle_xyze")) => is_xyz = true,
                Some(("FORMAT", other)) => {
                    refuse!(Unsupported, "", "its format is {}; save the panorama as RGBE", quoted(other))
                }
                Some(("EXPOSURE", value)) => exposure *= factors(value).map_or(1.0, |[factor]| factor),
                Some(("COLORCORR", value)) => exposure *= factors(value).map_or(Vec3::ONE, Vec3::from),
                _ => {}
            }
        }

        let line = next_line()?;
        let mut words = line.split_whitespace();
        let mut axis = || Axis::parse(words.next()?, words.next()?);
        let Some(axes) = axis().zip(axis()).filter(|(first, second)| first.is_vertical != second.is_vertical) else {
            refuse!(Damaged, "", "its size is {}, and should be like \"-Y 512 +X 1024\"", quoted(line.trim()));
        };
        let picture = Self { axes: axes.into(), exposure, is_xyz, scanlines: rest };
        within_limits(picture.size()).map(|_| picture)
    }

    pub fn size(&self) -> [u32; 2] {
        let [across, along] = self.axes;
        if across.is_vertical { [along.count, across.count] } else { [across.count, along.count] }
    }

    /// The radiance before any exposure, in rows from the top left.
    pub fn decode(&self) -> Result<Panorama> {
        let ([across, along], [width, height]) = (self.axes, self.size().map(|side| side as usize));
        let zeroed = || {
            bytemuck::allocation::try_zeroed_vec::<Vec3>(width * height).map_err(|()| {
                Diagnostic::new(
                    Kind::Limit,
                    "",
                    format!("there is not enough memory for its {width} x {height} texels"),
                )
            })
        };
        let header = format!("#?RADIANCE\n\n-Y {} +X {}\n", across.count, along.count);
        let decoder = HdrDecoder::new_nonstrict(header.as_bytes().chain(self.scanlines)).map_err(describe)?;
        let mut texels = zeroed()?;
        decoder.read_image(bytemuck::cast_slice_mut(&mut texels)).map_err(describe)?;

        // The clamps keep the product of many factors from giving infinity or NaN.
        let gain = self.exposure.recip().clamp(Vec3::splat(f32::MIN_POSITIVE), Vec3::splat(f32::MAX));
        for texel in &mut texels {
            *texel *= gain;
            if self.is_xyz {
                let xyz = (*texel / LUMENS_PER_WATT).min(Vec3::splat(MAX_RADIANCE));
                *texel = (RGB_FROM_XYZ * xyz).max(Vec3::ZERO);
            }
            *texel = texel.min(Vec3::splat(MAX_RADIANCE));
        }

        if !across.is_vertical || across.is_reversed || along.is_reversed {
            let stored = std::mem::replace(&mut texels, zeroed()?);
            for (line, scanline) in stored.chunks(along.count as usize).enumerate() {
                for (index, texel) in scanline.iter().enumerate() {
                    texels[across.offset(line, width) + along.offset(index, width)] = *texel;
                }
            }
        }
        Ok(Panorama { width, height, texels })
    }
}

/// The first `N` words, if they are all positive numbers.
fn factors<const N: usize>(value: &str) -> Option<[f32; N]> {
    let numbers = value.split_whitespace().take(N).map(|word| text::number(word).filter(|number| *number > 0.0));
    numbers.collect::<Option<Vec<_>>>()?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(header: &str, texels: &[[u8; 4]]) -> Result<Panorama> {
        Picture::open(&[header.as_bytes(), texels.as_flattened()].concat())?.decode()
    }

    #[test]
    fn all_eight_orders_give_the_same_picture() {
        // The picture is 1 2 3 above 4 5 6.
        let orders = [
            ("-Y 2 +X 3", [1, 2, 3, 4, 5, 6]),
            ("-Y 2 -X 3", [3, 2, 1, 6, 5, 4]),
            ("+Y 2 +X 3", [4, 5, 6, 1, 2, 3]),
            ("+Y 2 -X 3", [6, 5, 4, 3, 2, 1]),
            ("+X 3 -Y 2", [1, 4, 2, 5, 3, 6]),
            ("+X 3 +Y 2", [4, 1, 5, 2, 6, 3]),
            ("-X 3 -Y 2", [3, 6, 2, 5, 1, 4]),
            ("-X 3 +Y 2", [6, 3, 5, 2, 4, 1]),
        ];
        for (size, stored) in orders {
            for end in ["\n", "\r\n"] {
                let header = format!("#?RADIANCE{end}FORMAT=32-bit_rle_rgbe{end}{end}{size}{end}");
                let found = read(&header, &stored.map(|red| [red, 0, 0, 136])).unwrap();
                let reds: Vec<f32> = found.texels.iter().map(|texel| texel.x).collect();
                assert_eq!((found.width, found.height, reds), (3, 2, vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0]), "{size}");
            }
        }
    }

    #[test]
    fn exposures_and_colour_corrections_are_undone() {
        let radiance =
            |lines: &str| read(&format!("#?RADIANCE\n{lines}\n\n-Y 1 +X 1\n"), &[[64, 64, 64, 136]]).unwrap().texels[0];
        assert_eq!(radiance("EXPOSURE=2\nEXPOSURE= 4.0e+00\r\nCOLORCORR=1 2 0.5"), Vec3::new(8.0, 4.0, 16.0));
        assert_eq!(radiance("\tEXPOSURE=2\n#EXPOSURE=2\nEXPOSURE=0\nEXPOSURE=x\nCOLORCORR=2 2"), Vec3::splat(64.0));
        assert_eq!(radiance("EXPOSURE=1e-30\nEXPOSURE=1e-30"), Vec3::splat(MAX_RADIANCE));
    }

    #[test]
    fn xyz_becomes_rgb() {
        let found =
            read("#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n-Y 1 +X 2\n", &[[179, 179, 179, 136], [179, 0, 0, 136]]);
        let wanted = [Vec3::ONE, Vec3::new(2.565, 0.0, 0.075)];
        assert!(found.unwrap().texels.iter().zip(wanted).all(|(found, wanted)| found.abs_diff_eq(wanted, 1e-5)));
    }

    #[test]
    fn a_bad_header_is_refused_with_the_cause() {
        for (header, cause) in [
            ("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n", "truncated"),
            ("#?RADIANCE\nFORMAT=ascii\n\n-Y 1 +X 1\n", "\"ascii\""),
            ("#?RADIANCE\n\n-Y 1 +Y 1\n", "\"-Y 1 +Y 1\""),
            ("#?RADIANCE\n\n+X 0 +Y 1\n", "0 x 1"),
        ] {
            assert!(read(header, &[]).is_err_and(|error| error.message.contains(cause)), "{header}");
        }
    }
}
