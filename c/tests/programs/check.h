// What the tests in C share.

#include <firepack.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static firepack_error error;

#define CHECK(condition)                                                                                          \
    do {                                                                                                          \
        if (!(condition)) {                                                                                       \
            fprintf(stderr, "%s:%d: %s is false; the last error is %s: %s\n", __FILE__, __LINE__, #condition,     \
                    firepack_status_name(error.kind), error.message);                                             \
            exit(3);                                                                                              \
        }                                                                                                         \
    } while (0)

// `call` must pass `&error`, which then has the same kind, and has a message just if the call failed.
#define EXPECT(wanted, call)                                                                                      \
    do {                                                                                                          \
        error.kind = 999;                                                                                         \
        error.message[0] = (wanted) == FIREPACK_OK;                                                               \
        CHECK((call) == (wanted) && error.kind == (wanted));                                                      \
        CHECK((error.message[0] == 0) == ((wanted) == FIREPACK_OK));                                              \
    } while (0)

#define OK(call) EXPECT(FIREPACK_OK, call)

// Returns exactly the file's bytes, so that AddressSanitizer notices a read beyond them, or null if there is no such file.
static inline unsigned char *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    CHECK(fseek(file, 0, SEEK_END) == 0);
    *size = (size_t)ftell(file);
    rewind(file);
    unsigned char *bytes = malloc(*size ? *size : 1);
    CHECK(bytes && fread(bytes, 1, *size, file) == *size && fclose(file) == 0);
    return bytes;
}

static inline int is_all(const void *start, size_t size, unsigned char value) {
    for (size_t at = 0; at < size; at++) {
        if (((const unsigned char *)start)[at] != value) return 0;
    }
    return 1;
}
