// Passes every function null, out-of-range and ill-sized arguments, and structs from newer headers.
// Run it in tests/golden.

#include "check.h"

#include <math.h>

#define INVALID(call) EXPECT(FIREPACK_ERROR_INVALID_ARGUMENT, call)
#define OUT_OF_RANGE(call) EXPECT(FIREPACK_ERROR_OUT_OF_RANGE, call)
#define TOO_SHORT(call) EXPECT(FIREPACK_ERROR_ARRAY_TOO_SHORT, call)
#define NOT_FOUND(call) EXPECT(FIREPACK_ERROR_NOT_FOUND, call)

enum { UNTOUCHED = 0xAB };

static firepack_pack *pack;
static firepack_info info;

static void use(const char *path) {
    firepack_close(pack);
    OK(firepack_open_file(path, NULL, 0, &pack, &error));
    OK(firepack_get_info(pack, &info, sizeof info, &error));
}

// `call` is written in terms of `p`, `out`, `size` and `e`. A newer header has a longer struct, and none has a shorter one.
#define STRUCT(type, call)                                                                                        \
    do {                                                                                                          \
        type whole, room[2], *out = &whole;                                                                       \
        const firepack_pack *p = pack;                                                                            \
        firepack_error *e = NULL;                                                                                 \
        size_t size = sizeof whole;                                                                               \
        CHECK((call) == FIREPACK_OK);                                                                             \
        e = &error, out = room;                                                                                   \
        for (size = sizeof whole; size <= sizeof room; size += 4) {                                               \
            size_t known = sizeof whole;                                                                          \
            memset(room, UNTOUCHED, sizeof room);                                                                 \
            OK(call);                                                                                             \
            CHECK(memcmp(room, &whole, known) == 0 && is_all((char *)room + known, size - known, 0));             \
            CHECK(is_all((char *)room + size, sizeof room - size, UNTOUCHED));                                    \
        }                                                                                                         \
        const size_t wrong_sizes[] = {0, sizeof whole - 4, sizeof whole + 1, 4100, SIZE_MAX - 3};                 \
        for (size_t at = 0; at < 5; at++) {                                                                       \
            size = wrong_sizes[at];                                                                               \
            INVALID(call);                                                                                        \
        }                                                                                                         \
        size = sizeof whole, p = NULL;                                                                            \
        INVALID(call);                                                                                            \
        CHECK(is_all(room, size, 0));                                                                             \
        p = pack, out = NULL;                                                                                     \
        INVALID(call);                                                                                            \
        e = NULL;                                                                                                 \
        CHECK((call) == FIREPACK_ERROR_INVALID_ARGUMENT);                                                         \
    } while (0)

// `call` is written in terms of `id`. The third one would be in range if it were cut to 32 bits.
#define RANGE(count, call)                                                                                        \
    do {                                                                                                          \
        const size_t wrong_ids[] = {count, FIREPACK_NONE - 1, SIZE_MAX / 2 + 1, SIZE_MAX - 1};                    \
        size_t id = (count) - 1;                                                                                  \
        OK(call);                                                                                                 \
        for (size_t at = 0; at < 4; at++) {                                                                       \
            id = wrong_ids[at];                                                                                   \
            OUT_OF_RANGE(call);                                                                                   \
        }                                                                                                         \
    } while (0)

