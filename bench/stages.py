"""Three small scenes on which lighting is judged, and the skies over them. Each has a camera named "view"."""

import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np

from worlds import Array, Glb, Shape, Shot, boxes, mottled, sheet, unit

STUDIO = Path(__file__).resolve().parents[1] / "assets/Studio/studio.hdr"
BARREL = [
    (0, 0),
    (0.26, 0),
    (0.27, 0.02),
    (0.33, 0.25),
    (0.35, 0.45),
    (0.33, 0.65),
    (0.27, 0.88),
    (0.26, 0.9),
    (0, 0.9),
]


def write_daylight(path: Path, towards: Array) -> None:
    """A blue sky with a sun of one degree, in flat RGBE."""
    around, down = np.meshgrid((np.arange(1024) + 0.5) / 512 * np.pi - np.pi, (np.arange(512) + 0.5) / 512 * np.pi)
    ways = np.dstack([np.cos(around) * np.sin(down), np.cos(down), np.sin(around) * np.sin(down)])
    haze = (1 - np.abs(ways[..., 1:2])) ** 3
    light = np.where(ways[..., 1:2] > 0, (0.17, 0.28, 0.55) + haze * (0.4, 0.36, 0.2), (0.22, 0.2, 0.17))
    disc = ways @ unit(np.array(towards, float)) > np.cos(np.radians(0.5))
    light[disc] = np.array((3.6, 3.25, 2.7)) / (np.sin(down[disc]).sum() * (np.pi / 512) ** 2)
    exponents = np.frexp(light.max(2, keepdims=True))[1]
    texels = np.dstack([light * 256 / 2.0**exponents, exponents + 128]).astype(np.uint8)
    path.write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 512 +X 1024\n" + texels.tobytes())


def lathe(profile: Array) -> Shape:
    """Turns radii and heights, from the bottom up, about +Y. Corners stay nearly sharp."""
    corners = np.array(profile, float)
    shares = np.array([0.0, 0.04, 0.96])[:, None]
    outline = np.vstack([a + (b - a) * shares for a, b in zip(corners, corners[1:], strict=False)] + [corners[-1:]])
    radii, turn = np.maximum(outline[:, :1], 1e-4), np.linspace(0, 2 * np.pi, 65)
    return sheet(np.dstack([radii * np.sin(turn), outline[:, 1:] + 0 * turn, radii * np.cos(turn)]))


def ball(radius: float) -> Shape:
    down, turn = np.linspace(np.pi - 1e-3, 1e-3, 49)[:, None], np.linspace(0, 2 * np.pi, 97)
    ways = np.dstack([np.sin(down) * np.sin(turn), np.cos(down) + 0 * turn, np.sin(down) * np.cos(turn)])
    _, _, uvs, corners = sheet(ways)
    return (ways.reshape(-1, 3) + (0, 1, 0)) * radius, ways.reshape(-1, 3), uvs, corners


def slabs(*corners: tuple[Array, Array]) -> Shape:
    low, high = (np.array(side, float) for side in zip(*corners, strict=True))
    return boxes((low + high) / 2, (high - low) / 2)


def finish(glb: Glb, color: Array, roughness: float, metallic: float = 0) -> int:
    material = glb.material(color)
    factors = {"roughnessFactor": roughness, "metallicFactor": metallic}
    glb.json["materials"][material]["pbrMetallicRoughness"] |= factors
    return material


def outdoors(glb: Glb, sky: Path) -> Shot:
    """A yard in the afternoon, with an arcade along one side."""
    write_daylight(sky, (0.78, 0.56, 0.12))
    paving = glb.material(texels=mottled(np.random.default_rng(1), 512))
    stone, wood = glb.material((0.62, 0.55, 0.44)), glb.material((0.3, 0.15, 0.06))
    glb.place(glb.mesh((slabs(((-16, -0.2, -16), (16, 0, 16))), paving)))
    house = slabs(((-8, 0, -9), (-7.6, 6.5, 6)), ((-8, 3.2, -9), (-3.6, 3.6, 6)), ((-5.5, 3.6, -9), (-5.1, 6.5, 6)))
    glb.place(glb.mesh((house, stone), (slabs(((-8, 0, -9.4), (7, 5, -9))), glb.material((0.55, 0.2, 0.12)))))
    pillar = glb.mesh((lathe([(0.36, 0), (0.36, 0.2), (0.25, 0.3), (0.22, 2.9), (0.34, 3.0), (0.34, 3.2)]), stone))
    for z in np.arange(-8, 6, 2.2):
        glb.place(pillar, (-4, 0, z))
    barrel, crate = glb.mesh((lathe(BARREL), wood)), glb.mesh((slabs(((-0.5, 0, -0.5), (0.5, 1, 0.5))), wood))
    for at in [(0.4, 0, 1.5), (1.15, 0, 1.2), (-6.8, 0, -1), (-6.6, 0, -1.8), (3.5, 0, -8.4)]:
        glb.place(barrel, at)
    for at, turn in [((2.2, 0, -3), 0.3), ((3.3, 0, -3.3), 0.1), ((2.7, 1, -3.1), 0.8)]:
        glb.place(crate, at, turn)
    glb.place(glb.mesh((ball(0.6), glb.material((0.7, 0.7, 0.7)))), (-1.6, 0, -2))
    return (3.5, 1.9, 7), (-2, 1.6, -3)


