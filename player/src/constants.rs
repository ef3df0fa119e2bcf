//! Numbers that Rust and the shaders must agree on. The shader compiler defines each of them in every shader.

macro_rules! shared {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)+) => {
        $($(#[$doc])* pub const $name: u32 = $value;)+

        #[allow(dead_code, reason = "only the shader compiler reads it")]
        pub const ALL: &[(&str, u32)] = &[$((stringify!($name), $name)),+];
    };
}

shared! {
    /// An offset or index that is absent.
    NONE = u32::MAX;

    // Flags of a copy and of a part. A part is `VISIBLE` if the camera's batches draw it, rather than the sorted list.
    VISIBLE = 1;
    CASTS_SHADOW = 2;
    // A visible part is one of these two.
    OPAQUE_TRIANGLES = 4;
    LINES_AND_POINTS = 8;
    /// It is in the light field: it stops light, and neither a clip nor the game moves it.
    STILL_SURFACE = 16;

    // What a mesh has.
    MESH_NORMALS = 1;
    MESH_TANGENTS = 1 << 1;
    MESH_COLORS = 1 << 2;
    MESH_MORPHS = 1 << 3;
    MESH_TRIANGLES = 1 << 4;

    // What a material uses.
    USES_MASK = 1;
    USES_BLEND = 1 << 1;
    USES_UNLIT = 1 << 2;
    USES_GLOSSINESS = 1 << 3;
    USES_CLEARCOAT = 1 << 4;
    USES_SHEEN = 1 << 5;
    USES_ANISOTROPY = 1 << 6;
    USES_IRIDESCENCE = 1 << 7;
    USES_TRANSMISSION = 1 << 8;
    USES_VOLUME = 1 << 9;
    USES_DISPERSION = 1 << 10;
    USES_DIFFUSE_TRANSMISSION = 1 << 11;
    USES_UV_TRANSFORM = 1 << 12;

    // What lights a frame.
    HAS_LIGHTS = 1;
    HAS_BINNED_LIGHTS = 1 << 1;
    HAS_SHADOWS = 1 << 2;
    IS_STUDIO = 1 << 3;
    /// Glass and blended surfaces cast coloured shadows.
    HAS_TINTS = 1 << 4;
    /// The background is transparent.
    HAS_ALPHA = 1 << 5;

    // What the studio look has behind the scene.
    BACKGROUND_SKY = 1;
    BACKGROUND_GROUND = 1 << 1;

    // What `inspect.glsl` shows.
    SHOW_BASE_COLOR = 0;
    SHOW_NORMAL = 1;
    SHOW_METALLIC = 2;
    SHOW_ROUGHNESS = 3;
    SHOW_OCCLUSION = 4;
    SHOW_EMISSIVE = 5;
    SHOW_UV = 6;
    SHOW_LOD = 7;
    SHOW_WIREFRAME = 8;
    SHOW_CLUSTERS = 9;
    SHOW_LIT = 10;
    SHOW_TEXEL_DENSITY = 11;
    SHOW_MIPS = 12;

    // The visibility pipeline's lists.
    LIST_CLUSTERS = 0;
    LIST_LARGE = 1;
    LIST_FRAGMENTS = 2;

    // What a batch's record says of it. `BATCH_FLOAT_UVS` has a bit for each UV set.
    BATCH_WIDE_INDICES = 1;
    BATCH_DOUBLE_SIDED = 1 << 1;
    BATCH_HAS_CLUSTERS = 1 << 2;
    BATCH_FLOAT_UVS = 1 << 3;
    BATCH_HAS_COLORS = 1 << 7;
    BATCH_BYTES = 208;

    // How a view is rasterised.
    RASTER_SHADOW = 1;
    RASTER_COUNTS_OVERDRAW = 1 << 1;
    /// The shader filters textures itself. lavapipe's anisotropic filter ignores explicit gradients, differs between its
    /// versions, and in Mesa 22 can take minutes over a finely tiled surface.
    RASTER_OWN_ANISOTROPY = 1 << 2;
    /// Blended fragments are weighed against their pixel's list.
    RASTER_LAYERED = 1 << 3;

    OCCLUSION_OFF = 0;
    OCCLUSION_WITHOUT_HISTORY = 1;
    OCCLUSION_WITH_HISTORY = 2;

    // How shaded samples become a picture.
    PICTURE_LIT = 1;
    PICTURE_SKY = 1 << 1;
    PICTURE_SRGB = 1 << 2;
    PICTURE_OVERDRAW = 1 << 3;

    CLUSTER_TRIANGLES = 128;
    WORK_GROUP_SIZE = 128;

    PARAMETER_COUNT = 30;
    /// `FOR_EACH_SLOT` in `sampling.glsl` names each one.
    SLOT_COUNT = 20;
    /// What a material's slots have between them, on a device with too few samplers for one each.
    SHARED_SAMPLERS = 10;
    /// The slots of glTF without extensions, which come first.
    CORE_SLOTS = 5;
    UV_VARYINGS = 4;

    /// Along each of the picture's width, its height and its depth.
    LIGHT_BINS = 64;
    MOST_SHADOW_MAPS = 16;
    MAX_CASCADES = 4;
    /// Each has six small maps, beside those of the other lights.
    MAX_SHADOWED_POINTS = 8;
    MAX_SHADOW_VIEWS = MOST_SHADOW_MAPS + 6 * MAX_SHADOWED_POINTS;
    SHADOW_SIDE = 2048;
    TINT_SIDE = 1024;

    FIELD_LEVELS = 6;
    /// The quarters of a cube's faces.
    FIELD_BUNDLES = 24;
    FIELD_CHUNK_TRIANGLES = 4 * WORK_GROUP_SIZE;
    /// The middle one starts at white.
    METER_BINS = 192;
    METER_BINS_PER_STOP = 4;

    CULL_GROUP_SIZE = 128;
    /// Of the table that `build/reflectance.rs` makes.
    REFLECTANCE_SIDE = 64;
}
