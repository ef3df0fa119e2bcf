// A compute shader that runs once for each entry of a list.

layout(local_size_x = WORK_GROUP_SIZE) in;

uint thread_index() {
    return (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x) * WORK_GROUP_SIZE + gl_LocalInvocationIndex;
}

// Neighbouring invocations take a tile of 8 by 8 pixels, so that they read neighbouring memory.
uvec2 tiled_pixel(uint width) {
    uint tile = thread_index() / 64, across = (width + 7) / 8;
    return uvec2(tile % across, tile / across) * 8 + uvec2(thread_index() % 8, thread_index() / 8 % 8);
}
