// Opens packs in every way, rightly and wrongly, and checks who owns what. Run it in tests/golden.

#define _POSIX_C_SOURCE 200809L
#include "check.h"

#include <pthread.h>

static firepack_pack *pack;

#define REFUSED(kind, call)                                                                                       \
    do {                                                                                                          \
        pack = (firepack_pack *)&error;                                                                           \
        EXPECT(kind, call);                                                                                       \
        CHECK(pack == NULL);                                                                                      \
    } while (0)

static unsigned sum_of_texels(const firepack_pack *of) {
    firepack_image image;
    unsigned sum = 0;
    CHECK(firepack_get_image(of, 0, &image, sizeof image, NULL) == FIREPACK_OK);
    for (size_t at = 0; at < image.byte_count; at++) sum += image.texels[at];
    return sum;
}

static void arguments(void) {
    struct { firepack_options options; size_t later; } newer = {{0}, 0};
    REFUSED(FIREPACK_ERROR_INVALID_ARGUMENT, firepack_open_file(NULL, NULL, 0, &pack, &error));
    REFUSED(FIREPACK_ERROR_INVALID_ARGUMENT, firepack_open_memory(NULL, 64, NULL, 0, &pack, &error));
    REFUSED(FIREPACK_ERROR_INVALID_ARGUMENT, firepack_open_memory(&newer, SIZE_MAX, NULL, 0, &pack, &error));
    REFUSED(FIREPACK_ERROR_TRUNCATED, firepack_open_memory(NULL, 0, NULL, 0, &pack, &error));
    REFUSED(FIREPACK_ERROR_FILE_NOT_FOUND, firepack_open_file("no such.pack", NULL, 0, &pack, &error));
    REFUSED(FIREPACK_ERROR_FILE_NOT_FOUND, firepack_open_file("", NULL, 0, &pack, &error));
    REFUSED(FIREPACK_ERROR_IO, firepack_open_file("shipping", NULL, 0, &pack, &error));
    REFUSED(FIREPACK_ERROR_NOT_A_PACK, firepack_open_file("level.png", NULL, 0, &pack, &error));
    EXPECT(FIREPACK_ERROR_INVALID_ARGUMENT, firepack_open_file("level.pack", NULL, 0, NULL, &error));
    CHECK(firepack_open_file("level.png", NULL, 0, &pack, NULL) == FIREPACK_ERROR_NOT_A_PACK);
    REFUSED(FIREPACK_ERROR_INVALID_ARGUMENT, firepack_open_file("level.pack", &newer.options, 0, &pack, &error));
    REFUSED(FIREPACK_ERROR_INVALID_ARGUMENT, firepack_open_file("level.pack", &newer.options, 3, &pack, &error));

    // A newer program works with this library until it asks for something new.
    OK(firepack_open_file("level.pack", &newer.options, sizeof newer, &pack, &error));
    firepack_close(pack);
    newer.later = 1;
    REFUSED(FIREPACK_ERROR_UNSUPPORTED, firepack_open_file("level.pack", &newer.options, sizeof newer, &pack, &error));

    firepack_close(NULL);
    firepack_destroy_store(NULL);
    CHECK(firepack_retain(NULL) == NULL);
}

// It also cuts the pack, and damages it, at every `step` bytes.
static void memory(const char *path, size_t step) {
    firepack_options options = {.copy = 1, .max_threads = UINT32_MAX};
    size_t size;
    unsigned char *bytes = read_file(path, &size), *shifted = malloc(size + 1);
    memcpy(shifted + 1, bytes, size);
    OK(firepack_open_memory(bytes, size, NULL, 0, &pack, &error));
    unsigned sum = sum_of_texels(pack);
    firepack_close(pack);
    REFUSED(FIREPACK_ERROR_MISALIGNED, firepack_open_memory(shifted + 1, size, NULL, 0, &pack, &error));
    // The size of a pointer to the options would leave out `copy`.
    REFUSED(FIREPACK_ERROR_INVALID_ARGUMENT, firepack_open_memory(bytes, size, &options, sizeof &options, &pack, &error));
    OK(firepack_open_memory(shifted + 1, size, &options, sizeof options, &pack, &error));
    free(shifted);
    CHECK(sum_of_texels(pack) == sum);
    firepack_close(pack);

    for (size_t length = 0; length < size; length += step) {
        REFUSED(FIREPACK_ERROR_TRUNCATED, firepack_open_memory(bytes, length, NULL, 0, &pack, &error));
    }
    for (size_t at = 0; at < size; at += step) {
        bytes[at] ^= 0x10;
        firepack_status kind = at < 8 ? FIREPACK_ERROR_NOT_A_PACK : FIREPACK_ERROR_DAMAGED;
        REFUSED(kind, firepack_open_memory(bytes, size, NULL, 0, &pack, &error));
        bytes[at] ^= 0x10;
    }
    free(bytes);
}

