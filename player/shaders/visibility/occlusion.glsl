// Tests boxes against the depth pyramid, in which each texel has the furthest depth of the samples that it covers.

// With no earlier frame to go by, what is at least this share of the picture's height is drawn first, to hide the rest.
const float OCCLUDER_SIZE = 0.05;

// The box along the camera's own axes that holds a stretched sphere, which is the least that it can cover of the picture.
// The columns of `rows` are the rows of the matrix that makes it from a unit sphere.
mat3 box_facing_view(mat3 rows) {
    mat3 lens = transpose(mat3(pass.clip_from_eye));
    vec3 right = unit(lens[0]), down = unit(lens[1]), ahead = cross(right, down);
    return mat3(right * length(rows * right), down * length(rows * down), ahead * length(rows * ahead));
}

// The first phase guesses from the last frame, and the second tests what that put off against what the first has drawn.
bool is_hidden(vec3 middle, mat3 axes, uint phase) {
    if (pass.occlusion == OCCLUSION_OFF) {
        return false;
    }
    mat4 clip_from_eye = phase == 0 ? pass.earlier_clip_from_eye : pass.clip_from_eye;
    vec4 center = clip_from_eye * vec4(middle, 1);
    mat3x4 edges = mat3x4(clip_from_eye) * axes;
    vec3 low = vec3(1e30);
    vec3 high = vec3(-1e30);
    bool is_in_front = true;
    [[unroll]] for (int corner = 0; corner < 8; corner++) {
        vec4 clip = center + edges * (vec3(ivec3(corner) >> ivec3(0, 1, 2) & 1) * 2 - 1);
        is_in_front = is_in_front && clip.w > 0 && clip.z < clip.w;
        low = min(low, clip.xyz / clip.w);
        high = max(high, clip.xyz / clip.w);
    }
    if (!is_in_front) {
        return false;
    }
    if (phase == 0 && pass.occlusion == OCCLUSION_WITHOUT_HISTORY) {
        return max(high.x - low.x, high.y - low.y) < 2 * OCCLUDER_SIZE;
    }

    // The margins allow for rounding, so that nothing is hidden by itself.
    vec4 size = vec4(pass.size.xyxy);
    vec4 in_pixels = (vec4(low.xy, high.xy) * 0.5 + 0.5) * size + vec4(-0.05, -0.05, 0.05, 0.05);
    uvec4 pixels = min(uvec4(clamp(in_pixels, vec4(0), size)), pass.size.xyxy - 1);
    float nearest = high.z * 1.0002;
    // The box spans at most nine texels of this level each way.
    int level = max(findMSB(max(pixels.z - pixels.x, pixels.w - pixels.y)) - 3, 0);
    uvec4 texels = pixels >> level + 1;
    uvec4 place = pass.pyramid_levels[level];
    float furthest = 1;
    for (uint y = texels.y; y <= texels.w && nearest < furthest; y++) {
        for (uint x = texels.x; x <= texels.z; x++) {
            furthest = min(furthest, Numbers(pass.pyramid).at[place.x + y * place.y + x]);
        }
    }
    return nearest < furthest;
}
