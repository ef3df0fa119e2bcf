// Walks a pack as an engine would, and lists what it would upload, draw and play. It exits with 1 if the pack is bad.
//
//     ./dev c-example level.pack

#include <firepack.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static firepack_error error;

// A pack's text may hold anything, so control characters are written as escapes and never reach the terminal.
static void print_text(FILE *out, firepack_string text) {
    const unsigned char *bytes = (const unsigned char *)text.data;
    fputc('"', out);
    for (size_t at = 0; at < text.length; at++) {
        // UTF-8 has the second set of control characters, U+0080 to U+009F, as 0xC2 and then their own number.
        int is_second_set = bytes[at] == 0xC2 && at + 1 < text.length && bytes[at + 1] < 0xA0;
        if (is_second_set) at++;
        if (is_second_set || bytes[at] < 0x20 || bytes[at] == 0x7F) {
            fprintf(out, "\\u%04x", (unsigned)bytes[at]);
        } else {
            if (bytes[at] == '"' || bytes[at] == '\\') fputc('\\', out);
            fputc(bytes[at], out);
        }
    }
    fputc('"', out);
}

static void print_item(const char *noun, size_t id, firepack_string name) {
    printf("%s %zu ", noun, id);
    print_text(stdout, name);
}

// Once a pack is open, only a mistake in this program can make a call fail.
static void must(firepack_status status) {
    if (status == FIREPACK_OK) return;
    fprintf(stderr, "walk: %s: %s\n", firepack_status_name(status), error.message);
    abort();
}

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory) {
        fputs("walk: there is not enough memory\n", stderr);
        exit(1);
    }
    return memory;
}

static void walk_images(const firepack_pack *pack, const firepack_info *info) {
    for (size_t id = 0; id < info->image_count; id++) {
        firepack_image image;
        must(firepack_get_image(pack, id, &image, sizeof image, &error));
        print_item("image", id, image.name);
        printf(": %.*s%s%s, levels", (int)image.format_name.length, image.format_name.data,
               image.shape == FIREPACK_SHAPE_CUBE ? " cube" : "", image.shared_path.length ? ", shared" : "");
        for (size_t index = 0; index < image.level_count; index++) {
            firepack_level level; // Its texels are ready to copy to the GPU.
            must(firepack_get_level(pack, id, index, &level, sizeof level, &error));
            printf(" %ux%u", (unsigned)level.width, (unsigned)level.height);
        }
        printf(", %zu bytes\n", image.byte_count);
    }
}

static void walk_materials(const firepack_pack *pack, const firepack_info *info) {
    for (size_t id = 0; id < info->material_count; id++) {
        firepack_material material;
        firepack_value color;
        must(firepack_get_material(pack, id, &material, sizeof material, &error));
        must(firepack_get_parameter(pack, id, FIREPACK_PARAMETER_BASE_COLOR, &color, sizeof color, &error));
        print_item("material", id, material.name);
        printf(": colour %g %g %g %g\n", color.value[0], color.value[1], color.value[2], color.value[3]);
        for (firepack_slot slot = 0; slot < FIREPACK_SLOT_COUNT; slot++) {
            firepack_texture_use use;
            firepack_texture texture;
            must(firepack_get_texture_use(pack, id, slot, &use, sizeof use, &error));
            if (use.texture == FIREPACK_NONE) continue;
            must(firepack_get_texture(pack, use.texture, &texture, sizeof texture, &error));
            printf("  %.*s: image %u, UV set %u\n", (int)use.name.length, use.name.data, (unsigned)texture.image,
                   (unsigned)use.uv_set);
        }
    }
}

static void walk_meshes(const firepack_pack *pack, const firepack_info *info) {
    for (size_t id = 0; id < info->mesh_count; id++) {
        firepack_mesh mesh;
        must(firepack_get_mesh(pack, id, &mesh, sizeof mesh, &error));
        print_item("mesh", id, mesh.name);
        printf(": %zu vertices, %zu morph targets, %zu clusters, indices", mesh.vertex_count, mesh.morph_target_count,
               mesh.cluster_count);
        for (size_t index = 0; index < mesh.lod_count; index++) {
            firepack_lod lod;
            must(firepack_get_lod(pack, id, index, &lod, sizeof lod, &error));
            printf(" %zu", lod.index_count);
        }
        printf("\n  vertex 0 is at %g %g %g", mesh.positions[0], mesh.positions[1], mesh.positions[2]);
        if (mesh.normals) {
            float *normals = allocate(mesh.vertex_count, 3 * sizeof *normals);
            must(firepack_unpack_normals(pack, id, normals, mesh.vertex_count * 3, &error));
            printf(" and faces %.3f %.3f %.3f", normals[0], normals[1], normals[2]);
            free(normals);
        }
        putchar('\n');
    }
}

