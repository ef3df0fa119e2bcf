// What the compute steps share. Every invocation of a subgroup must reach the functions that take places in lists.

#extension GL_KHR_shader_subgroup_arithmetic : require

#include "visibility/pass.glsl"
#include "threads.glsl"

// Adds `amount` to a counter with one atomic operation for the subgroup, and sets `first` to this invocation's share.
#define TAKE(counter, amount, first) { \
    uint own = amount; \
    uint earlier = subgroupExclusiveAdd(own); \
    uint total = subgroupAdd(own); \
    uint base = 0; \
    if (own != 0 && earlier == 0) { \
        base = atomicAdd(counter, total); \
    } \
    first = subgroupMax(base) + earlier; \
}

// Counts an entry in its bin, or returns its place in the sorted list. `bin` is `NONE` where there is no entry.
uint enter_bin(uint list, uint bin, bool is_sorting) {
    uint place = 0;
    for (uint next = subgroupMin(bin); next != NONE; next = subgroupMin(bin)) {
        uint first;
        if (is_sorting) {
            TAKE(BIN(list, next).cursor, uint(bin == next), first)
        } else {
            TAKE(BIN(list, next).count, uint(bin == next), first)
        }
        place = bin == next ? first : place;
        bin = bin == next ? NONE : bin;
    }
    return place;
}
