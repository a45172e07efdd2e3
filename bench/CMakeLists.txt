# scripts/install-peers puts the peers from conda-forge here.
set(peers ${PROJECT_SOURCE_DIR}/build-bench/peers)
enable_language(CXX)
find_path(BOOST_BLOOM_INCLUDE_DIR boost/bloom.hpp HINTS ${peers}/include REQUIRED)
find_path(ROARING_INCLUDE_DIR roaring/roaring.h HINTS ${peers}/include REQUIRED)
find_library(ROARING_LIBRARY roaring HINTS ${peers}/lib REQUIRED)

# The peers' inline code gets the best that this CPU has. The library keeps its portable build.
add_compile_options(-O3 -march=native)

foreach(name digest generate server_load)
  add_executable(${name} ${name}.c)
endforeach()

add_executable(libbloom_dedup libbloom_dedup.c)
target_link_libraries(libbloom_dedup PRIVATE bloom m)

add_executable(boost_bloom boost_bloom.cpp)
target_compile_features(boost_bloom PRIVATE cxx_std_20)
# GCC 12 warns of its own AVX-512 header.
target_compile_options(boost_bloom PRIVATE -Wno-uninitialized -Wno-maybe-uninitialized)
target_include_directories(boost_bloom SYSTEM PRIVATE ${BOOST_BLOOM_INCLUDE_DIR})
target_link_libraries(boost_bloom PRIVATE bitsift_static)

add_executable(bitmaps bitmaps.c)
target_include_directories(bitmaps SYSTEM PRIVATE ${ROARING_INCLUDE_DIR})
target_link_libraries(bitmaps PRIVATE bitsift_static ${ROARING_LIBRARY})

add_executable(classic classic.c)
target_link_libraries(classic PRIVATE bitsift_static)
