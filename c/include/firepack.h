// firepack.h: reads packs, which are 3D scenes laid out to be used in place. It is C99, and C++17.
// The licence is MIT or Apache-2.0, at your choice. `./dev c-header` generates this file from c/src and c/firepack.h.in.
//
//     firepack_pack *pack;
//     firepack_error error;
//     firepack_info info;
//     if (firepack_open_file("level.pack", NULL, 0, &pack, &error) != FIREPACK_OK) {
//         fprintf(stderr, "%s: %s\n", firepack_status_name(error.kind), error.message);
//         return 1;
//     }
//     firepack_get_info(pack, &info, sizeof info, NULL);
//     for (size_t id = 0; id < info.mesh_count; id++) {
//         firepack_mesh mesh;
//         firepack_get_mesh(pack, id, &mesh, sizeof mesh, NULL);
//         upload(mesh.positions, mesh.vertex_count, mesh.indices, mesh.index_count, mesh.index_size);
//     }
//     firepack_close(pack);
//
// Trust. Opening verifies the whole pack. After that every id, index and size in it is in range and every float in it is
// finite, so a getter can fail only through its arguments. Space is glTF's: right-handed, +Y up, in metres.
//
// Errors. A call that can fail returns a firepack_status, and also fills its last argument, `error`, unless that is null.
// A null pointer, an id out of range and an array that is too short are all errors. A failed call leaves zeros in a struct,
// FIREPACK_NONE in an id, and an array as it was. Nothing unwinds into your code.
//
// Pointers. What cannot be checked is up to you. A pointer must be valid for the size or count that is passed with it, a
// handle must still be open, a string with no length must end in a zero byte, and what a call writes must overlap none of
// its other arguments. `count` is the number of elements that `out` has room for. An array of no elements may be null.
//
// Views. A firepack_get_ function copies no arrays and no text. The pointers that it gives are read-only, are aligned for
// their types, and last until the pack is closed. An array of no elements is null.
//
// Threads. Any function may be called on any thread, and on one pack from many at once, until its last firepack_close.
//
// Growth. A program that was built with this header works with every later library. Structs gain fields only at their end,
// unless their comment says that they never change, so pass each with its sizeof. The library touches no more than that,
// and gives zero for fields that it does not know. Enums have 32 bits and gain codes, so give each switch a default.

#ifndef FIREPACK_H
#define FIREPACK_H

#include <stddef.h>
#include <stdint.h>

#if defined(__cplusplus) && (__cplusplus >= 201703L || (defined(_MSVC_LANG) && _MSVC_LANG >= 201703L))
#define FIREPACK_CPP17
extern "C++" {
#include <string_view>
}
#endif

// The version of this header, as one number that grows with each release. See also firepack_version.
#define FIREPACK_MAKE_VERSION(major, minor, patch) ((major) * 1000000u + (minor) * 1000u + (patch))
#define FIREPACK_VERSION FIREPACK_MAKE_VERSION(1, 1, 0)

// Declares a type of exactly 32 bits, whatever the compiler would choose for an enum, and then its codes.
#ifdef __cplusplus
#define FIREPACK_ENUM(name) enum name : uint32_t
#else
#define FIREPACK_ENUM(name) typedef uint32_t name; enum name##_code
#endif

