//! Packs that are far larger or deeper than real ones, and still within the limits.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

use end_to_end::programs::*;
use end_to_end::shapes::{add_object, add_shown, colored, square};
use firepack::*;

const GREEN: [f32; 4] = [0.0, 1.0, 0.0, 1.0];

/// Leaves a hole for each long run of zeros, so that the file takes next to no disk.
struct Sparse(File);

impl Write for Sparse {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        static ZEROS: [u8; 1 << 20] = [0; 1 << 20];
        if bytes.starts_with(&ZEROS) {
            return self.0.seek_relative(ZEROS.len() as i64).map(|()| ZEROS.len());
        }
        self.0.write(&bytes[..bytes.len().min(ZEROS.len())])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Seek for Sparse {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.0.seek(position)
    }
}

#[test]
fn what_lies_beyond_4_gib_is_checked_and_drawn() {
    let (shop, mut content) = (Workshop::default(), SceneContent::default());
    let layout = ImageLayout::new(8192, 8192, ImageFormat::Rgba8);
    let ballast = Image::new("ballast", layout, vec![0; layout.byte_len()]);
    let mut writer = PackWriter::new(Sparse(File::create(shop.path("large.pack")).unwrap())).unwrap();
    for _ in 0..16 {
        writer.add_image(&ballast).unwrap();
    }
    let last = writer.add_image(&Image::new("last", ImageLayout::new(1, 1, ImageFormat::Rgba8), vec![0, 255, 0, 255]));
    let mut material = colored([1.0; 4]);
    let texture = content.assets.add_texture(Texture::new(last.unwrap()));
    material.set_texture(TextureSlot::BaseColor, Some(TextureUse::new(texture)));
    add_shown(&mut content, square(), material, Transform::IDENTITY);
    let mut file = writer.finish(&content).unwrap();

    assert!(shop.json("firecook info large.pack")["file_bytes"].as_u64() > Some(4 << 30));
    assert_eq!(shop.screenshot("large.pack --view base-color")[(80, 60)].0, [0, 255, 0]);
    file.seek(SeekFrom::Start((4 << 30) + 64)).and_then(|_| file.write_all(&[1])).unwrap();
    assert_fails(&shop.run("firecook validate large.pack"), 1, &["TEXL[16]"]);
}

#[test]
fn the_end_of_a_chain_of_a_million_nodes_follows_its_root() {
    let (shop, mut content) = (Workshop::default(), SceneContent::default());
    let shown = add_object(&mut content, square(), colored(GREEN));
    // A power of two, so that the million steps add up exactly, to a little under 4.
    let link = Node::named("").at(Transform::from_translation([0.5_f32.powi(18), 0.0, 0.0]));
    let root = content.scene.add_node(&Node::named("root"));
    let end = (2..1_000_000).fold(root, |parent, _| content.scene.add_node(&link.under(parent)));
    content.scene.add_node(&Node::named("end").under(end).showing(&shown));
    let rise = Curve::new(Interpolation::Linear, 3, vec![0.0, 1.0], vec![0.0, 0.0, 0.0, 0.0, 10.0, 0.0]);
    let curve = content.animations.add_curve(rise);
    content.animations.add_clip("rise", vec![Binding { curve, target: Target::Node(root, NodeProperty::Translation) }]);
    write_file(&content, shop.path("chain.pack")).unwrap();

    assert_eq!(shop.json("firecook info chain.pack")["counts"]["nodes"], 1_000_000);
    let draw =
        |time| shop.screenshot(&format!("chain.pack --view base-color --eye 4,5,5 --target 4,5,0 --time {time}"));
    assert_eq!((share_covered(&draw(0.0)), draw(0.5)[(80, 60)].0), (0.0, [0, 255, 0]));
}
