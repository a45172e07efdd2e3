find_library(CMOCKA_LIBRARY cmocka)
find_program(PYTEST NAMES pytest-3 pytest)
if(NOT CMOCKA_LIBRARY OR NOT PYTEST)
  message(FATAL_ERROR "The tests need cmocka and pytest; scripts/test installs them")
endif()
include_directories(${PROJECT_SOURCE_DIR}/src)

foreach(name contract options plan rates placement seeds filter merge threads fork keys key_flags
    access rules allowlist notes guard bitmap bitmap_model table window window_model redisbloom
    format files platform crashes sieve forms)
  add_executable(test_${name} unit/test_${name}.c unit/support.c)
  target_link_libraries(test_${name} PRIVATE bitsift_static ${CMOCKA_LIBRARY} Threads::Threads m)
  add_test(NAME ${name} COMMAND test_${name})
endforeach()
foreach(kernel portable avx2)
  add_test(NAME bitmap_model_${kernel} COMMAND test_bitmap_model)
  set_tests_properties(bitmap_model_${kernel} PROPERTIES ENVIRONMENT BITSIFT_KERNEL=${kernel})
endforeach()
# The linker takes this in place of the library's io.c.
target_sources(test_crashes PRIVATE unit/fake_io.c)
target_link_options(test_sieve PRIVATE -Wl,--wrap=getrandom)
target_link_options(test_threads PRIVATE -Wl,--wrap=pthread_rwlock_unlock)

add_executable(bitset_driver java/bitset_driver.c)
target_link_libraries(bitset_driver PRIVATE bitsift_shared)

add_executable(kernel_digest kernels/digest.c)
target_link_libraries(kernel_digest PRIVATE bitsift_static)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  # The AVX-512 kernel again, on SIMDe, so that it runs where the CPU lacks it.
  add_library(simulated_avx512 OBJECT ../src/kernels/avx512.c)
  target_include_directories(simulated_avx512 BEFORE PRIVATE kernels/simde ../include)
  target_compile_definitions(simulated_avx512 PRIVATE bs_avx512_kernel=simulated_kernel XXH_VECTOR=0)
  target_compile_options(simulated_avx512 PRIVATE -O1 -Wno-psabi -fno-sanitize=all)
  set_target_properties(simulated_avx512 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(kernel_digest PRIVATE simulated_avx512 m)
  target_compile_definitions(kernel_digest PRIVATE HAS_SIMULATED_KERNEL)

  # The NEON kernel, for qemu-user.
  find_program(ARM_COMPILER aarch64-linux-gnu-gcc REQUIRED)
  file(GLOB_RECURSE arm_sources CONFIGURE_DEPENDS ../src/*.c kernels/*.c)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS ../src/*.h ../include/*.h)
  list(FILTER arm_sources EXCLUDE REGEX "/avx[0-9]+\\.c$")
  add_custom_command(OUTPUT kernel_digest_arm DEPENDS ${arm_sources} ${headers}
    COMMAND ${ARM_COMPILER} -std=c11 -O2 -static -Wall -Wextra -Wconversion -Werror -D_GNU_SOURCE
      -ffp-contract=off -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src
      ${arm_sources} -lm -o kernel_digest_arm)
  if(NOT BITSIFT_SANITIZE)
    add_custom_target(arm ALL DEPENDS kernel_digest_arm)
  endif()
endif()

# Where the system's hiredis has no TLS, the tool is linked again with the one that
# scripts/install-servers has unpacked. These files take the place of the engine's own.
set(later_hiredis ${PROJECT_SOURCE_DIR}/build-servers/hiredis/usr)
if(EXISTS ${later_hiredis})
  find_package(OpenSSL REQUIRED)
  file(GLOB sources CONFIGURE_DEPENDS ../cli/main.c ../engine/backends/server/*.c ../engine/backends/tls/*.c)
  set(libraries ${later_hiredis}/lib/${CMAKE_LIBRARY_ARCHITECTURE})
  add_executable(bitsift_with_tls ${sources})
  target_include_directories(bitsift_with_tls SYSTEM BEFORE PRIVATE ${later_hiredis}/include)
  target_compile_options(bitsift_with_tls PRIVATE -Wconversion)
  target_link_libraries(bitsift_with_tls PRIVATE
    ${libraries}/libhiredis_ssl.a ${libraries}/libhiredis.a bitsift_tool OpenSSL::SSL)
  set_target_properties(bitsift_with_tls PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()

# FOLDER/test_NAME.py becomes the test FOLDER_NAME.
function(add_pytest_folder folder)
  file(GLOB modules CONFIGURE_DEPENDS ${folder}/test_*.py)
  foreach(module ${modules})
    get_filename_component(name ${module} NAME_WE)
    string(REGEX REPLACE "^test" ${folder} name ${name})
    add_test(NAME ${name} COMMAND ${PYTEST} -q -p no:cacheprovider -p plugin ${module})
    set_tests_properties(${name} PROPERTIES TIMEOUT 900 ${ARGN} ENVIRONMENT
      "BITSIFT_BUILD=${PROJECT_BINARY_DIR};BITSIFT_SANITIZE=${BITSIFT_SANITIZE};PYTHONDONTWRITEBYTECODE=1;PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/tool:${PROJECT_SOURCE_DIR}/build-servers/python")
  endforeach()
endfunction()

add_pytest_folder(tool)
add_pytest_folder(release)
if(NOT BITSIFT_SANITIZE)
  add_pytest_folder(lint)
  if(BITSIFT_INSTALL)
    # Installing and packing both write in the build tree.
    add_pytest_folder(install RESOURCE_LOCK build_tree)
  endif()
endif()

# The Python package is built by pip, apart from this tree and its sanitizers.
if(NOT BITSIFT_SANITIZE)
  add_test(NAME python COMMAND ${PROJECT_SOURCE_DIR}/scripts/test-python)
  set_tests_properties(python PROPERTIES TIMEOUT 1800 SKIP_RETURN_CODE 77
    ENVIRONMENT "BITSIFT_BUILD=${PROJECT_BINARY_DIR}")
endif()

add_executable(cache_guard ../examples/cache_guard.c)
target_link_libraries(cache_guard PRIVATE bitsift_static sqlite3)

add_subdirectory(engine)