#ifdef __cplusplus
extern "C" {
#endif

// Memory that is used in place must start at a multiple of this, as what `malloc` returns does.
#define FIREPACK_ALIGNMENT 8

// Stands for an absent id.
#define FIREPACK_NONE 0xFFFFFFFFu

// The codes of `firepack_parameter` in this header go from 0 to one below this.
#define FIREPACK_PARAMETER_COUNT 30

// The codes of `firepack_slot` in this header go from 0 to one below this.
#define FIREPACK_SLOT_COUNT 20

// What became of a call.
FIREPACK_ENUM(firepack_status) {
    // It succeeded.
    FIREPACK_OK = 0,
    // A pointer is null or misaligned, a size is not that of a struct, or a number is not finite.
    FIREPACK_ERROR_INVALID_ARGUMENT = 1,
    // An id, an index or a code names nothing.
    FIREPACK_ERROR_OUT_OF_RANGE = 2,
    // An array has too few elements. The message says how many it needs.
    FIREPACK_ERROR_ARRAY_TOO_SHORT = 3,
    // The pack has no such item.
    FIREPACK_ERROR_NOT_FOUND = 4,
    // Memory that is to be used in place does not start at a multiple of `FIREPACK_ALIGNMENT`.
    FIREPACK_ERROR_MISALIGNED = 5,
    // There is no file at the path.
    FIREPACK_ERROR_FILE_NOT_FOUND = 6,
    // The file cannot be read.
    FIREPACK_ERROR_IO = 7,
    // There is no room for the pack, or for the threads that `max_threads` asks for.
    FIREPACK_ERROR_OUT_OF_MEMORY = 8,
    // The bytes do not start as a pack does.
    FIREPACK_ERROR_NOT_A_PACK = 9,
    // The bytes are the text that Git LFS leaves in place of a file.
    FIREPACK_ERROR_LFS_POINTER = 10,
    // The pack ends early. Copying it again may help.
    FIREPACK_ERROR_TRUNCATED = 11,
    // The bytes are not those that were written. Copying the pack again may help.
    FIREPACK_ERROR_DAMAGED = 12,
    // The pack, or an option, needs a later release of this library.
    FIREPACK_ERROR_UNSUPPORTED = 13,
    // The pack that holds one of this pack's shared images cannot be found or read.
    FIREPACK_ERROR_MISSING_SHARED_IMAGE = 14,
    // The header or a section is not laid out as the format says. This and the next five are the writer's fault.
    FIREPACK_ERROR_MALFORMED = 15,
    // An id or an index in the pack refers to something that does not exist.
    FIREPACK_ERROR_BAD_REFERENCE = 16,
    // Two counts or sizes in the pack that must agree do not.
    FIREPACK_ERROR_BAD_COUNT = 17,
    // Items in the pack that must come in order, or only once, do not.
    FIREPACK_ERROR_BAD_ORDER = 18,
    // A value in the pack is not one that its field allows.
    FIREPACK_ERROR_BAD_VALUE = 19,
    // The pack has more of something than the format allows.
    FIREPACK_ERROR_OVER_LIMIT = 20,
    // This library has a bug, or cannot start its workers. The call did not finish, and the process can go on.
    FIREPACK_ERROR_INTERNAL = 21,
};

// A way of lighting and finishing the picture.
FIREPACK_ENUM(firepack_style) {
    // As glTF's reference renderer draws, for checking an asset.
    FIREPACK_STYLE_REFERENCE = 0,
    // With soft shadows, ambient occlusion and bloom, for showing a level.
    FIREPACK_STYLE_STUDIO = 1,
};

// How a scene asks to be exposed.
FIREPACK_ENUM(firepack_exposure) {
    // It is left to the viewer.
    FIREPACK_EXPOSURE_UNSET = 0,
    // By a factor that the scene gives.
    FIREPACK_EXPOSURE_FIXED = 1,
    // By a factor that is metered from the picture.
    FIREPACK_EXPOSURE_AUTO = 2,
};

// A table whose items have names.
FIREPACK_ENUM(firepack_table) {
    // The nodes.
    FIREPACK_TABLE_NODES = 0,
    // The render objects, which are named after the source's meshes.
    FIREPACK_TABLE_RENDER_OBJECTS = 1,
    // The material variants.
    FIREPACK_TABLE_VARIANTS = 2,
    // The skins.
    FIREPACK_TABLE_SKINS = 3,
    // The meshes. Equal geometry is stored once, under one of its names.
    FIREPACK_TABLE_MESHES = 4,
    // The materials.
    FIREPACK_TABLE_MATERIALS = 5,
    // The textures.
    FIREPACK_TABLE_TEXTURES = 6,
    // The images.
    FIREPACK_TABLE_IMAGES = 7,
    // The lights.
    FIREPACK_TABLE_LIGHTS = 8,
    // The cameras.
    FIREPACK_TABLE_CAMERAS = 9,
    // The environments.
    FIREPACK_TABLE_ENVIRONMENTS = 10,
    // The clips.
    FIREPACK_TABLE_CLIPS = 11,
};

// What a mesh's indices make.
FIREPACK_ENUM(firepack_topology) {
    // Three indices a triangle, counter-clockwise from the front.
    FIREPACK_TOPOLOGY_TRIANGLES = 0,
    // Two indices a line.
    FIREPACK_TOPOLOGY_LINES = 1,
    // One index a point.
    FIREPACK_TOPOLOGY_POINTS = 2,
};

// A reflection model.
FIREPACK_ENUM(firepack_shading) {
    // glTF's own, with all its layers.
    FIREPACK_SHADING_METALLIC_ROUGHNESS = 0,
    // The older model of `KHR_materials_pbrSpecularGlossiness`.
    FIREPACK_SHADING_SPECULAR_GLOSSINESS = 1,
    // The base colour, whatever the light.
    FIREPACK_SHADING_UNLIT = 2,
};

// What the base colour's alpha does.
FIREPACK_ENUM(firepack_alpha_mode) {
    // Nothing.
    FIREPACK_ALPHA_MODE_OPAQUE = 0,
    // It cuts holes where it is below the alpha cutoff.
    FIREPACK_ALPHA_MODE_MASK = 1,
    // It blends the surface over what is behind.
    FIREPACK_ALPHA_MODE_BLEND = 2,
};

// A number or colour of a material. Each means what the glTF property of that name means, and colours are linear.
FIREPACK_ENUM(firepack_parameter) {
    // With alpha. The diffuse colour under specular-glossiness.
    FIREPACK_PARAMETER_BASE_COLOR = 0,
    // 0 for a dielectric, 1 for a metal.
    FIREPACK_PARAMETER_METALLIC = 1,
    // Perceptual roughness.
    FIREPACK_PARAMETER_ROUGHNESS = 2,
    // The colour given off.
    FIREPACK_PARAMETER_EMISSIVE = 3,
    // Multiplies the emissive colour.
    FIREPACK_PARAMETER_EMISSIVE_STRENGTH = 4,
    // Multiplies the normal map's x and y.
    FIREPACK_PARAMETER_NORMAL_SCALE = 5,
    // How much of the occlusion map applies.
    FIREPACK_PARAMETER_OCCLUSION_STRENGTH = 6,
    // Under `FIREPACK_ALPHA_MODE_MASK`, the least alpha that is drawn.
    FIREPACK_PARAMETER_ALPHA_CUTOFF = 7,
    // The index of refraction.
    FIREPACK_PARAMETER_IOR = 8,
    // The strength of a dielectric's reflection.
    FIREPACK_PARAMETER_SPECULAR = 9,
    // Tints a dielectric's reflection. The reflectance itself under specular-glossiness.
    FIREPACK_PARAMETER_SPECULAR_COLOR = 10,
    // The strength of the clear coat.
    FIREPACK_PARAMETER_CLEARCOAT = 11,
    // The clear coat's roughness.
    FIREPACK_PARAMETER_CLEARCOAT_ROUGHNESS = 12,
    // Multiplies the x and y of the clear coat's normal map.
    FIREPACK_PARAMETER_CLEARCOAT_NORMAL_SCALE = 13,
    // The colour of cloth's sheen.
    FIREPACK_PARAMETER_SHEEN_COLOR = 14,
    // The sheen's roughness.
    FIREPACK_PARAMETER_SHEEN_ROUGHNESS = 15,
    // How far highlights stretch.
    FIREPACK_PARAMETER_ANISOTROPY_STRENGTH = 16,
    // Which way they stretch, in radians from the tangent.
    FIREPACK_PARAMETER_ANISOTROPY_ROTATION = 17,
    // The strength of the thin film.
    FIREPACK_PARAMETER_IRIDESCENCE = 18,
    // The film's index of refraction.
    FIREPACK_PARAMETER_IRIDESCENCE_IOR = 19,
    // The film's thickness where its map is 0, in nanometres.
    FIREPACK_PARAMETER_IRIDESCENCE_THICKNESS_MIN = 20,
    // The film's thickness where its map is 1 or absent, in nanometres.
    FIREPACK_PARAMETER_IRIDESCENCE_THICKNESS_MAX = 21,
    // The share of diffuse light that passes through instead, as in glass.
    FIREPACK_PARAMETER_TRANSMISSION = 22,
    // The depth of the volume in the mesh's units; 0 for a thin wall.
    FIREPACK_PARAMETER_THICKNESS = 23,
    // The metres after which white light has the attenuation colour; 0 for no absorption.
    FIREPACK_PARAMETER_ATTENUATION_DISTANCE = 24,
    // The colour that white light has after the attenuation distance.
    FIREPACK_PARAMETER_ATTENUATION_COLOR = 25,
    // 20 divided by the Abbe number.
    FIREPACK_PARAMETER_DISPERSION = 26,
    // The share of diffuse light that is scattered through, as in a leaf.
    FIREPACK_PARAMETER_DIFFUSE_TRANSMISSION = 27,
    // Tints that light.
    FIREPACK_PARAMETER_DIFFUSE_TRANSMISSION_COLOR = 28,
    // 1 minus the roughness, under specular-glossiness.
    FIREPACK_PARAMETER_GLOSSINESS = 29,
};

// A place for a texture in a material, with the channels that it reads after the image's swizzle. A sample multiplies the
// parameter of the same name.
FIREPACK_ENUM(firepack_slot) {
    // Colour and alpha.
    FIREPACK_SLOT_BASE_COLOR = 0,
    // Roughness in green, metallic in blue.
    FIREPACK_SLOT_METALLIC_ROUGHNESS = 1,
    // A unit tangent-space normal's x and y in red and green; z is worked out from them.
    FIREPACK_SLOT_NORMAL = 2,
    // Red.
    FIREPACK_SLOT_OCCLUSION = 3,
    // Colour.
    FIREPACK_SLOT_EMISSIVE = 4,
    // Alpha.
    FIREPACK_SLOT_SPECULAR = 5,
    // Colour.
    FIREPACK_SLOT_SPECULAR_COLOR = 6,
    // Red.
    FIREPACK_SLOT_CLEARCOAT = 7,
    // Green.
    FIREPACK_SLOT_CLEARCOAT_ROUGHNESS = 8,
    // As the normal slot.
    FIREPACK_SLOT_CLEARCOAT_NORMAL = 9,
    // Colour.
    FIREPACK_SLOT_SHEEN_COLOR = 10,
    // Alpha.
    FIREPACK_SLOT_SHEEN_ROUGHNESS = 11,
    // The direction in red and green, the strength in blue.
    FIREPACK_SLOT_ANISOTROPY = 12,
    // Red.
    FIREPACK_SLOT_IRIDESCENCE = 13,
    // Green.
    FIREPACK_SLOT_IRIDESCENCE_THICKNESS = 14,
    // Red.
    FIREPACK_SLOT_TRANSMISSION = 15,
    // Green.
    FIREPACK_SLOT_THICKNESS = 16,
    // Alpha.
    FIREPACK_SLOT_DIFFUSE_TRANSMISSION = 17,
    // Colour.
    FIREPACK_SLOT_DIFFUSE_TRANSMISSION_COLOR = 18,
    // The specular colour, with glossiness in alpha.
    FIREPACK_SLOT_SPECULAR_GLOSSINESS = 19,
};

// How neighbouring texels or levels are combined.
FIREPACK_ENUM(firepack_filter) {
    // The nearest one.
    FIREPACK_FILTER_NEAREST = 0,
    // A weighted mean.
    FIREPACK_FILTER_LINEAR = 1,
};

// What lies outside the coordinates 0 to 1.
FIREPACK_ENUM(firepack_wrap) {
    // The image again.
    FIREPACK_WRAP_REPEAT = 0,
    // The image again, every other time mirrored.
    FIREPACK_WRAP_MIRROR = 1,
    // The texels at the edge.
    FIREPACK_WRAP_CLAMP = 2,
};

// How texels are stored.
FIREPACK_ENUM(firepack_format) {
    // Four linear bytes.
    FIREPACK_FORMAT_RGBA8 = 0,
    // sRGB colour and linear alpha, a byte each.
    FIREPACK_FORMAT_RGBA8_SRGB = 1,
    // One linear channel, 8 bytes a block of 4 x 4.
    FIREPACK_FORMAT_BC4 = 2,
    // Two linear channels, 16 bytes a block.
    FIREPACK_FORMAT_BC5 = 3,
    // Four linear channels, 16 bytes a block.
    FIREPACK_FORMAT_BC7 = 4,
    // sRGB colour and linear alpha, 16 bytes a block.
    FIREPACK_FORMAT_BC7_SRGB = 5,
    // Linear light up to 65408 in 32 bits: 9 each of red (lowest), green and blue, then a shared exponent.
    FIREPACK_FORMAT_RGB9E5 = 6,
    // Four linear channels, 16 bytes a block of 4 x 4.
    FIREPACK_FORMAT_ASTC4X4 = 7,
    // sRGB colour and linear alpha, 16 bytes a block of 4 x 4.
    FIREPACK_FORMAT_ASTC4X4_SRGB = 8,
    // Four linear channels, 16 bytes a block of 5 x 5.
    FIREPACK_FORMAT_ASTC5X5 = 9,
    // sRGB colour and linear alpha, 16 bytes a block of 5 x 5.
    FIREPACK_FORMAT_ASTC5X5_SRGB = 10,
    // Four linear channels, 16 bytes a block of 6 x 6.
    FIREPACK_FORMAT_ASTC6X6 = 11,
    // sRGB colour and linear alpha, 16 bytes a block of 6 x 6.
    FIREPACK_FORMAT_ASTC6X6_SRGB = 12,
    // Four linear channels, 16 bytes a block of 8 x 8.
    FIREPACK_FORMAT_ASTC8X8 = 13,
    // sRGB colour and linear alpha, 16 bytes a block of 8 x 8.
    FIREPACK_FORMAT_ASTC8X8_SRGB = 14,
    // Four linear channels, 16 bytes a block of 10 x 10.
    FIREPACK_FORMAT_ASTC10X10 = 15,
    // sRGB colour and linear alpha, 16 bytes a block of 10 x 10.
    FIREPACK_FORMAT_ASTC10X10_SRGB = 16,
    // Four linear channels, 16 bytes a block of 12 x 12.
    FIREPACK_FORMAT_ASTC12X12 = 17,
    // sRGB colour and linear alpha, 16 bytes a block of 12 x 12.
    FIREPACK_FORMAT_ASTC12X12_SRGB = 18,
};

// How many pictures each level of an image holds.
FIREPACK_ENUM(firepack_shape) {
    // One.
    FIREPACK_SHAPE_FLAT = 0,
    // Six square faces: +X, -X, +Y, -Y, +Z, -Z, laid out as Vulkan and Direct3D do, and looked up by world direction.
    FIREPACK_SHAPE_CUBE = 1,
};

// Where one channel of a sample comes from.
FIREPACK_ENUM(firepack_channel) {
    // The stored red.
    FIREPACK_CHANNEL_RED = 0,
    // The stored green.
    FIREPACK_CHANNEL_GREEN = 1,
    // The stored blue.
    FIREPACK_CHANNEL_BLUE = 2,
    // The stored alpha.
    FIREPACK_CHANNEL_ALPHA = 3,
    // Always 0.
    FIREPACK_CHANNEL_ZERO = 4,
    // Always 1.
    FIREPACK_CHANNEL_ONE = 5,
};

// The shape of a light.
FIREPACK_ENUM(firepack_light_kind) {
    // Parallel rays, in lux.
    FIREPACK_LIGHT_KIND_DIRECTIONAL = 0,
    // All around one point, in candela.
    FIREPACK_LIGHT_KIND_POINT = 1,
    // A cone, in candela.
    FIREPACK_LIGHT_KIND_SPOT = 2,
};

// How a camera maps the scene to the picture.
FIREPACK_ENUM(firepack_projection) {
    // Through a point.
    FIREPACK_PROJECTION_PERSPECTIVE = 0,
    // Along parallel lines.
    FIREPACK_PROJECTION_ORTHOGRAPHIC = 1,
};

// One of the two cubes that an environment has without its sun.
FIREPACK_ENUM(firepack_sunless) {
    // It stands in for the diffuse image.
    FIREPACK_SUNLESS_DIFFUSE = 0,
    // It stands in for the specular image.
    FIREPACK_SUNLESS_SPECULAR = 1,
};

// What a physics engine is to make of a collision mesh.
FIREPACK_ENUM(firepack_collision) {
    // The triangles themselves, which may be concave or open.
    FIREPACK_COLLISION_TRIANGLES = 0,
    // The convex hull of the positions.
    FIREPACK_COLLISION_CONVEX = 1,
};

// How a curve gets from one key to the next.
FIREPACK_ENUM(firepack_interpolation) {
    // It jumps on reaching the next.
    FIREPACK_INTERPOLATION_STEP = 0,
    // In a straight line. Rotations turn at a steady rate, and neither key may be flipped.
    FIREPACK_INTERPOLATION_LINEAR = 1,
    // Along a cubic Hermite spline. Each key holds three values: its in-tangent, its own and its out-tangent.
    FIREPACK_INTERPOLATION_CUBIC_SPLINE = 2,
};

// What a curve moves. Each has one component unless it says otherwise.
FIREPACK_ENUM(firepack_target) {
    // Three components.
    FIREPACK_TARGET_NODE_TRANSLATION = 0,
    // A unit quaternion.
    FIREPACK_TARGET_NODE_ROTATION = 1,
    // Three components.
    FIREPACK_TARGET_NODE_SCALE = 2,
    // As many components as the node has morph weights.
    FIREPACK_TARGET_NODE_MORPH_WEIGHTS = 3,
    // The weight that the binding's `morph_weight` names.
    FIREPACK_TARGET_NODE_MORPH_WEIGHT = 4,
    // The node is visible unless it is 0.
    FIREPACK_TARGET_NODE_VISIBLE = 5,
    // The binding's `parameter`, with all its components.
    FIREPACK_TARGET_MATERIAL_PARAMETER = 6,
    // Two components, of the texture in the binding's `slot`.
    FIREPACK_TARGET_MATERIAL_UV_OFFSET = 7,
    // Of the texture in the binding's `slot`.
    FIREPACK_TARGET_MATERIAL_UV_ROTATION = 8,
    // Two components, of the texture in the binding's `slot`.
    FIREPACK_TARGET_MATERIAL_UV_SCALE = 9,
    // Three components.
    FIREPACK_TARGET_LIGHT_COLOR = 10,
    // The intensity.
    FIREPACK_TARGET_LIGHT_INTENSITY = 11,
    // The range.
    FIREPACK_TARGET_LIGHT_RANGE = 12,
    // A spot's inner angle.
    FIREPACK_TARGET_LIGHT_INNER_ANGLE = 13,
    // A spot's outer angle.
    FIREPACK_TARGET_LIGHT_OUTER_ANGLE = 14,
    // The vertical field of view.
    FIREPACK_TARGET_CAMERA_Y_FOV = 15,
    // Width over height.
    FIREPACK_TARGET_CAMERA_ASPECT = 16,
    // The near distance.
    FIREPACK_TARGET_CAMERA_NEAR = 17,
    // The far distance.
    FIREPACK_TARGET_CAMERA_FAR = 18,
    // Half of the orthographic width.
    FIREPACK_TARGET_CAMERA_HALF_WIDTH = 19,
    // Half of the orthographic height.
    FIREPACK_TARGET_CAMERA_HALF_HEIGHT = 20,
};

// The part of a vertex that a morph delta moves.
FIREPACK_ENUM(firepack_morph) {
    // The position.
    FIREPACK_MORPH_POSITION = 0,
    // The normal, before it is normalised.
    FIREPACK_MORPH_NORMAL = 1,
    // The tangent's direction, before it is normalised.
    FIREPACK_MORPH_TANGENT = 2,
    // The colour's red, green and blue.
    FIREPACK_MORPH_COLOR = 3,
    // The colour's alpha, by the first number.
    FIREPACK_MORPH_ALPHA = 4,
    // The first UV set, by the first two numbers. Set n has this code plus n.
    FIREPACK_MORPH_UV = 8,
};

// An open pack, all of which has been verified. It never changes, so any number of threads may read it at once.
typedef struct firepack_pack firepack_pack;

// Remembers the shared images of open packs, so that each is read, decoded and checked once however many packs use it.
// Any number of threads may open packs with one store at once.
typedef struct firepack_store firepack_store;

// Why a call failed. It needs no freeing, and its layout never changes.
typedef struct firepack_error {
    // What the call returned.
    firepack_status kind;
    // One line of UTF-8 with no control characters, which ends in a zero byte. It leaves the file's name to you, and its
    // wording may change. It is empty after a success.
    char message[1020];
} firepack_error;

// Opens the pack that holds a shared image, for an engine that keeps files in its own way.
//
// `path` leads to it from the folder of the pack that is being opened, has `/` between its parts, and ends in the image's
// hash, so equal file names mean equal images. It comes from the pack and may hold `..`. Open what it names with no
// `open_shared`, since a shared pack has no shared images of its own. The library takes over one reference to `*pack`, so
// hand out a pack that you keep through `firepack_retain`.
//
// It is called on the thread that is opening, and must not throw or jump out. `error` is not null.
typedef firepack_status (*firepack_open_shared_fn)(void *user,
                                                   const char *path,
                                                   firepack_pack **pack,
                                                   firepack_error *error);

// 0 for false. The library gives 1 for true, and takes any other number for it.
typedef uint32_t firepack_bool;

// How to open a pack. Zero is the default of every field, so clear it all and then set what you need.
typedef struct firepack_options {
    // Finds the packs that hold shared images. Without it they are looked for beside a file, and a pack in memory that
    // has any is refused.
    firepack_open_shared_fn open_shared;
    // Is passed to `open_shared`.
    void *user;
    // Lets packs that are opened from files, with no `open_shared`, use one copy of each shared image.
    const firepack_store *store;
    // Puts the bytes in the library's own memory, so that what becomes of the file or of your memory does not matter.
    firepack_bool copy;
    // With 0, opening and decoding use the library's workers: one for each core, started when first needed, and never
    // stopped. Otherwise each such call starts at most this many threads, and they have ended when it returns.
    uint32_t max_threads;
} firepack_options;

// UTF-8 text, which does NOT end in a zero byte and may hold any character. Its layout never changes.
typedef struct firepack_string {
    // Not null, even for empty text.
    const char *data;
    // In bytes.
    size_t length;
#ifdef FIREPACK_CPP17
    operator std::string_view() const noexcept { return {data, length}; }
#endif
} firepack_string;

// A pack as a whole. The ids of each table go from 0 to one below its count.
typedef struct firepack_info {
    // The scene's name.
    firepack_string name;
    // The game's own data about the scene, as JSON text, or empty.
    firepack_string extras;
    // The copyright notice, or empty.
    firepack_string copyright;
    // XMP metadata, as the JSON text of an array of JSON-LD packets, or empty.
    firepack_string xmp;
    // For `firepack_get_node`.
    size_t node_count;
    // For `firepack_get_render_object`.
    size_t render_object_count;
    // For `firepack_get_variant`.
    size_t variant_count;
    // For `firepack_get_skin`.
    size_t skin_count;
    // For `firepack_get_mesh`.
    size_t mesh_count;
    // For `firepack_get_material`.
    size_t material_count;
    // For `firepack_get_texture`.
    size_t texture_count;
    // For `firepack_get_image`.
    size_t image_count;
    // For `firepack_get_light`.
    size_t light_count;
    // For `firepack_get_camera`.
    size_t camera_count;
    // For `firepack_get_environment`. The first one lights the scene.
    size_t environment_count;
    // For `firepack_get_collider`.
    size_t collider_count;
    // For `firepack_get_collision_mesh`.
    size_t collision_mesh_count;
    // For `firepack_get_custom_section`.
    size_t custom_section_count;
    // For `firepack_get_curve`.
    size_t curve_count;
    // For `firepack_get_clip`.
    size_t clip_count;
    // The morph weights of all nodes together, as a pose holds them.
    size_t morph_weight_count;
    // The ids of the clips to loop when no one has chosen: each that may autoplay and moves nothing that an earlier such
    // clip moves.
    const uint32_t *default_clips;
    // The length of `default_clips`.
    size_t default_clip_count;
    // The bytes of texels, vertices and indices that a renderer uploads.
    size_t gpu_bytes;
    // The version of the format that it was written in.
    uint32_t format_version;
    // Whether each root node stands for one source of a folder, and is named by its path without the extension.
    firepack_bool is_bundle;
    // Whether the scene lies so far from its origin that floats cannot place its parts, as a survey does.
    firepack_bool is_far;
    // A point amid a far scene, or else zero. Pass it as the `origin` of `firepack_rest_matrices`.
    float far_origin[3];
} firepack_info;

// How a scene asks to be shown. A choice whose `has_` field is false is left to the viewer.
typedef struct firepack_look {
    // Whether `style` was chosen.
    firepack_bool has_style;
    // The lighting and the finish.
    firepack_style style;
    // How the exposure is found.
    firepack_exposure exposure;
    // What a fixed exposure multiplies all light by, or else 1.
    float exposure_factor;
    // Whether `sky` was chosen.
    firepack_bool has_sky;
    // Whether the environment shows behind the scene.
    firepack_bool sky;
    // Whether `sky_rotation` was chosen.
    firepack_bool has_sky_rotation;
    // How far the environment is turned about +Y, in radians, counter-clockwise from above, or else 0.
    float sky_rotation;
    // Whether `sky_intensity` was chosen.
    firepack_bool has_sky_intensity;
    // What the environment's light is multiplied by, or else 1.
    float sky_intensity;
} firepack_look;

// A node's place in its parent: scale and shear together, then rotation, then translation. Its layout never changes.
typedef struct firepack_transform {
    // In the parent's units.
    float translation[3];
    // A unit quaternion, xyzw.
    float rotation[4];
    // Along the node's own axes; negative mirrors.
    float scale[3];
    // The matrix that is rotated has the columns `(scale[0], 0, 0)`, `(shear[0], scale[1], 0)` and
    // `(shear[1], shear[2], scale[2])`.
    float shear[3];
} firepack_transform;

// One node. Parents come before their children, so one loop in the order of ids can place them all.
typedef struct firepack_node {
    // The name, which need not be unique.
    firepack_string name;
    // The game's own data as JSON text, or empty.
    firepack_string extras;
    // The ids of the render objects that it shows.
    const uint32_t *render_objects;
    // The length of `render_objects`.
    size_t render_object_count;
    // The weight at rest of each morph target of what it shows. Targets beyond these have weight 0.
    const float *morph_weights;
    // The length of `morph_weights`.
    size_t morph_weight_count;
    // Where its weights start among those of a pose.
    size_t first_morph_weight;
    // Its place in its parent, at rest.
    firepack_transform transform;
    // An earlier node, or `FIREPACK_NONE`.
    uint32_t parent;
    // The skin that deforms those of its meshes that have influences, or `FIREPACK_NONE`.
    uint32_t skin;
    // Its light, or `FIREPACK_NONE`.
    uint32_t light;
    // Its camera, or `FIREPACK_NONE`.
    uint32_t camera;
    // False hides the meshes and lights of this node and of its descendants.
    firepack_bool visible;
    // Whether what this node itself shows casts a shadow.
    firepack_bool casts_shadow;
    // Zero. It stands where the compiler would put padding.
    uint32_t reserved;
} firepack_node;

// A mesh with the material that it is drawn in. Many nodes can show one.
typedef struct firepack_render_object {
    // The name of the source's mesh, which all its parts share.
    firepack_string name;
    // The game's own data about the source's mesh, as JSON text, or empty.
    firepack_string extras;
    // In a level or a bundle, the file that it came from, or else empty.
    firepack_string model;
    // For `firepack_get_replacement`.
    size_t replacement_count;
    // The geometry.
    uint32_t mesh;
    // The material, unless a variant replaces it.
    uint32_t material;
} firepack_render_object;

// A material variant: one of the looks, such as a season or a team's colours, that a whole pack can be switched to.
typedef struct firepack_variant {
    // The name.
    firepack_string name;
} firepack_variant;

// The material that replaces a render object's own while a variant is chosen. The first one for a variant counts.
typedef struct firepack_replacement {
    // The variant.
    uint32_t variant;
    // The material.
    uint32_t material;
} firepack_replacement;

// An affine matrix. Its layout never changes.
typedef struct firepack_matrix {
    // The images of the x, y and z axes, and then the translation.
    float columns[4][3];
} firepack_matrix;

// The nodes that deform a mesh. `firepack_joint_matrices` gives the matrices that a shader needs.
typedef struct firepack_skin {
    // The name.
    firepack_string name;
    // The node of each joint.
    const uint32_t *joints;
    // The inverse bind matrix of each joint.
    const firepack_matrix *joint_from_mesh;
    // The length of both arrays.
    size_t joint_count;
} firepack_skin;

// Four of the joints that move a vertex. Its layout never changes.
typedef struct firepack_influences {
    // Positions in the skin's `joints`.
    uint16_t joints[4];
    // Over all of a vertex's sets, these add up to exactly 65535.
    uint16_t weights[4];
} firepack_influences;

// An axis-aligned box, which is empty if `min` is above `max` on any axis. Its layout never changes.
typedef struct firepack_aabb {
    // The lowest corner.
    float min[3];
    // The highest corner.
    float max[3];
} firepack_aabb;

// How far one morph target, at weight 1, moves one attribute of one vertex. Its layout never changes.
typedef struct firepack_morph_delta {
    // The target is `key >> 8`, and the `firepack_morph` is `key & 255`.
    uint32_t key;
    // What is added.
    float offset[3];
} firepack_morph_delta;

// A run of neighbouring triangles in one level of detail. Its layout never changes.
//
// Draw it if `error` is small enough when seen at `error_sphere`, and `coarser_error` is not when seen at
// `coarser_sphere`. The clusters that pass cover the mesh once, with no cracks. A sphere is a centre and a radius.
typedef struct firepack_cluster {
    // The sphere around its triangles, before morphing and skinning.
    float bounds[4];
    // The sphere around all that was simplified together to make it.
    float error_sphere[4];
    // The `error_sphere` of the clusters that replace it.
    float coarser_sphere[4];
    // How far it strays from full detail, in the mesh's units.
    float error;
    // The `error` of the clusters that replace it, or `FLT_MAX` in the last level.
    float coarser_error;
    // Counted through all the mesh's levels of detail, end to end.
    uint32_t first_triangle;
    // From 1 to 128.
    uint8_t triangle_count;
    // Along each axis, its triangles also lie within `radius * (1 - inset / 256.0)` of the centre of `bounds`.
    uint8_t insets[3];
} firepack_cluster;

// Vertices and indices, with one tightly packed stream for each attribute. A stream that the mesh lacks is null.
typedef struct firepack_mesh {
    // The name.
    firepack_string name;
    // The number of vertices.
    size_t vertex_count;
    // Three for each vertex, in metres.
    const float *positions;
    // Two for each vertex, in the octahedral mapping; see `firepack_unpack_normals`. Without them, shade flat.
    const int16_t *normals;
    // Two for each vertex, and only beside normals; see `firepack_unpack_tangents`.
    const int16_t *tangents;
    // Four for each vertex: linear RGBA with 65535 for 1. They multiply the base colour.
    const uint16_t *colors;
    // For `firepack_get_uv_set`. A set that a material asks for and the mesh lacks reads as zero.
    size_t uv_set_count;
    // `influence_set_count` for the first vertex, then as many for the second, and so on.
    const firepack_influences *influences;
    // From 0 to 8.
    size_t influence_set_count;
    // For each joint up to the last one named, the box that holds the positions that it moves.
    const firepack_aabb *joint_bounds;
    // The length of `joint_bounds`.
    size_t joint_bounds_count;
    // For `firepack_get_morph_target`.
    size_t morph_target_count;
    // One more than there are vertices. Vertex n has the deltas from element n up to element n + 1.
    const uint32_t *morph_starts;
    // What the morph targets move, vertex after vertex.
    const firepack_morph_delta *morph_deltas;
    // The length of `morph_deltas`.
    size_t morph_delta_count;
    // At full detail, of `index_size` bytes each. None is the largest value of its width.
    const void *indices;
    // The length of `indices`, which is never 0.
    size_t index_count;
    // For `firepack_get_lod`. It counts full detail, so it is at least 1.
    size_t lod_count;
    // How many of those levels, at the coarse end, came with the clusters. At most 8 are left without them.
    size_t cluster_lod_count;
    // They divide each level of detail in order, from full detail on.
    const firepack_cluster *clusters;
    // The length of `clusters`. Only large meshes have any.
    size_t cluster_count;
    // Holds every position, before morphing and skinning.
    firepack_aabb bounds;
    // What the indices make.
    firepack_topology topology;
    // 2 for `uint16_t` or 4 for `uint32_t`, in all levels of detail.
    uint32_t index_size;
} firepack_mesh;

// One pair of texture coordinates for each vertex. One of the two arrays is null. `firepack_unpack_uvs` reads either.
typedef struct firepack_uv_set {
    // Two for each vertex, which are exact.
    const float *floats;
    // Two for each vertex, which stand for `offset + scale * value / 65535.0`.
    const uint16_t *quantized;
    // The coordinates that 0 stands for. It is zero beside floats.
    float offset[2];
    // The span that 0 to 65535 covers. It is one beside floats.
    float scale[2];
} firepack_uv_set;

// A level of detail: a list of indices over the mesh's own vertices.
typedef struct firepack_lod {
    // Of `index_size` bytes each.
    const void *indices;
    // The length of `indices`.
    size_t index_count;
    // How many indices the levels before it have. Clusters count their triangles in the same way.
    size_t first_index;
    // As the mesh's.
    uint32_t index_size;
    // How far the surface strays from full detail, in the mesh's units.
    float error;
} firepack_lod;

// One shape that a mesh can blend towards. Its weight belongs to the node that shows the mesh.
typedef struct firepack_morph_target {
    // The name.
    firepack_string name;
    // The furthest that it moves any vertex at weight 1.
    float reach;
    // Zero. It stands where the compiler would put padding.
    uint32_t reserved;
} firepack_morph_target;

// How a surface looks. Its numbers come from `firepack_get_parameter`, and its textures from `firepack_get_texture_use`.
typedef struct firepack_material {
    // The name.
    firepack_string name;
    // The game's own data as JSON text, or empty.
    firepack_string extras;
    // The reflection model.
    firepack_shading shading;
    // What alpha does.
    firepack_alpha_mode alpha_mode;
    // Whether back faces are drawn.
    firepack_bool double_sided;
    // Bit n is set if one of its textures reads UV set n. At most four are.
    uint32_t uv_sets;
} firepack_material;

// The value that a material has for one parameter.
typedef struct firepack_value {
    // The parameter's name, such as "base-color".
    firepack_string name;
    // Its components, and then zeros.
    float value[4];
    // From 1 to 4.
    uint32_t component_count;
    // Whether it is what a material has if it says nothing.
    firepack_bool is_default;
} firepack_value;

// The texture in one slot of a material, with the coordinates that read it. Those are scaled, then rotated, and then
// offset, as by `KHR_texture_transform`.
typedef struct firepack_texture_use {
    // The slot's name, such as "normal".
    firepack_string name;
    // What is read, or `FIREPACK_NONE` if the slot is empty.
    uint32_t texture;
    // Which of the mesh's UV sets reads it.
    uint32_t uv_set;
    // Added last.
    float offset[2];
    // In radians; positive turns the coordinates counter-clockwise.
    float rotation;
    // Applied first.
    float scale[2];
    // All three as the rows that give the new u and v from (u, v, 1).
    float rows[2][3];
    // Zero. It stands where the compiler would put padding.
    uint32_t reserved;
} firepack_texture_use;

// A flat image with its sampler.
typedef struct firepack_texture {
    // The name.
    firepack_string name;
    // The texels.
    uint32_t image;
    // Where a texel covers more than a pixel.
    firepack_filter mag_filter;
    // Where it covers less.
    firepack_filter min_filter;
    // If not, only the largest level is read.
    firepack_bool uses_mips;
    // Between levels.
    firepack_filter mip_filter;
    // Along u.
    firepack_wrap wrap_u;
    // Along v.
    firepack_wrap wrap_v;
    // Zero. It stands where the compiler would put padding.
    uint32_t reserved;
} firepack_texture;

// Texels with their layout.
typedef struct firepack_image {
    // The name.
    firepack_string name;
    // The format's name, such as "bc7-srgb".
    firepack_string format_name;
    // For a shared image, the way from this pack's folder to the pack that holds it, or else empty.
    firepack_string shared_path;
    // All levels, largest first, with nothing between them.
    const uint8_t *texels;
    // The length of `texels`.
    size_t byte_count;
    // For `firepack_get_level`.
    size_t level_count;
    // Of the largest level, in texels. It need not be a whole number of blocks.
    uint32_t width;
    // Of the largest level, in texels.
    uint32_t height;
    // How texels are stored.
    firepack_format format;
    // Flat or a cube.
    firepack_shape shape;
    // 1 or 6.
    uint32_t face_count;
    // The texels along each side of a block, which is 1 for a format without blocks.
    uint32_t block_side;
    // The bytes of one block.
    uint32_t block_bytes;
    // Whether sampling decodes the sRGB curve.
    firepack_bool is_srgb;
    // The source of a sample's red, green, blue and alpha. Apply it, since BC4 and BC5 hold whichever channels a slot reads.
    firepack_channel swizzle[4];
} firepack_image;

// One mip level of an image.
typedef struct firepack_level {
    // Face after face, each in rows of whole blocks from the top, with no padding.
    const uint8_t *texels;
    // The length of `texels`.
    size_t byte_count;
    // From one face to the next.
    size_t face_bytes;
    // From one row of blocks to the next.
    size_t row_bytes;
    // In texels.
    uint32_t width;
    // In texels.
    uint32_t height;
} firepack_level;

// A light as `KHR_lights_punctual` defines it. It shines along its node's -Z.
typedef struct firepack_light {
    // The name.
    firepack_string name;
    // The shape.
    firepack_light_kind kind;
    // Linear.
    float color[3];
    // Multiplies the colour.
    float intensity;
    // If not, its range is endless.
    firepack_bool has_range;
    // The metres at which a point or spot light has faded to nothing, or else 0.
    float range;
    // Radians from the axis at which a spot starts to fade, or else 0.
    float inner_angle;
    // Radians from the axis at which a spot has faded, or else 0.
    float outer_angle;
    // If not, it shines through everything.
    firepack_bool casts_shadows;
} firepack_light;

// A lens, which looks along its node's -Z. Distances are in metres, and a number that it lacks is 0.
typedef struct firepack_camera {
    // The name.
    firepack_string name;
    // How it sees.
    firepack_projection projection;
    // The vertical field of view of a perspective, in radians.
    float y_fov;
    // If not, a perspective follows the picture.
    firepack_bool has_aspect;
    // Width over height.
    float aspect;
    // Half of the width that an orthographic camera sees.
    float half_width;
    // Half of the height that it sees.
    float half_height;
    // The nearest that is seen.
    float z_near;
    // If not, it sees endlessly far.
    firepack_bool has_z_far;
    // The furthest that is seen.
    float z_far;
    // Zero. It stands where the compiler would put padding.
    uint32_t reserved;
} firepack_camera;

// A sky, prefiltered for shading. Each image is a cube of linear radiance.
//
// Its sun is its main light taken apart from the rest, for a renderer that is to cast that light's shadows. Such a renderer
// uses the sun and the cubes of `firepack_get_sunless_image`, in place of `diffuse` and `specular`.
typedef struct firepack_environment {
    // The name.
    firepack_string name;
    // The image of the cosine-weighted mean radiance around each direction.
    uint32_t diffuse;
    // The image that is filtered with GGX. Its levels go evenly from roughness 0 to roughness 1.
    uint32_t specular;
    // A sharper image to show behind the scene, or `FIREPACK_NONE`.
    uint32_t sky;
    // Multiplies every image, and the sun.
    float intensity;
    // If not, the next three are zero.
    firepack_bool has_sun;
    // Towards the sun, of unit length.
    float sun_direction[3];
    // What the sun gives a surface that faces it, in linear red, green and blue.
    float sun_irradiance[3];
    // The angle from the sun's middle to its rim, in radians.
    float sun_radius;
} firepack_environment;

// A collision mesh in the scene.
typedef struct firepack_collider {
    // The node that names it, places it and holds its extras.
    uint32_t node;
    // The geometry.
    uint32_t collision_mesh;
} firepack_collider;

// Geometry for physics. Many colliders can share one.
typedef struct firepack_collision_mesh {
    // Three for each vertex, in the space of a collider's node.
    const float *positions;
    // The number of vertices.
    size_t vertex_count;
    // Three vertices for each triangle, counter-clockwise from outside.
    const uint32_t *triangles;
    // At least 1.
    size_t triangle_count;
    // What to make of it.
    firepack_collision shape;
    // Zero. It stands where the compiler would put padding.
    uint32_t reserved;
} firepack_collision_mesh;

// An engine's own section, such as a navigation mesh. Its checksum has been verified, and its meaning is yours to check.
typedef struct firepack_custom_section {
    // Its bytes. They start at a multiple of 64, except in borrowed memory, where they are as aligned as that is.
    const void *data;
    // The length of `data`, which is never 0.
    size_t byte_count;
    // A lower-case letter, then three letters or digits, and then zero bytes.
    char tag[8];
    // Tells apart the sections that have one tag.
    uint32_t index;
    // The version of the engine's own layout.
    uint32_t version;
} firepack_custom_section;

// Values over time. One of `floats` and `snorms` is null.
typedef struct firepack_curve {
    // Of each key, in seconds, never decreasing. Where two are equal the curve jumps.
    const float *times;
    // The length of `times`, which is never 0.
    size_t key_count;
    // The numbers in one value.
    size_t component_count;
    // The numbers of all keys, which are exact.
    const float *floats;
    // The numbers of all keys, which stand for `max(number / 32767.0, -1)`.
    const int16_t *snorms;
    // The length of whichever of those two it has.
    size_t number_count;
    // How it gets from key to key.
    firepack_interpolation interpolation;
    // Zero. It stands where the compiler would put padding.
    uint32_t reserved;
} firepack_curve;

// A named movement.
//
// Its root motion is the travel that was taken out of it. Turning the pose about +Y by the heading, and then moving it by
// the translation, gives the clip as it was made. Sample both with `firepack_sample_curve`.
typedef struct firepack_clip {
    // The name.
    firepack_string name;
    // For `firepack_get_binding`.
    size_t binding_count;
    // For `firepack_get_marker`.
    size_t marker_count;
    // In seconds. A loop runs from 0 to here.
    float duration;
    // How many of its seconds pass in one of the clock's; see `firepack_clip_time`.
    float speed;
    // The share of it that has passed when the clock stands at 0.
    float phase;
    // Whether it may be one of the default clips.
    firepack_bool autoplay;
    // The curve of its root motion's three coordinates, or `FIREPACK_NONE`.
    uint32_t root_translation;
    // The curve of its root motion's turn, in radians, or `FIREPACK_NONE`.
    uint32_t root_heading;
    // The node in whose own space the root motion is, or `FIREPACK_NONE` for the scene's.
    uint32_t root_node;
    // Zero. It stands where the compiler would put padding.
    uint32_t reserved;
} firepack_clip;

// Ties a curve to what it moves. No clip moves anything twice. A field that the target does not use is 0.
typedef struct firepack_binding {
    // How many floats `firepack_sample_binding` writes.
    size_t component_count;
    // The values.
    uint32_t curve;
    // What they move.
    firepack_target target;
    // The node, material, light or camera that the target belongs to.
    uint32_t id;
    // Which of the node's morph weights.
    uint32_t morph_weight;
    // Which of the material's parameters.
    firepack_parameter parameter;
    // Which of the material's slots, which is filled.
    firepack_slot slot;
} firepack_binding;

// A named moment of a clip, such as a footstep.
typedef struct firepack_marker {
    // The name, which any number of a clip's markers may share.
    firepack_string name;
    // In the clip's seconds, from 0 to its duration.
    float time;
    // Zero. It stands where the compiler would put padding.
    uint32_t reserved;
} firepack_marker;

// Your arrays for all that a clip can move in the nodes. Clear it, and then set those that you want: an array that is null
// and has a count of 0 is left out.
typedef struct firepack_pose {
    // Each node's place in its parent.
    firepack_transform *transforms;
    // At least the pack's `node_count`.
    size_t transform_count;
    // The morph weights of all nodes. Those of each start at its `first_morph_weight`.
    float *morph_weights;
    // At least the pack's `morph_weight_count`.
    size_t morph_weight_count;
    // Whether each node itself is visible, whatever its ancestors are.
    firepack_bool *visible;
    // At least the pack's `node_count`.
    size_t visible_count;
} firepack_pose;

// Returns the library's version, in the form of `FIREPACK_VERSION`. It may be later than the header's.
uint32_t firepack_version(void);

// Returns the name of a `firepack_status`, such as "damaged", or "unknown". The text is static and never changes.
const char *firepack_status_name(uint32_t status);

// Opens the pack at `path`, plain or compressed, and checks every checksum and every rule. Close it with
// `firepack_close`. On failure `*pack` is null. `options` may be null. On Windows, `path` is UTF-8.
//
// The file is mapped, and so are those of its shared images. No one may change or shorten them in place until the pack is
// closed, or the process may crash. Replacing one by renaming, as firecook does, is harmless. If in doubt, set `copy`.
firepack_status firepack_open_file(const char *path,
                                   const firepack_options *options,
                                   size_t options_size,
                                   firepack_pack **pack,
                                   firepack_error *error);

// Opens a pack in memory, as `firepack_open_file` opens a file.
//
// The memory is borrowed: it must stay, unchanged, until the pack is closed, and views point into it. It must start at a
// multiple of `FIREPACK_ALIGNMENT`, or the result is `FIREPACK_ERROR_MISALIGNED`. With `copy` set it may start anywhere,
// and can be freed as soon as this returns. A compressed pack is always decoded into the library's own memory.
firepack_status firepack_open_memory(const void *data,
                                     size_t data_size,
                                     const firepack_options *options,
                                     size_t options_size,
                                     firepack_pack **pack,
                                     firepack_error *error);

// Adds a reference to a pack, which then takes one more `firepack_close`. Returns `pack`, which may be null.
firepack_pack *firepack_retain(firepack_pack *pack);

// Gives up a reference to a pack. With the last one go the pack and every pointer into it. Null is ignored.
void firepack_close(firepack_pack *pack);

// Returns a new, empty store.
firepack_store *firepack_create_store(void);

// Frees a store. The packs that were opened with it stay open, and keep their images. Null is ignored.
void firepack_destroy_store(firepack_store *store);

// Describes a pack as a whole.
firepack_status firepack_get_info(const firepack_pack *pack,
                                  firepack_info *out,
                                  size_t size,
                                  firepack_error *error);

// Describes how the scene asks to be shown.
firepack_status firepack_get_look(const firepack_pack *pack,
                                  firepack_look *out,
                                  size_t size,
                                  firepack_error *error);

// Finds the id of the first item of a table that is called `name`. If there is none, the result is
// `FIREPACK_ERROR_NOT_FOUND`. It compares the names one by one, so keep the id.
firepack_status firepack_find(const firepack_pack *pack,
                              firepack_table table,
                              const char *name,
                              uint32_t *out,
                              firepack_error *error);

// Like `firepack_find`, for a name of `name_length` bytes that needs no zero byte, among the items from `first` on. Names
// need not be unique, so pass one more than the last id to find the next. `first` may be the table's count, and no more.
firepack_status firepack_find_from(const firepack_pack *pack,
                                   firepack_table table,
                                   const char *name,
                                   size_t name_length,
                                   size_t first,
                                   uint32_t *out,
                                   firepack_error *error);

// Finds the first of a mesh's morph targets that is called `name`.
firepack_status firepack_find_morph_target(const firepack_pack *pack,
                                           size_t mesh,
                                           const char *name,
                                           uint32_t *out,
                                           firepack_error *error);

// Describes a node.
firepack_status firepack_get_node(const firepack_pack *pack,
                                  size_t node,
                                  firepack_node *out,
                                  size_t size,
                                  firepack_error *error);

// Describes a render object.
firepack_status firepack_get_render_object(const firepack_pack *pack,
                                           size_t render_object,
                                           firepack_render_object *out,
                                           size_t size,
                                           firepack_error *error);

// Describes a material variant.
firepack_status firepack_get_variant(const firepack_pack *pack,
                                     size_t variant,
                                     firepack_variant *out,
                                     size_t size,
                                     firepack_error *error);

// Describes one of a render object's replacements.
firepack_status firepack_get_replacement(const firepack_pack *pack,
                                         size_t render_object,
                                         size_t index,
                                         firepack_replacement *out,
                                         size_t size,
                                         firepack_error *error);

// Finds the material to draw a render object with while `variant` is chosen, which may be `FIREPACK_NONE`.
firepack_status firepack_material_for(const firepack_pack *pack,
                                      size_t render_object,
                                      size_t variant,
                                      uint32_t *out,
                                      firepack_error *error);

// Describes a skin.
firepack_status firepack_get_skin(const firepack_pack *pack,
                                  size_t skin,
                                  firepack_skin *out,
                                  size_t size,
                                  firepack_error *error);

// Describes a mesh.
firepack_status firepack_get_mesh(const firepack_pack *pack,
                                  size_t mesh,
                                  firepack_mesh *out,
                                  size_t size,
                                  firepack_error *error);

// Describes one of a mesh's UV sets. (0, 0) is an image's top left corner.
firepack_status firepack_get_uv_set(const firepack_pack *pack,
                                    size_t mesh,
                                    size_t uv_set,
                                    firepack_uv_set *out,
                                    size_t size,
                                    firepack_error *error);

// Describes one of a mesh's levels of detail. Level 0 is full detail, and each later one is coarser.
firepack_status firepack_get_lod(const firepack_pack *pack,
                                 size_t mesh,
                                 size_t lod,
                                 firepack_lod *out,
                                 size_t size,
                                 firepack_error *error);

// Describes one of a mesh's morph targets.
firepack_status firepack_get_morph_target(const firepack_pack *pack,
                                          size_t mesh,
                                          size_t index,
                                          firepack_morph_target *out,
                                          size_t size,
                                          firepack_error *error);

// Writes a mesh's unit normals, three floats for each vertex. A mesh without any gives `FIREPACK_ERROR_NOT_FOUND`.
firepack_status firepack_unpack_normals(const firepack_pack *pack,
                                        size_t mesh,
                                        float *out,
                                        size_t count,
                                        firepack_error *error);

// Writes a mesh's tangents as glTF has them, four floats for each vertex: a unit vector, and the 1 or -1 by which
// `cross(normal, tangent)` is multiplied to give the bitangent. A mesh without any gives `FIREPACK_ERROR_NOT_FOUND`.
firepack_status firepack_unpack_tangents(const firepack_pack *pack,
                                         size_t mesh,
                                         float *out,
                                         size_t count,
                                         firepack_error *error);

// Writes one of a mesh's UV sets, two floats for each vertex.
firepack_status firepack_unpack_uvs(const firepack_pack *pack,
                                    size_t mesh,
                                    size_t uv_set,
                                    float *out,
                                    size_t count,
                                    firepack_error *error);

// Writes the indices of one of a mesh's levels of detail, in 32 bits whatever their width in the pack.
firepack_status firepack_unpack_indices(const firepack_pack *pack,
                                        size_t mesh,
                                        size_t lod,
                                        uint32_t *out,
                                        size_t count,
                                        firepack_error *error);

// Describes a material.
firepack_status firepack_get_material(const firepack_pack *pack,
                                      size_t material,
                                      firepack_material *out,
                                      size_t size,
                                      firepack_error *error);

// Describes one parameter of a material. Every material has every parameter.
firepack_status firepack_get_parameter(const firepack_pack *pack,
                                       size_t material,
                                       firepack_parameter parameter,
                                       firepack_value *out,
                                       size_t size,
                                       firepack_error *error);

// Describes one slot of a material, whether it is filled or not.
firepack_status firepack_get_texture_use(const firepack_pack *pack,
                                         size_t material,
                                         firepack_slot slot,
                                         firepack_texture_use *out,
                                         size_t size,
                                         firepack_error *error);

// Describes a texture.
firepack_status firepack_get_texture(const firepack_pack *pack,
                                     size_t texture,
                                     firepack_texture *out,
                                     size_t size,
                                     firepack_error *error);

// Describes an image.
firepack_status firepack_get_image(const firepack_pack *pack,
                                   size_t image,
                                   firepack_image *out,
                                   size_t size,
                                   firepack_error *error);

// Describes one mip level of an image. Level 0 is the largest.
firepack_status firepack_get_level(const firepack_pack *pack,
                                   size_t image,
                                   size_t level,
                                   firepack_level *out,
                                   size_t size,
                                   firepack_error *error);

// Decodes one level of an image, for a device that cannot sample its format. It writes four bytes for each texel of each
// face: the stored channels, before the swizzle and without decoding sRGB. A colour that the format lacks is 0, an alpha
// is 255, and light above 1 is clamped. It uses threads as the pack's `max_threads` says.
firepack_status firepack_decode_level(const firepack_pack *pack,
                                      size_t image,
                                      size_t level,
                                      uint8_t *out,
                                      size_t count,
                                      firepack_error *error);

// Writes the 16 bytes of the XXH3-128 of an image's layout and texels, most significant first. Images that differ only in
// name have the same, in any pack, so it tells whether one is on the device already.
firepack_status firepack_hash_image(const firepack_pack *pack,
                                    size_t image,
                                    uint8_t *out,
                                    size_t count,
                                    firepack_error *error);

// Describes a light.
firepack_status firepack_get_light(const firepack_pack *pack,
                                   size_t light,
                                   firepack_light *out,
                                   size_t size,
                                   firepack_error *error);

// Describes a camera.
firepack_status firepack_get_camera(const firepack_pack *pack,
                                    size_t camera,
                                    firepack_camera *out,
                                    size_t size,
                                    firepack_error *error);

// Describes an environment.
firepack_status firepack_get_environment(const firepack_pack *pack,
                                         size_t environment,
                                         firepack_environment *out,
                                         size_t size,
                                         firepack_error *error);

// Describes a cube of an environment without its sun. It is not in the table of images. An environment with no sun gives
// `FIREPACK_ERROR_NOT_FOUND`.
firepack_status firepack_get_sunless_image(const firepack_pack *pack,
                                           size_t environment,
                                           firepack_sunless cube,
                                           firepack_image *out,
                                           size_t size,
                                           firepack_error *error);

// Describes one mip level of what `firepack_get_sunless_image` describes.
firepack_status firepack_get_sunless_level(const firepack_pack *pack,
                                           size_t environment,
                                           firepack_sunless cube,
                                           size_t level,
                                           firepack_level *out,
                                           size_t size,
                                           firepack_error *error);

// Describes a collider.
firepack_status firepack_get_collider(const firepack_pack *pack,
                                      size_t collider,
                                      firepack_collider *out,
                                      size_t size,
                                      firepack_error *error);

// Describes a collision mesh.
firepack_status firepack_get_collision_mesh(const firepack_pack *pack,
                                            size_t collision_mesh,
                                            firepack_collision_mesh *out,
                                            size_t size,
                                            firepack_error *error);

// Describes a custom section.
firepack_status firepack_get_custom_section(const firepack_pack *pack,
                                            size_t custom_section,
                                            firepack_custom_section *out,
                                            size_t size,
                                            firepack_error *error);

// Finds the custom section that has a tag, such as "navm", an index and a version.
firepack_status firepack_find_custom_section(const firepack_pack *pack,
                                             const char *tag,
                                             uint32_t index,
                                             uint32_t version,
                                             uint32_t *out,
                                             firepack_error *error);

// Describes a curve.
firepack_status firepack_get_curve(const firepack_pack *pack,
                                   size_t curve,
                                   firepack_curve *out,
                                   size_t size,
                                   firepack_error *error);

// Describes a clip.
firepack_status firepack_get_clip(const firepack_pack *pack,
                                  size_t clip,
                                  firepack_clip *out,
                                  size_t size,
                                  firepack_error *error);

// Describes one of a clip's bindings.
firepack_status firepack_get_binding(const firepack_pack *pack,
                                     size_t clip,
                                     size_t index,
                                     firepack_binding *out,
                                     size_t size,
                                     firepack_error *error);

// Describes one of a clip's markers. They are in the order of their times.
firepack_status firepack_get_marker(const firepack_pack *pack,
                                    size_t clip,
                                    size_t index,
                                    firepack_marker *out,
                                    size_t size,
                                    firepack_error *error);

// Finds a clip's own time when a clock stands at `clock` seconds, as fireplay does. It applies the clip's speed and phase,
// and then loops the time or holds it at the clip's ends.
firepack_status firepack_clip_time(const firepack_pack *pack,
                                   size_t clip,
                                   double clock,
                                   firepack_bool looping,
                                   float *out,
                                   firepack_error *error);

// Writes a curve's components at `time`. It holds its first and last values outside its keys. Each component is
// interpolated alone, so for a rotation use `firepack_sample_binding`.
firepack_status firepack_sample_curve(const firepack_pack *pack,
                                      size_t curve,
                                      float time,
                                      float *out,
                                      size_t count,
                                      firepack_error *error);

// Writes the value that one of a clip's bindings has at the clip's own `time`. A rotation is interpolated spherically, and
// is of unit length. A curve can take a property outside its range, so clamp what you must.
firepack_status firepack_sample_binding(const firepack_pack *pack,
                                        size_t clip,
                                        size_t index,
                                        float time,
                                        float *out,
                                        size_t count,
                                        firepack_error *error);

// Fills a pose with the nodes as they are at rest.
firepack_status firepack_rest_pose(const firepack_pack *pack,
                                   const firepack_pose *pose,
                                   size_t pose_size,
                                   firepack_error *error);

// Writes into a pose what a clip moves in the nodes at its own `time`, and leaves the rest. So start from
// `firepack_rest_pose`, and then sample any number of clips. For materials, lights and cameras, use
// `firepack_sample_binding`. It allocates nothing.
firepack_status firepack_sample_clip(const firepack_pack *pack,
                                     size_t clip,
                                     float time,
                                     const firepack_pose *pose,
                                     size_t pose_size,
                                     firepack_error *error);

// Writes, for each node, the matrix from its space to the scene's, with no animation.
//
// `origin` is null, or three floats that are taken off each translation before it is rounded. Pass the pack's
// `far_origin`, and even a survey keeps its precision.
firepack_status firepack_rest_matrices(const firepack_pack *pack,
                                       const float *origin,
                                       firepack_matrix *out,
                                       size_t count,
                                       firepack_error *error);

// Like `firepack_rest_matrices`, for the transforms of a pose, of which there is one for each node. Both allocate only for
// a scene that is far from its origin.
firepack_status firepack_pose_matrices(const firepack_pack *pack,
                                       const firepack_transform *transforms,
                                       size_t transform_count,
                                       const float *origin,
                                       firepack_matrix *out,
                                       size_t count,
                                       firepack_error *error);

// Writes, for each joint of a skin, the matrix from the mesh's space to the scene's. `matrices` has one for each node, as
// from `firepack_pose_matrices`. A skinned vertex goes to the weighted sum of these matrices times its position, and the
// matrix of the node that shows it plays no part.
firepack_status firepack_joint_matrices(const firepack_pack *pack,
                                        size_t skin,
                                        const firepack_matrix *matrices,
                                        size_t matrix_count,
                                        firepack_matrix *out,
                                        size_t count,
                                        firepack_error *error);

// Finds the matrix that takes a node's space to its parent's.
firepack_status firepack_transform_matrix(const firepack_transform *transform,
                                          firepack_matrix *matrix,
                                          firepack_error *error);

#ifdef __cplusplus
} // extern "C"

// Closes handles for std::unique_ptr<firepack_pack, firepack_deleter> and the like.
struct firepack_deleter {
    void operator()(firepack_pack *pack) const { firepack_close(pack); }
    void operator()(firepack_store *store) const { firepack_destroy_store(store); }
};
#endif

#endif // FIREPACK_H
