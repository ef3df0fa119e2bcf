"""Renders a glTF scene under a sky with Blender's Cycles, to an array of linear light. It needs PyPI's `bpy`.

Usage: trace_paths.py SCENE.glb SKY.hdr WIDTH HEIGHT SAMPLES OUT.npy
"""

import importlib
import sys
from pathlib import Path

import numpy as np


def main() -> None:
    bpy = importlib.import_module("bpy")
    model, sky, width, height, samples, out = sys.argv[1:]
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=model)
    scene = bpy.context.scene
    scene.frame_set(0)
    scene.camera = bpy.data.objects["view"]
    scene.world = bpy.data.worlds.new("sky")
    tree = scene.world.node_tree
    panorama = tree.nodes.new("ShaderNodeTexEnvironment")
    panorama.image = bpy.data.images.load(sky)
    tree.links.new(panorama.outputs["Color"], tree.nodes["Background"].inputs["Color"])

    render, cycles = scene.render, scene.cycles
    render.engine, render.resolution_x, render.resolution_y = "CYCLES", int(width), int(height)
    cycles.samples, cycles.use_denoising, cycles.pixel_filter_type = int(samples), True, "BOX"
    # Its defaults cut paths short and clamp bright ones, which takes light out of a room.
    cycles.max_bounces = cycles.diffuse_bounces = cycles.glossy_bounces = 16
    cycles.sample_clamp_indirect = 0
    render.image_settings.file_format, render.filepath = "OPEN_EXR", str(Path(out).with_suffix(".exr"))
    bpy.ops.render.render(write_still=True)
    pixels = np.array(bpy.data.images.load(render.filepath).pixels[:], np.float32)
    np.save(out, pixels.reshape(int(height), int(width), 4)[::-1, :, :3])


if __name__ == "__main__":
    main()
