// The parts of a group's copies, which both ways of culling start from.

struct Copy { Rows world_from_scene; uint flags; uint pose; uint tint; };
struct Part {
    Rows scene_from_mesh;
    vec3 center; uint flags;
    vec3 half_size; uint first_bucket;
    uint level_count; uint matrix_at; uint bounds_at; uint joints_at;
    uint weights_at; uint batch;
};
layout(buffer_reference, std430) readonly buffer Copies { Copy at[]; };
layout(buffer_reference, std430) readonly buffer Parts { Part at[]; };

struct Group { uvec2 copies; uvec2 parts; uvec2 poses; uint part_count; uint pose_len; uint hidden_at; uint item_count; };

struct CullView {
    // They are in eye space, and face inwards.
    vec4 planes[6];
    vec3 eye;
    // The flag that a part must have.
    uint wanted;
    // An error is small enough if it is at most `tolerance.x + tolerance.y * distance from the viewpoint`.
    vec2 tolerance;
    vec4 viewpoint;
    // A part that is around this point, and reaches no further than `w` from its middle, is left out.
    vec4 fixture;
};

// One part of one copy, in eye space. Its box has the columns of `axes` for half its edges.
struct PosedPart { Instance instance; vec3 middle; mat3 axes; float stretch; bool is_mirrored; };

// An item is a part of a copy, counted copy by copy.
#define PART(group, item) Parts(group.parts).at[(item) % group.part_count]
#define COPY(group, item) Copies(group.copies).at[(item) / group.part_count]

uvec2 pose_of(Group group, uint item) {
    return advance(group.poses, COPY(group, item).pose, group.pose_len * 4);
}

bool is_wanted(Group group, uint item, uint wanted) {
    uint part = item % group.part_count;
    uint copy_needs = VISIBLE | wanted & (CASTS_SHADOW | STILL_SURFACE);
    return has(PART(group, item).flags, wanted) && (COPY(group, item).flags & copy_needs) == copy_needs
        && !has(Words(pose_of(group, item)).at[group.hidden_at + part / 32], 1u << (part % 32));
}

PosedPart pose_part(Group group, uint item, vec3 eye) {
    Part part = PART(group, item);
    uvec2 pose = pose_of(group, item);
    Rows matrix = COPY(group, item).world_from_scene;
    for (int row = 0; row < 3; row++) {
        matrix[row].w -= eye[row];
    }
    matrix = chain(matrix, part.matrix_at == NONE ? part.scene_from_mesh : read_rows(Vectors(pose), part.matrix_at / 4));

    // The last number says how much the part's joints enlarge it, and is negative if they mirror it.
    vec4 center = vec4(part.center, 1);
    if (part.bounds_at != NONE) {
        center = Vectors(pose).at[part.bounds_at / 4];
        part.half_size = Vectors(pose).at[part.bounds_at / 4 + 1].xyz;
    }
    mat3 axes = linear_part(matrix);
    uint joints_at = part.joints_at == NONE ? 0 : part.joints_at;
    return PosedPart(
        Instance(matrix, advance(pose, joints_at, 4), part.weights_at - joints_at, COPY(group, item).tint),
        vec4(center.xyz, 1) * matrix,
        mat3(axes[0] * part.half_size.x, axes[1] * part.half_size.y, axes[2] * part.half_size.z),
        abs(center.w) * largest(vec3(length(axes[0]), length(axes[1]), length(axes[2]))),
        determinant(axes) * center.w < 0);
}

// Half the size of the upright box around a tilted one.
vec3 reach_of(mat3 axes) {
    return abs(axes[0]) + abs(axes[1]) + abs(axes[2]);
}

bool is_in_frustum(CullView view, vec3 middle, vec3 reach) {
    bool is_inside = true;
    for (int side = 0; side < 6; side++) {
        vec4 plane = view.planes[side];
        is_inside = is_inside && !(dot(plane.xyz, middle) + dot(abs(plane.xyz), reach) + plane.w < 0);
    }
    return is_inside;
}

bool shows_part(CullView view, vec3 middle, vec3 reach) {
    bool is_fixture = largest(reach) < view.fixture.w && largest(abs(middle - view.fixture.xyz) - reach) <= 0;
    return is_in_frustum(view, middle, reach) && !is_fixture;
}

// The error that is allowed at the nearest point of a box, and at its furthest.
vec2 tolerances(CullView view, vec3 middle, vec3 reach) {
    vec3 away = abs(middle - view.viewpoint.xyz);
    return view.tolerance.x + view.tolerance.y * vec2(length(max(away - reach, 0)), length(away + reach));
}
