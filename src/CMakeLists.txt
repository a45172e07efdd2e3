find_path(XXHASH_INCLUDE_DIR xxhash.h)
find_path(IDN2_INCLUDE_DIR idn2.h)
find_library(IDN2_LIBRARY idn2)
if(NOT XXHASH_INCLUDE_DIR OR NOT IDN2_INCLUDE_DIR OR NOT IDN2_LIBRARY)
  message(FATAL_ERROR "bitsift needs xxHash and libidn2 (Debian: libxxhash-dev libidn2-dev)")
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  base/*.c keys/*.c pages/*.c allowlist/*.c structures/*.c set/*.c formats/*.c store/*.c
  guard/*.c sieve/*.c similar/*.c)
list(APPEND sources kernels/dispatch.c kernels/portable.c
  kernels/table_page.c kernels/window_page.c)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  list(APPEND sources kernels/avx2.c kernels/avx512.c)
  set_source_files_properties(kernels/avx2.c PROPERTIES COMPILE_OPTIONS "-mavx2;-mbmi;-mbmi2")
  # xxHash stays on its AVX2 code there, which the tests can run on hardware.
  set_source_files_properties(kernels/avx512.c PROPERTIES
    COMPILE_OPTIONS "-mavx512f;-mavx512bw;-mavx512dq;-mavx512vl;-mbmi;-mbmi2;-DXXH_VECTOR=2")
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  list(APPEND sources kernels/neon.c)
endif()
if(BITSIFT_SANITIZE)
  # With its loops unrolled and then instrumented, gcc needs a minute for this file.
  set_source_files_properties(kernels/portable.c PROPERTIES COMPILE_OPTIONS -Og)
endif()

add_library(bitsift_objects OBJECT ${sources})
target_include_directories(bitsift_objects PRIVATE . ../include)
target_include_directories(bitsift_objects SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR} ${IDN2_INCLUDE_DIR})
target_compile_options(bitsift_objects PRIVATE -Wconversion -fno-semantic-interposition)
set_target_properties(bitsift_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)

add_library(bitsift_static STATIC $<TARGET_OBJECTS:bitsift_objects>)
add_library(bitsift_shared SHARED $<TARGET_OBJECTS:bitsift_objects>)
foreach(library bitsift_static bitsift_shared)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  # Once installed, it may be used on a machine that has libidn2 somewhere else.
  target_link_libraries(${library} PRIVATE
    $<BUILD_INTERFACE:${IDN2_LIBRARY}> $<INSTALL_INTERFACE:idn2> Threads::Threads m)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME bitsift
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()
set_target_properties(bitsift_shared PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# The same two names under find_package and FetchContent.
set_target_properties(bitsift_shared PROPERTIES EXPORT_NAME bitsift)
set_target_properties(bitsift_static PROPERTIES EXPORT_NAME static)
add_library(bitsift::bitsift ALIAS bitsift_shared)
add_library(bitsift::static ALIAS bitsift_static)