// What `supply` does: it opens `path` in the folder shipping, or `instead`; or it only returns `status`.
typedef struct {
    const char *instead;
    int fails;
    firepack_status status;
    pthread_t thread;
    firepack_pack *kept;
} plan;

static firepack_status supply(void *user, const char *path, firepack_pack **out, firepack_error *out_error) {
    plan *how = user;
    char joined[256];
    CHECK(pthread_equal(how->thread, pthread_self()));
    if (how->fails) {
        memset(out_error->message, '\n', sizeof out_error->message); // It does not even end.
        return how->status;
    }
    snprintf(joined, sizeof joined, "shipping/%s", path);
    firepack_status status = firepack_open_file(how->instead ? how->instead : joined, NULL, 0, out, out_error);
    if (!how->kept) how->kept = firepack_retain(*out);
    return status;
}

static void shared_images(void) {
    plan how = {.thread = pthread_self()};
    firepack_options options = {.open_shared = supply, .user = &how, .max_threads = 1};
    firepack_image own, supplied;
    size_t size;
    unsigned char *bytes = read_file("shipping/cube.pack", &size);
#define OPEN firepack_open_memory(bytes, size, &options, sizeof options, &pack, &error)
    REFUSED(FIREPACK_ERROR_MISSING_SHARED_IMAGE, firepack_open_memory(bytes, size, NULL, 0, &pack, &error));

    OK(OPEN);
    OK(firepack_get_image(pack, 0, &own, sizeof own, &error));
    OK(firepack_get_image(how.kept, 0, &supplied, sizeof supplied, &error));
    CHECK(own.texels == supplied.texels);
    unsigned sum = sum_of_texels(how.kept);
    firepack_close(how.kept);
    CHECK(sum_of_texels(pack) == sum);
    firepack_close(pack);

    const struct { const char *path; firepack_status kind; } wrong_files[] = {
        {"no such.pack", FIREPACK_ERROR_MISSING_SHARED_IMAGE},
        {"level.png", FIREPACK_ERROR_NOT_A_PACK},
        {"everything.pack", FIREPACK_ERROR_DAMAGED},
        // This is one of its two images, so the other is not supplied.
        {"shipping/shared/0e500ff2d0d7550d3160398c24b3f6af.pack", FIREPACK_ERROR_DAMAGED},
    };
    for (size_t at = 0; at < 4; at++) {
        how.instead = wrong_files[at].path, how.kept = NULL;
        REFUSED(wrong_files[at].kind, OPEN);
        CHECK(strstr(error.message, "shared/"));
        firepack_close(how.kept);
    }
    how.fails = 1;
    const firepack_status wrong_results[] = {FIREPACK_OK, FIREPACK_ERROR_NOT_FOUND, 12345};
    for (size_t at = 0; at < 3; at++) {
        how.status = wrong_results[at];
        REFUSED(FIREPACK_ERROR_MISSING_SHARED_IMAGE, OPEN);
        CHECK(memchr(error.message, 0, sizeof error.message) && !strchr(error.message, '\n'));
    }
    // The function takes the place of the search beside a file, too.
    how.status = FIREPACK_ERROR_IO;
    REFUSED(FIREPACK_ERROR_IO, firepack_open_file("shipping/cube.pack", &options, sizeof options, &pack, &error));
    free(bytes);
}

static firepack_store *store;

// Reads one pack beside the other threads, opens its own through the store, and closes both.
static void *work(void *common) {
    firepack_options options = {.store = store};
    for (int round = 0; round < 20; round++) {
        firepack_pack *own;
        firepack_info info;
        CHECK(firepack_open_file("shipping/cube.pack", &options, sizeof options, &own, NULL) == FIREPACK_OK);
        CHECK(firepack_get_info(common, &info, sizeof info, NULL) == FIREPACK_OK && info.default_clip_count == 1);
        CHECK(sum_of_texels(own) == sum_of_texels(common));
        firepack_close(own);
    }
    firepack_close(common);
    return NULL;
}

static void threads(void) {
    pthread_t workers[4];
    store = firepack_create_store();
    OK(firepack_open_file("shipping/cube.pack", NULL, 0, &pack, &error));
    for (size_t at = 0; at < 4; at++) CHECK(pthread_create(&workers[at], NULL, work, firepack_retain(pack)) == 0);
    firepack_close(pack);
    for (size_t at = 0; at < 4; at++) CHECK(pthread_join(workers[at], NULL) == 0);
    firepack_destroy_store(store);
}

int main(void) {
    arguments();
    memory("everything.pack", 1);
    memory("shipping/bundle.pack", 499); // This one is compressed.
    shared_images();
    threads();
    return 0;
}
