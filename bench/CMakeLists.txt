# bench/run passes the prefix of the conda-forge peers as CMAKE_PREFIX_PATH.
enable_language(CXX)
find_path(BOOST_BLOOM_INCLUDE_DIR boost/bloom.hpp REQUIRED)
find_path(ROARING_INCLUDE_DIR roaring/roaring.h REQUIRED)
find_library(ROARING_LIBRARY roaring REQUIRED)

# The peers' inline code gets the best that this CPU has. The library keeps its portable build.
add_compile_options(-O3 -march=native)

add_executable(generate generate.c)
add_executable(floor floor.c)
add_executable(server_load server_load.c)

add_executable(libbloom_dedup libbloom_dedup.c)
target_link_libraries(libbloom_dedup PRIVATE bloom m)

add_executable(boost_bloom boost_bloom.cpp)
target_compile_features(boost_bloom PRIVATE cxx_std_20)
target_include_directories(boost_bloom SYSTEM PRIVATE ${BOOST_BLOOM_INCLUDE_DIR})
target_link_libraries(boost_bloom PRIVATE bitsift_static)

foreach(name bitmaps int_sets scattered)
  add_executable(${name} ${name}.c)
  target_include_directories(${name} SYSTEM PRIVATE ${ROARING_INCLUDE_DIR})
  target_link_libraries(${name} PRIVATE bitsift_static ${ROARING_LIBRARY})
endforeach()

foreach(name classic generations structured)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE bitsift_static)
endforeach()