def room(glb: Glb, sky: Path) -> Shot:
    """A furnished room, whose only light comes through one window."""
    write_daylight(sky, (-0.7, 0.6, 0.25))
    plaster, wood = glb.material((0.75, 0.73, 0.68)), finish(glb, (0.42, 0.26, 0.13), 0.5)
    glb.place(glb.mesh((slabs(((-12, -0.4, -12), (12, -0.2, 12))), glb.material((0.2, 0.24, 0.12)))))
    around_window = [((0, -3), (0.9, 3)), ((2.3, -3), (2.8, 3)), ((0.9, -3), (2.3, -1.4)), ((0.9, 0.6), (2.3, 3))]
    walls = [((-2.7, *low), (-2.5, *high)) for low, high in around_window]
    walls += [((-2.7, 0, -3.2), (2.7, 2.8, -3)), ((-2.7, 0, 3), (2.7, 2.8, 3.2)), ((-2.7, 2.8, -3.2), (2.7, 3, 3.2))]
    bars = [((-2.63, 0.9, -0.43), (-2.57, 2.3, -0.37)), ((-2.63, 1.75, -1.4), (-2.57, 1.8, 0.6))]
    glb.place(glb.mesh((slabs(*walls, *bars), plaster), (slabs(((-2.7, -0.2, -3.2), (2.7, 0, 3.2))), wood)))
    glb.place(glb.mesh((slabs(((2.5, 0, -3), (2.7, 2.8, 3))), glb.material((0.25, 0.42, 0.45)))))
    legs = [((x - 0.04, 0, z - 0.04), (x + 0.04, 0.72, z + 0.04)) for x in (-0.7, 0.7) for z in (-0.35, 0.35)]
    table = slabs(((-0.8, 0.72, -0.45), (0.8, 0.77, 0.45)), *legs)
    glb.place(glb.mesh((table, finish(glb, (0.25, 0.13, 0.06), 0.4))), (0.6, 0, -1.2), 0.25)
    vase = lathe([(0, 0), (0.07, 0), (0.12, 0.1), (0.11, 0.2), (0.04, 0.32), (0.06, 0.38), (0, 0.38)])
    glb.place(glb.mesh((vase, finish(glb, (0.1, 0.2, 0.55), 0.25))), (0.4, 0.77, -1.2))
    shelves = [((0.0, y, 0), (1.4, y + 0.04, 0.35)) for y in np.arange(0.05, 2.1, 0.5)]
    shelves += [((x, 0, 0), (x + 0.04, 2.09, 0.35)) for x in (-0.04, 1.4)]
    glb.place(glb.mesh((slabs(*shelves), plaster)), (-1.9, 0, -2.99))
    glb.place(glb.mesh((lathe(BARREL), wood)), (1.9, 0, -2.5))
    glb.place(glb.mesh((ball(0.25), glb.material((0.6, 0.08, 0.06)))), (-1.2, 0, 0.4))
    return (1.6, 1.5, 2.7), (-0.6, 1.1, -2)


def product(glb: Glb, sky: Path) -> Shot:
    """Glazed, matt and metal things on a plinth, under the studio's soft boxes."""
    shutil.copy(STUDIO, sky)
    glb.place(glb.mesh((slabs(((-1.2, -0.02, -1.2), (1.2, 0, 1.2))), glb.material((0.55, 0.55, 0.56)))))
    glb.place(glb.mesh((lathe([(0.3, 0), (0.3, 0.04), (0, 0.04)]), glb.material((0.7, 0.68, 0.64)))))
    heights = np.linspace(0, 0.34, 40)
    radii = 0.055 + 0.035 * np.sin(heights * 17 + 0.1) - 0.04 * heights
    jug = lathe([(0, 0), *zip(radii, heights, strict=True), (0, 0.34)])
    glb.place(glb.mesh((jug, finish(glb, (0.55, 0.05, 0.04), 0.2))), (-0.05, 0.04, -0.08))
    bowl = lathe(
        [(0, 0), (0.04, 0), (0.085, 0.03), (0.1, 0.075), (0.093, 0.075), (0.078, 0.034), (0.035, 0.01), (0, 0.01)]
    )
    glb.place(glb.mesh((bowl, finish(glb, (0.75, 0.75, 0.72), 0.5))), (0.14, 0.04, 0.1))
    glb.place(glb.mesh((ball(0.06), finish(glb, (0.95, 0.72, 0.35), 0.25, 1))), (-0.13, 0.04, 0.13))
    carton = slabs(((-0.06, 0, -0.04), (0.06, 0.16, 0.04)))
    glb.place(glb.mesh((carton, glb.material((0.08, 0.2, 0.4)))), (0.42, 0, -0.15), 0.5)
    return (0.2, 0.5, 0.72), (0.06, 0.1, 0)


STAGES: dict[str, Callable[[Glb, Path], Shot]] = {"outdoors": outdoors, "room": room, "product": product}


def write(name: str, folder: Path) -> tuple[Path, Path]:
    """Returns the scene and its sky."""
    glb, scene, sky = Glb(), folder / f"{name}.glb", folder / f"{name}-sky.hdr"
    glb.write(scene, *STAGES[name](glb, sky))
    return scene, sky
