//! The text and the bars over the picture.

use firecook::Progress;
use fireplay::firepack::Filter;
use fireplay::{UiMesh, UiTexture};

use crate::{Game, Outcome, Result};

const LETTERS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ:#";
/// Each letter is five rows of three texels, and each octal digit is a row.
const GLYPHS: [u16; LETTERS.len()] = [
    0o25755, 0o65656, 0o34443, 0o65556, 0o74647, 0o74644, 0o34553, 0o55755, 0o72227, 0o11152, 0o55655, 0o44447,
    0o57755, 0o65555, 0o25552, 0o65644, 0o25563, 0o65655, 0o34216, 0o72222, 0o55557, 0o55552, 0o55775, 0o55255,
    0o55222, 0o71247, 0o02020, 0o77777,
];
const WHITE: [u8; 4] = [235, 235, 235, 255];
const GOLD: [u8; 4] = [255, 180, 70, 255];

/// Lays out the UI of each screen.
pub struct Hud {
    font: UiTexture,
}

impl Hud {
    /// Makes its font.
    pub fn new() -> Result<Self> {
        let texel =
            |row: u32, glyph: u16, column: u32| [255, 255, 255, 255 * (glyph >> (14 - row * 3 - column) & 1) as u8];
        let rows = (0..5).flat_map(|row| GLYPHS.map(|glyph| [0, 1, 2].map(|column| texel(row, glyph, column))));
        Ok(Self { font: UiTexture::new([3 * GLYPHS.len() as u32, 5], rows.flatten().collect(), Filter::Nearest)? })
    }

    /// While the art is being cooked.
    pub fn loading(&self, progress: &Progress, size: [u32; 2]) -> Vec<UiMesh> {
        let (mut pen, done) = (self.pen(size), progress.done() * 20 / progress.found().max(1));
        pen.centered(0.45, "COOKING", WHITE);
        pen.centered(0.55, &format!("{:<20}", "#".repeat(done as usize)), GOLD);
        vec![pen.mesh]
    }

    /// During a round, and after it.
    pub fn playing(&self, game: &Game, size: [u32; 2]) -> Vec<UiMesh> {
        let (mut pen, lit) = (self.pen(size), game.lamps().filter(|(_, is_lit)| *is_lit).count());
        pen.write([2.0, 2.0], &format!("HEARTS {}", "#".repeat(game.hearts as usize)), [255, 90, 90, 255]);
        pen.write([2.0, 9.0], &format!("LAMPS  {}", "#".repeat(lit)), GOLD);
        let (height, words) = match game.outcome() {
            None => (0.95, "WASD OR CLICK: WALK   SPACE: LIGHT A LAMP"),
            Some(Outcome::Won) => (0.5, "ALL IS LIT   R: AGAIN"),
            Some(Outcome::Lost) => (0.5, "THE DARK WINS   R: AGAIN"),
        };
        pen.centered(height, words, WHITE);

        let (mut band, [width, middle]) = (UiMesh::default(), [pen.size[0], pen.size[1] * height]);
        band.add_rectangle(
            [[0.0, middle - 5.0 * pen.scale], [width, middle + 5.0 * pen.scale]],
            [[0.0; 2]; 2],
            [0, 0, 0, 200],
        );
        vec![band, pen.mesh]
    }

    fn pen(&self, size: [u32; 2]) -> Pen {
        let mut mesh = UiMesh::default();
        mesh.texture = Some(self.font.clone());
        Pen { mesh, size: size.map(|side| side as f32), scale: (size[0] / 300).max(1) as f32 }
    }
}

struct Pen {
    mesh: UiMesh,
    size: [f32; 2],
    /// The pixels that one texel of the font takes.
    scale: f32,
}

impl Pen {
    /// `corner` is in texels of the font.
    fn write(&mut self, [left, top]: [f32; 2], text: &str, color: [u8; 4]) {
        for (column, glyph) in
            text.chars().enumerate().filter_map(|(column, letter)| Some((column, LETTERS.find(letter)?)))
        {
            let (left, [from, to]) =
                (left + column as f32 * 4.0, [glyph, glyph + 1].map(|at| at as f32 / GLYPHS.len() as f32));
            let corners = [[left, top], [left + 3.0, top + 5.0]].map(|corner| corner.map(|at| at.round() * self.scale));
            self.mesh.add_rectangle(corners, [[from, 0.0], [to, 1.0]], color);
        }
    }

    /// `height` is a share of the picture's.
    fn centered(&mut self, height: f32, text: &str, color: [u8; 4]) {
        let [width, middle] = [self.size[0], self.size[1] * height].map(|pixels| pixels / self.scale);
        self.write([width / 2.0 - text.len() as f32 * 2.0, middle - 2.5], text, color);
    }
}
