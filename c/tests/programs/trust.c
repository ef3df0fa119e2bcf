// Opens each pack that it is given from memory, and prints its status. In one that opens, it follows every id and index
// with no check, as the header says that it may, and reads every byte of every view.

#include "check.h"

static const firepack_pack *pack;
static volatile unsigned sink;

static void touch(const void *start, size_t size) {
    for (size_t at = 0; start && at < size; at++) sink += ((const unsigned char *)start)[at];
}

#define TOUCH(array, count) touch(array, (count) * sizeof *(array))
#define TEXT(string) touch((string).data, (string).length)
#define GET(noun, ...)                                                                                            \
    firepack_##noun noun;                                                                                         \
    OK(firepack_get_##noun(pack, __VA_ARGS__, &noun, sizeof noun, &error))
// Runs `call` with an array `out` of exactly `count` elements.
#define FILL(type, elements, call)                                                                                \
    do {                                                                                                          \
        size_t count = (elements);                                                                                \
        type *out = malloc(count * sizeof *out);                                                                  \
        OK(call);                                                                                                 \
        free(out);                                                                                                \
    } while (0)

static void read_image(size_t id) {
    GET(image, id);
    TEXT(image.name), TEXT(image.shared_path), TOUCH(image.texels, image.byte_count);
    for (size_t index = 0; index < image.level_count; index++) {
        GET(level, id, index);
        TOUCH(level.texels, level.face_bytes * image.face_count);
        FILL(uint8_t, (size_t)level.width * level.height * image.face_count * 4,
             firepack_decode_level(pack, id, index, out, count, &error));
    }
}

static void read_material(size_t id) {
    GET(material, id);
    TEXT(material.name), TEXT(material.extras);
    for (firepack_slot slot = 0; slot < FIREPACK_SLOT_COUNT; slot++) {
        GET(texture_use, id, slot);
        if (texture_use.texture == FIREPACK_NONE) continue;
        GET(texture, texture_use.texture);
        GET(image, texture.image);
    }
}

static void read_mesh(size_t id) {
    GET(mesh, id);
    size_t vertices = mesh.vertex_count;
    TEXT(mesh.name), TOUCH(mesh.positions, vertices * 3), TOUCH(mesh.colors, vertices * 4);
    TOUCH(mesh.normals, vertices * 2), TOUCH(mesh.tangents, vertices * 2), TOUCH(mesh.clusters, mesh.cluster_count);
    if (mesh.normals) FILL(float, vertices * 3, firepack_unpack_normals(pack, id, out, count, &error));
    if (mesh.tangents) FILL(float, vertices * 4, firepack_unpack_tangents(pack, id, out, count, &error));
    for (size_t set = 0; set < mesh.uv_set_count; set++) {
        GET(uv_set, id, set);
        TOUCH(uv_set.floats, vertices * 2), TOUCH(uv_set.quantized, vertices * 2);
        FILL(float, vertices * 2, firepack_unpack_uvs(pack, id, set, out, count, &error));
    }
    for (size_t at = 0; at < vertices * mesh.influence_set_count * 4; at++) {
        CHECK(mesh.influences[at / 4].joints[at % 4] < mesh.joint_bounds_count);
    }
    TOUCH(mesh.joint_bounds, mesh.joint_bounds_count);
    for (size_t vertex = 0; mesh.morph_starts && vertex < vertices; vertex++) {
        for (uint32_t at = mesh.morph_starts[vertex]; at < mesh.morph_starts[vertex + 1]; at++) {
            CHECK(at < mesh.morph_delta_count);
            GET(morph_target, id, mesh.morph_deltas[at].key >> 8);
            TEXT(morph_target.name);
        }
    }
    for (size_t level = 0; level < mesh.lod_count; level++) {
        GET(lod, id, level);
        for (size_t at = 0; at < lod.index_count; at++) {
            const uint16_t *narrow = lod.indices;
            CHECK((lod.index_size == 2 ? narrow[at] : ((const uint32_t *)lod.indices)[at]) < vertices);
        }
        FILL(uint32_t, lod.index_count, firepack_unpack_indices(pack, id, level, out, count, &error));
    }
}

static void read_node(size_t id) {
    GET(node, id);
    CHECK(node.parent == FIREPACK_NONE || node.parent < id);
    TEXT(node.name), TEXT(node.extras), TOUCH(node.morph_weights, node.morph_weight_count);
    for (size_t at = 0; at < node.render_object_count; at++) {
        GET(render_object, node.render_objects[at]);
        GET(mesh, render_object.mesh);
        GET(material, render_object.material);
        TEXT(render_object.name), TEXT(render_object.extras), TEXT(render_object.model);
    }
    if (node.skin != FIREPACK_NONE) {
        GET(skin, node.skin);
        TOUCH(skin.joints, skin.joint_count), TOUCH(skin.joint_from_mesh, skin.joint_count);
    }
    if (node.light != FIREPACK_NONE) {
        GET(light, node.light);
    }
    if (node.camera != FIREPACK_NONE) {
        GET(camera, node.camera);
    }
}

static void play(size_t id, const firepack_info *info) {
    size_t nodes = info->node_count, weights = info->morph_weight_count;
    firepack_pose pose = {malloc(nodes * sizeof *pose.transforms), nodes, malloc(weights * sizeof(float)), weights,
                          malloc(nodes * sizeof *pose.visible), nodes};
    firepack_matrix *matrices = malloc(nodes * sizeof *matrices);
    float time;
    GET(clip, id);
    OK(firepack_clip_time(pack, id, 0.7, 1, &time, &error));
    OK(firepack_rest_pose(pack, &pose, sizeof pose, &error));
    OK(firepack_sample_clip(pack, id, time, &pose, sizeof pose, &error));
    OK(firepack_pose_matrices(pack, pose.transforms, nodes, info->far_origin, matrices, nodes, &error));
    for (size_t at = 0; at < info->skin_count; at++) {
        GET(skin, at);
        FILL(firepack_matrix, skin.joint_count, firepack_joint_matrices(pack, at, matrices, nodes, out, count, &error));
    }
    for (size_t at = 0; at < clip.binding_count; at++) {
        GET(binding, id, at);
        GET(curve, binding.curve);
        TOUCH(curve.times, curve.key_count);
        TOUCH(curve.floats, curve.number_count), TOUCH(curve.snorms, curve.number_count);
        FILL(float, binding.component_count, firepack_sample_binding(pack, id, at, time, out, count, &error));
    }
    if (clip.root_heading != FIREPACK_NONE) {
        FILL(float, 1, firepack_sample_curve(pack, clip.root_heading, time, out, count, &error));
        FILL(float, 3, firepack_sample_curve(pack, clip.root_translation, time, out, count, &error));
    }
    free(matrices), free(pose.transforms), free(pose.morph_weights), free(pose.visible);
}

static void read_all(void) {
    firepack_info info;
    OK(firepack_get_info(pack, &info, sizeof info, &error));
    TEXT(info.name), TEXT(info.extras), TEXT(info.copyright), TEXT(info.xmp);
    TOUCH(info.default_clips, info.default_clip_count);
    for (size_t id = 0; id < info.image_count; id++) read_image(id);
    for (size_t id = 0; id < info.material_count; id++) read_material(id);
    for (size_t id = 0; id < info.mesh_count; id++) read_mesh(id);
    for (size_t id = 0; id < info.node_count; id++) read_node(id);
    for (size_t id = 0; id < info.clip_count; id++) play(id, &info);
    for (size_t id = 0; id < info.collider_count; id++) {
        GET(collider, id);
        GET(collision_mesh, collider.collision_mesh);
        for (size_t at = 0; at < collision_mesh.triangle_count * 3; at++) {
            TOUCH(&collision_mesh.positions[collision_mesh.triangles[at] * 3], 3);
        }
    }
    for (size_t id = 0; id < info.environment_count; id++) {
        GET(environment, id);
        GET(image, environment.specular);
        if (environment.has_sun) {
            OK(firepack_get_sunless_image(pack, id, FIREPACK_SUNLESS_SPECULAR, &image, sizeof image, &error));
        }
        TOUCH(image.texels, image.byte_count);
    }
    for (size_t id = 0; id < info.custom_section_count; id++) {
        GET(custom_section, id);
        touch(custom_section.data, custom_section.byte_count);
    }
}

int main(int argc, char **argv) {
    for (int at = 1; at < argc; at++) {
        size_t size = 0;
        unsigned char *bytes = read_file(argv[at], &size);
        firepack_pack *opened;
        CHECK(bytes);
        puts(firepack_status_name(firepack_open_memory(bytes, size, NULL, 0, &opened, &error)));
        pack = opened;
        if (opened) read_all();
        firepack_close(opened);
        free(bytes);
    }
    return 0;
}
