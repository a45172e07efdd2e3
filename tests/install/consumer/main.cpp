#include <bitsift.h>

#include <iostream>
#include <memory>
#include <string>

int main() {
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    options.keys = BITSIFT_KEYS_DOMAIN; // so that the link needs libidn2
    bitsift_set *made;
    if (bitsift_create(&options, &made) < 0)
        return 1;
    std::unique_ptr<bitsift_set, decltype(&bitsift_free)> set(made, bitsift_free);
    for (std::string name : {"b\303\274cher.example", "other.example", "xn--bcher-kva.example"})
        std::cout << (bitsift_add(set.get(), name.data(), name.size()) == BITSIFT_YES ? "new\n"
                                                                                      : "seen\n");
}
