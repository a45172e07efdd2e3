#include "input/mapped_lists.h"

#include "common/memory.h"
#include "input/changes.h"

struct mapped_list {
    struct mapping *mapping;
    const char *name;
    struct mapped_list *older;
};

void note_mapped_list(struct mapped_list **newest, struct mapping *mapping, const char *name) {
    if (*newest && (*newest)->mapping == mapping)
        return;
    struct mapped_list *list = allocate_zeroed(sizeof *list);
    *list = (struct mapped_list){share_mapping(mapping), name, *newest};
    *newest = list;
}

void check_mapped_lists(const struct mapped_list *newest) {
    for (const struct mapped_list *list = newest; list; list = list->older) {
        if (is_intact(list->mapping))
            continue;
        struct failure failure;
        fail_as_changed(&failure, list->name);
        die("%s", failure.message);
    }
}

void forget_mapped_lists(struct mapped_list **newest) {
    while (*newest) {
        struct mapped_list *list = *newest;
        *newest = list->older;
        release_mapping(&list->mapping);
        release(list);
    }
}
