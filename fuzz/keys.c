/* The key kinds. A key's normal form must be the same key, since files and `allow --list`
 * hold it. */
#include "exercise.h"

static bitsift_status add_to(void *set, bitsift_key normal) {
    REQUIRE(bitsift_add(set, normal.data, normal.size) == BITSIFT_YES);
    return BITSIFT_OK;
}

/* The kernels pass plain URLs without normalising them. */
static void check_url_shortcut(bitsift_key url) {
    static bitsift_set *urls, *texts;
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    options.keys = BITSIFT_KEYS_URL;
    REQUIRE(urls || (bitsift_create(&options, &urls) == BITSIFT_OK &&
                     bitsift_create(NULL, &texts) == BITSIFT_OK));
    char *normal = malloc(url.size + BITSIFT_NORMAL_FORM_SLACK);
    bitsift_key form = {normal, 0};
    bitsift_hash found, expected;
    bitsift_status status =
        bitsift_normalise(BITSIFT_KEYS_URL, url.data, url.size, normal, &form.size);
    REQUIRE(bitsift_hash_batch(urls, &url, 1, &found, NULL) == status);
    REQUIRE(bitsift_hash_batch(texts, &form, 1, &expected, NULL) == BITSIFT_OK);
    REQUIRE(status < 0 || (found.low == expected.low && found.high == expected.high));
    free(normal);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check_url_shortcut((bitsift_key){data, size});
    for (int kind = BITSIFT_KEYS_TEXT; kind <= BITSIFT_KEYS_INT; kind++) {
        bitsift_options options = BITSIFT_OPTIONS_INIT;
        options.keys = (bitsift_key_kind)kind;
        options.structure = BITSIFT_CLASSIC; /* which is the quickest to plan */
        options.capacity = 1000;
        options.funnel = kind == BITSIFT_KEYS_TEXT ? BITSIFT_FUNNEL_CHARS : BITSIFT_FUNNEL_AUTO;
        bitsift_set *allowing, *adding;
        REQUIRE(bitsift_create(&options, &allowing) == BITSIFT_OK);
        REQUIRE(bitsift_create(&options, &adding) == BITSIFT_OK);
        bool is_key = bitsift_allow(allowing, data, size) == BITSIFT_YES;
        REQUIRE(!is_key || !bitsift_is_blank_line(options.keys, data, size));
        REQUIRE(bitsift_list_allowed(allowing, add_to, adding) == BITSIFT_OK);
        REQUIRE(bitsift_may_contain(adding, data, size) == is_key);
        bitsift_free(allowing);
        bitsift_free(adding);
    }
    return 0;
}