#define TABLE(noun)                                                                                               \
    do {                                                                                                          \
        firepack_##noun item;                                                                                     \
        STRUCT(firepack_##noun, firepack_get_##noun(p, 0, out, size, e));                                         \
        RANGE(info.noun##_count, firepack_get_##noun(pack, id, &item, sizeof item, &error));                      \
        CHECK(is_all(&item, sizeof item, 0));                                                                     \
    } while (0)

// For the `count` parts of item `owner`, of which there are `owners`.
#define PARTS(noun, owner, owners, count)                                                                         \
    do {                                                                                                          \
        firepack_##noun part;                                                                                     \
        STRUCT(firepack_##noun, firepack_get_##noun(p, owner, 0, out, size, e));                                  \
        RANGE(count, firepack_get_##noun(pack, owner, id, &part, sizeof part, &error));                           \
        OUT_OF_RANGE(firepack_get_##noun(pack, owners, 0, &part, sizeof part, &error));                           \
    } while (0)

// `call` is written in terms of `p`, `out` and `count`, and writes `needed` elements.
#define ARRAY(type, needed, call)                                                                                 \
    do {                                                                                                          \
        type room[(needed) + 1], *out = room;                                                                     \
        const firepack_pack *p = pack;                                                                            \
        size_t count = (needed) - 1;                                                                              \
        memset(room, UNTOUCHED, sizeof room);                                                                     \
        TOO_SHORT(call);                                                                                          \
        count = SIZE_MAX;                                                                                         \
        INVALID(call);                                                                                            \
        count = (needed), p = NULL;                                                                               \
        INVALID(call);                                                                                            \
        p = pack, out = NULL;                                                                                     \
        INVALID(call);                                                                                            \
        out = (type *)((uintptr_t)room + 1);                                                                      \
        if (sizeof(type) > 1) INVALID(call);                                                                      \
        CHECK(is_all(room, sizeof room, UNTOUCHED));                                                              \
        out = room, count = (needed) + 1;                                                                         \
        OK(call);                                                                                                 \
        CHECK(!is_all(&room[(needed) - 1], sizeof(type), UNTOUCHED) && is_all(&room[needed], sizeof(type), UNTOUCHED)); \
    } while (0)

static void getters(void) {
    firepack_value value;
    firepack_texture_use used;
    STRUCT(firepack_info, firepack_get_info(p, out, size, e));
    STRUCT(firepack_look, firepack_get_look(p, out, size, e));
    TABLE(node);
    TABLE(render_object);
    TABLE(variant);
    TABLE(skin);
    TABLE(mesh);
    TABLE(material);
    TABLE(texture);
    TABLE(image);
    TABLE(light);
    TABLE(camera);
    TABLE(environment);
    TABLE(curve);
    TABLE(clip);
    PARTS(replacement, 1, info.render_object_count, 1);
    PARTS(uv_set, 0, info.mesh_count, 2);
    PARTS(lod, 0, info.mesh_count, 2);
    PARTS(morph_target, 0, info.mesh_count, 2);
    PARTS(level, 0, info.image_count, 3);
    PARTS(binding, 0, info.clip_count, 9);
    STRUCT(firepack_value, firepack_get_parameter(p, 0, FIREPACK_PARAMETER_IOR, out, size, e));
    STRUCT(firepack_texture_use, firepack_get_texture_use(p, 0, FIREPACK_SLOT_NORMAL, out, size, e));
    RANGE(info.material_count, firepack_get_parameter(pack, id, 0, &value, sizeof value, &error));
    RANGE(info.material_count, firepack_get_texture_use(pack, id, 0, &used, sizeof used, &error));
    OUT_OF_RANGE(firepack_get_parameter(pack, 0, FIREPACK_PARAMETER_COUNT, &value, sizeof value, &error));
    OUT_OF_RANGE(firepack_get_texture_use(pack, 0, FIREPACK_SLOT_COUNT, &used, sizeof used, &error));
    OUT_OF_RANGE(firepack_get_texture_use(pack, 0, FIREPACK_NONE, &used, sizeof used, &error));
}

static void finding(void) {
    uint32_t found = 0;
    NOT_FOUND(firepack_find(pack, FIREPACK_TABLE_NODES, "hi", &found, &error));
    CHECK(found == FIREPACK_NONE);
    NOT_FOUND(firepack_find(pack, FIREPACK_TABLE_NODES, "\xff\x1b[2J", &found, &error));
    CHECK(!strchr(error.message, 0x1b));
    OUT_OF_RANGE(firepack_find(pack, FIREPACK_TABLE_CLIPS + 1, "hip", &found, &error));
    INVALID(firepack_find(NULL, FIREPACK_TABLE_NODES, "hip", &found, &error));
    INVALID(firepack_find(pack, FIREPACK_TABLE_NODES, NULL, &found, &error));
    INVALID(firepack_find(pack, FIREPACK_TABLE_NODES, "hip", NULL, &error));
    OK(firepack_find_from(pack, FIREPACK_TABLE_NODES, "lamp post", 4, 5, &found, &error));
    CHECK(found == 5);
    INVALID(firepack_find_from(NULL, FIREPACK_TABLE_NODES, "lamp", 4, 0, &found, &error));
    CHECK(found == FIREPACK_NONE);
    NOT_FOUND(firepack_find_from(pack, FIREPACK_TABLE_NODES, "lamp", 4, info.node_count, &found, &error));
    NOT_FOUND(firepack_find_from(pack, FIREPACK_TABLE_NODES, NULL, 0, 0, &found, &error));
    OUT_OF_RANGE(firepack_find_from(pack, FIREPACK_TABLE_NODES, "lamp", 4, info.node_count + 1, &found, &error));
    INVALID(firepack_find_from(pack, FIREPACK_TABLE_NODES, NULL, 4, 0, &found, &error));
    INVALID(firepack_find_from(pack, FIREPACK_TABLE_NODES, "lamp", SIZE_MAX, 0, &found, &error));
    NOT_FOUND(firepack_find_morph_target(pack, 1, "sag", &found, &error));
    OUT_OF_RANGE(firepack_find_morph_target(pack, info.mesh_count, "sag", &found, &error));
    INVALID(firepack_find_morph_target(pack, 0, NULL, &found, &error));
    INVALID(firepack_find_morph_target(pack, 0, "sag", NULL, &error));
    NOT_FOUND(firepack_find_custom_section(pack, "", 0, 1, &found, &error));
    INVALID(firepack_find_custom_section(pack, NULL, 0, 1, &found, &error));
    INVALID(firepack_find_custom_section(pack, "navm", 0, 1, NULL, &error));
    RANGE(info.render_object_count, firepack_material_for(pack, id, 0, &found, &error));
    RANGE(info.variant_count, firepack_material_for(pack, 0, id, &found, &error));
    INVALID(firepack_material_for(pack, 0, 0, NULL, &error));
}

static void arrays(void) {
    float floats[16];
    uint32_t indices[6];
    uint8_t bytes[256];
    ARRAY(float, 12, firepack_unpack_normals(p, 0, out, count, &error));
    ARRAY(float, 16, firepack_unpack_tangents(p, 0, out, count, &error));
    ARRAY(float, 8, firepack_unpack_uvs(p, 0, 0, out, count, &error));
    ARRAY(uint32_t, 6, firepack_unpack_indices(p, 0, 0, out, count, &error));
    ARRAY(uint8_t, 60, firepack_decode_level(p, 4, 0, out, count, &error));
    ARRAY(uint8_t, 16, firepack_hash_image(p, 0, out, count, &error));
    ARRAY(float, 3, firepack_sample_curve(p, 3, 0.5f, out, count, &error));
    ARRAY(float, 4, firepack_sample_binding(p, 0, 0, 0.5f, out, count, &error));
    NOT_FOUND(firepack_unpack_normals(pack, 1, floats, 16, &error));
    NOT_FOUND(firepack_unpack_tangents(pack, 1, floats, 16, &error));
    OUT_OF_RANGE(firepack_unpack_normals(pack, info.mesh_count, floats, 16, &error));
    OUT_OF_RANGE(firepack_unpack_tangents(pack, info.mesh_count, floats, 16, &error));
    RANGE(2, firepack_unpack_uvs(pack, 0, id, floats, 16, &error));
    RANGE(2, firepack_unpack_indices(pack, 0, id, indices, 6, &error));
    RANGE(info.mesh_count, firepack_unpack_indices(pack, id, 0, indices, 6, &error));
    RANGE(3, firepack_decode_level(pack, 0, id, bytes, sizeof bytes, &error));
    RANGE(info.image_count, firepack_decode_level(pack, id, 0, bytes, sizeof bytes, &error));
    RANGE(info.image_count, firepack_hash_image(pack, id, bytes, sizeof bytes, &error));
    RANGE(info.curve_count, firepack_sample_curve(pack, id, 0, floats, 16, &error));
    RANGE(info.clip_count, firepack_sample_binding(pack, id, 0, 0, floats, 16, &error));
    RANGE(9, firepack_sample_binding(pack, 0, id, 0, floats, 16, &error));
    RANGE(info.clip_count, firepack_clip_time(pack, id, 0, 1, floats, &error));
    INVALID(firepack_sample_curve(pack, 0, NAN, floats, 16, &error));
    INVALID(firepack_sample_binding(pack, 0, 0, INFINITY, floats, 16, &error));
    INVALID(firepack_clip_time(pack, 0, NAN, 1, floats, &error));
    INVALID(firepack_clip_time(pack, 0, 0, 1, NULL, &error));
}

static void poses(void) {
    enum { NODES = 7 };
    firepack_transform transforms[NODES];
    firepack_matrix matrices[NODES], joints[2];
    firepack_bool visible[NODES];
    float weights[2], origin[3] = {0, NAN, 0};
    const firepack_pose whole = {transforms, NODES, weights, 2, visible, NODES};
    struct { firepack_pose pose; size_t later; } newer = {whole, 0};
    firepack_pose pose = whole;

    memset(transforms, UNTOUCHED, sizeof transforms);
    memset(visible, UNTOUCHED, sizeof visible);
    pose.morph_weight_count = 1;
    TOO_SHORT(firepack_rest_pose(pack, &pose, sizeof pose, &error));
    pose = whole, pose.visible_count = 0;
    TOO_SHORT(firepack_sample_clip(pack, 0, 0, &pose, sizeof pose, &error));
    pose = whole, pose.visible = NULL;
    INVALID(firepack_sample_clip(pack, 0, 0, &pose, sizeof pose, &error));
    INVALID(firepack_rest_pose(pack, NULL, sizeof pose, &error));
    INVALID(firepack_rest_pose(pack, &whole, 0, &error));
    INVALID(firepack_sample_clip(pack, 0, NAN, &whole, sizeof whole, &error));
    CHECK(is_all(transforms, sizeof transforms, UNTOUCHED));

    INVALID(firepack_rest_pose(pack, &whole, offsetof(firepack_pose, visible), &error));
    pose = whole, pose.visible = NULL, pose.visible_count = 0;
    OK(firepack_rest_pose(pack, &pose, sizeof pose, &error));
    OK(firepack_sample_clip(pack, 0, 0.75f, &pose, sizeof pose, &error));
    CHECK(weights[0] == 0.25f && weights[1] == 0.625f && is_all(visible, sizeof visible, UNTOUCHED));
    OK(firepack_rest_pose(pack, &newer.pose, sizeof newer, &error));
    CHECK(visible[4] == 1 && visible[5] == 0);
    newer.later = 1;
    EXPECT(FIREPACK_ERROR_UNSUPPORTED, firepack_rest_pose(pack, &newer.pose, sizeof newer, &error));
    memset(&pose, 0, sizeof pose);
    RANGE(info.clip_count, firepack_sample_clip(pack, id, 0, &pose, sizeof pose, &error));

    ARRAY(firepack_matrix, NODES, firepack_rest_matrices(p, NULL, out, count, &error));
    ARRAY(firepack_matrix, NODES, firepack_pose_matrices(p, transforms, NODES, NULL, out, count, &error));
    INVALID(firepack_rest_matrices(pack, origin, matrices, NODES, &error));
    INVALID(firepack_pose_matrices(pack, NULL, NODES, NULL, matrices, NODES, &error));
    TOO_SHORT(firepack_pose_matrices(pack, transforms, NODES - 1, NULL, matrices, NODES, &error));
    OK(firepack_pose_matrices(pack, transforms, NODES, NULL, matrices, NODES, &error));
    ARRAY(firepack_matrix, 2, firepack_joint_matrices(p, 0, matrices, NODES, out, count, &error));
    RANGE(info.skin_count, firepack_joint_matrices(pack, id, matrices, NODES, joints, 2, &error));
    TOO_SHORT(firepack_joint_matrices(pack, 0, matrices, NODES - 1, joints, 2, &error));
    INVALID(firepack_joint_matrices(pack, 0, NULL, NODES, joints, 2, &error));
    INVALID(firepack_transform_matrix(NULL, joints, &error));
    INVALID(firepack_transform_matrix(transforms, NULL, &error));
    OK(firepack_transform_matrix(&transforms[3], joints, &error));
    CHECK(memcmp(joints, &matrices[3], sizeof *joints) == 0);
}

static void later_sections(void) {
    firepack_image image;
    firepack_level level;
    firepack_custom_section section;
    use("assembled.pack");
    TABLE(collider);
    TABLE(collision_mesh);
    PARTS(marker, 1, info.clip_count, 2);
    OUT_OF_RANGE(firepack_get_custom_section(pack, 0, &section, sizeof section, &error));
    use("sunny.pack");
    STRUCT(firepack_image, firepack_get_sunless_image(p, 1, FIREPACK_SUNLESS_DIFFUSE, out, size, e));
    STRUCT(firepack_level, firepack_get_sunless_level(p, 1, FIREPACK_SUNLESS_SPECULAR, 0, out, size, e));
    RANGE(info.environment_count, firepack_get_sunless_image(pack, id, 0, &image, sizeof image, &error));
    NOT_FOUND(firepack_get_sunless_image(pack, 0, 0, &image, sizeof image, &error));
    OUT_OF_RANGE(firepack_get_sunless_image(pack, 1, 2, &image, sizeof image, &error));
    OUT_OF_RANGE(firepack_get_sunless_level(pack, 1, 0, 15, &level, sizeof level, &error));
    OK(firepack_rest_matrices(pack, NULL, NULL, 0, &error));
}

int main(void) {
    CHECK(firepack_version() == FIREPACK_VERSION);
    CHECK(strcmp(firepack_status_name(FIREPACK_ERROR_INTERNAL + 1), "unknown") == 0);
    for (uint32_t status = 0; status <= FIREPACK_ERROR_INTERNAL; status++) {
        CHECK(strcmp(firepack_status_name(status), "unknown") != 0);
    }
    use("everything.pack");
    getters();
    finding();
    arrays();
    poses();
    later_sections();
    firepack_close(pack);
    return 0;
}
