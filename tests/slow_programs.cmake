# The programs that only the slow tests run.

add_executable(bitset_driver java/bitset_driver.c)
target_link_libraries(bitset_driver PRIVATE bitsift_shared)

add_executable(kernel_digest kernels/digest.c)
target_link_libraries(kernel_digest PRIVATE bitsift_static)
# No sanitizer can watch these two kernels, so a sanitized build would only repeat them.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64" AND NOT BITSIFT_SANITIZE)
  # The AVX-512 kernel again, on SIMDe, so that it runs where the CPU lacks it.
  add_library(simulated_avx512 OBJECT ../src/kernels/avx512.c)
  target_include_directories(simulated_avx512 BEFORE PRIVATE kernels/simde ../include)
  target_compile_definitions(simulated_avx512 PRIVATE bs_avx512_kernel=simulated_kernel XXH_VECTOR=0)
  target_compile_options(simulated_avx512 PRIVATE -O1 -Wno-psabi)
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
  add_custom_target(arm ALL DEPENDS kernel_digest_arm)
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