static void walk_nodes(const firepack_pack *pack, const firepack_info *info) {
    firepack_matrix *matrices = allocate(info->node_count, sizeof *matrices);
    must(firepack_rest_matrices(pack, info->far_origin, matrices, info->node_count, &error));
    for (size_t id = 0; id < info->node_count; id++) {
        const float *position = matrices[id].columns[3];
        firepack_node node;
        must(firepack_get_node(pack, id, &node, sizeof node, &error));
        print_item("node", id, node.name);
        printf(" at %g %g %g%s\n", position[0], position[1], position[2], node.visible ? "" : ", hidden");
        for (size_t index = 0; index < node.render_object_count; index++) {
            firepack_render_object object;
            must(firepack_get_render_object(pack, node.render_objects[index], &object, sizeof object, &error));
            printf("  draws mesh %u in material %u\n", (unsigned)object.mesh, (unsigned)object.material);
        }
        if (node.light != FIREPACK_NONE) {
            firepack_light light;
            must(firepack_get_light(pack, node.light, &light, sizeof light, &error));
            print_item("  shines light", node.light, light.name);
            printf(" at intensity %g\n", light.intensity);
        }
        if (node.camera != FIREPACK_NONE) {
            firepack_camera camera;
            must(firepack_get_camera(pack, node.camera, &camera, sizeof camera, &error));
            print_item("  holds camera", node.camera, camera.name);
            putchar('\n');
        }
    }
    free(matrices);
}

static void walk_clips(const firepack_pack *pack, const firepack_info *info) {
    size_t count = info->node_count;
    firepack_matrix *at_rest = allocate(count, sizeof *at_rest), *posed = allocate(count, sizeof *posed);
    firepack_pose pose = {.transforms = allocate(count, sizeof(firepack_transform)), .transform_count = count};
    must(firepack_rest_matrices(pack, info->far_origin, at_rest, count, &error));
    for (size_t id = 0; id < info->clip_count; id++) {
        firepack_clip clip;
        size_t moved = 0;
        must(firepack_get_clip(pack, id, &clip, sizeof clip, &error));
        must(firepack_rest_pose(pack, &pose, sizeof pose, &error));
        must(firepack_sample_clip(pack, id, clip.duration / 2, &pose, sizeof pose, &error));
        must(firepack_pose_matrices(pack, pose.transforms, count, info->far_origin, posed, count, &error));
        for (size_t node = 0; node < count; node++) moved += memcmp(&posed[node], &at_rest[node], sizeof *posed) != 0;
        print_item("clip", id, clip.name);
        printf(": %g s, %zu bindings, %zu nodes moved halfway through\n", clip.duration, clip.binding_count, moved);
        for (size_t index = 0; index < clip.marker_count; index++) {
            firepack_marker marker;
            must(firepack_get_marker(pack, id, index, &marker, sizeof marker, &error));
            print_item("  marker", index, marker.name);
            printf(" at %g s\n", marker.time);
        }
    }
    free(pose.transforms);
    free(posed);
    free(at_rest);
}

static void walk_the_rest(const firepack_pack *pack, const firepack_info *info) {
    for (size_t id = 0; id < info->environment_count; id++) {
        firepack_environment environment;
        must(firepack_get_environment(pack, id, &environment, sizeof environment, &error));
        print_item("environment", id, environment.name);
        printf(": intensity %g%s\n", environment.intensity, environment.has_sun ? ", with a sun" : "");
    }
    for (size_t id = 0; id < info->collider_count; id++) {
        firepack_collider collider;
        firepack_collision_mesh mesh;
        must(firepack_get_collider(pack, id, &collider, sizeof collider, &error));
        must(firepack_get_collision_mesh(pack, collider.collision_mesh, &mesh, sizeof mesh, &error));
        printf("collider %zu: %zu triangles at node %u\n", id, mesh.triangle_count, (unsigned)collider.node);
    }
    for (size_t id = 0; id < info->custom_section_count; id++) {
        firepack_custom_section section;
        must(firepack_get_custom_section(pack, id, &section, sizeof section, &error));
        printf("section %s: %zu bytes\n", section.tag, section.byte_count);
    }
}

int main(int argc, char **argv) {
    firepack_pack *pack;
    firepack_info info;
    if (argc != 2) {
        fputs("usage: walk PACK\n", stderr);
        return 2;
    }
    if (firepack_open_file(argv[1], NULL, 0, &pack, &error) != FIREPACK_OK) {
        print_text(stderr, (firepack_string){argv[1], strlen(argv[1])});
        fprintf(stderr, ": %s: %s\n", firepack_status_name(error.kind), error.message);
        return 1;
    }
    must(firepack_get_info(pack, &info, sizeof info, &error));
    fputs("scene ", stdout);
    print_text(stdout, info.name);
    printf(": %zu nodes, %zu bytes for the GPU\n", info.node_count, info.gpu_bytes);
    if (info.is_far) printf("places are from %.0f %.0f %.0f\n", info.far_origin[0], info.far_origin[1], info.far_origin[2]);
    walk_images(pack, &info);
    walk_materials(pack, &info);
    walk_meshes(pack, &info);
    walk_nodes(pack, &info);
    walk_clips(pack, &info);
    walk_the_rest(pack, &info);
    firepack_close(pack);
    return 0;
}
