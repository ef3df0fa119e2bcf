// Sorts the new entries of list `which` into their bins, in two steps:
//   0  each bin takes a range of the sorted list, and writes the commands that will run over it
//   1  each entry takes a place in its bin's range. `classify.comp` does this step for fragments.

#include "visibility/compute.glsl"

// The work groups are in rows, since a dimension is only sure to take 65,535.
uvec4 dispatch_for(uint threads) {
    uint groups = (threads + WORK_GROUP_SIZE - 1) / WORK_GROUP_SIZE;
    uint rows = max((groups + 65534) / 65535, 1);
    return uvec4((groups + rows - 1) / rows, rows, 1, 0);
}

void allocate(uint bin) {
    if (bin == 0) {
        uint first = COUNTERS.lists[which].end;
        uint end = min(COUNTERS.lists[which].count, which == LIST_CLUSTERS ? pass.slot_capacity : pass.large_capacity);
        COUNTERS.lists[which].first = first;
        COUNTERS.lists[which].end = end;
        COUNTERS.lists[which].dispatch = dispatch_for(end - first);
    }
    if (bin < pass.list_bins[which].y) {
        uint size = BIN(which, bin).count;
        uint start = atomicAdd(COUNTERS.lists[which].allocated, size);
        // The second draw is for the clusters whose large triangles found their list full.
        bool is_full = which == LIST_LARGE && COUNTERS.lists[LIST_LARGE].count > pass.large_capacity;
        uvec4 whole_clusters = uvec4(CLUSTER_TRIANGLES * 3, is_full ? BIN(LIST_CLUSTERS, bin).size : 0, 0, 1);
        uvec4 dispatch = dispatch_for(which == LIST_CLUSTERS ? size * RASTER_LANES : size);
        BIN(which, bin) = Bin(0, start, start, size, dispatch, uvec4[](uvec4(size * 3, 1, start * 3, 0), whole_clusters));
    }
}

void scatter(uint index) {
    uint entry = 0;
    uint bin = NONE;
    if (index < COUNTERS.lists[which].end) {
        entry = which == LIST_CLUSTERS ? index : MutableWords(pass.large).at[index];
        bin = ITEMS[SLOTS[which == LIST_CLUSTERS ? entry : entry / CLUSTER_TRIANGLES].item].raster_bin;
    }
    uint place = enter_bin(which, bin, true);
    if (bin != NONE) {
        MutableWords(which == LIST_CLUSTERS ? pass.sorted_slots : pass.sorted_large).at[place] = entry;
    }
}

void main() {
    if (STEP == 0) {
        allocate(thread_index());
    } else {
        scatter(COUNTERS.lists[which].first + thread_index());
    }
}
