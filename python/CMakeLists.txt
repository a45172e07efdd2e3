find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

file(GLOB sources CONFIGURE_DEPENDS native/*.c)
add_library(_native MODULE ${sources})
target_include_directories(_native SYSTEM PRIVATE ${Python_INCLUDE_DIRS})
# Python's slot tables hold functions as void pointers, which ISO C does not allow.
target_compile_options(_native PRIVATE -Wconversion -Wno-pedantic -fno-plt)
target_link_libraries(_native PRIVATE bitsift_engine -Wl,--exclude-libs,ALL)
set_target_properties(_native PROPERTIES PREFIX "" SUFFIX ".abi3.so" C_VISIBILITY_PRESET hidden)

if(SKBUILD)
  install(TARGETS _native DESTINATION bitsift)
  install(TARGETS bitsift DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  # The tests import the package from this folder of the build.
  set(package ${CMAKE_CURRENT_BINARY_DIR}/bitsift)
  set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
  file(MAKE_DIRECTORY ${package})
  file(GLOB files CONFIGURE_DEPENDS bitsift/*.py bitsift/*.pyi)
  foreach(file ${files})
    get_filename_component(name ${file} NAME)
    file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
