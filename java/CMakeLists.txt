# Makes bitsift.jar, and a Maven repository that has it with its POM, sources and Javadoc.

find_package(Java 17 QUIET COMPONENTS Development)
if(Java_FOUND)
  # FindJNI may pick another JDK than this, and fails on one that has no AWT.
  file(REAL_PATH ${Java_JAVAC_EXECUTABLE} javac)
  cmake_path(SET jni_folder NORMALIZE ${javac}/../../include)
endif()
if(NOT Java_FOUND OR NOT EXISTS ${jni_folder}/jni.h)
  if(NOT BITSIFT_JAVA STREQUAL "AUTO")
    message(FATAL_ERROR "bitsift.jar needs JDK 17 or later (Debian: default-jdk-headless)")
  endif()
  message(STATUS "No JDK 17 or later: leaving out bitsift.jar")
  return()
endif()

file(GLOB_RECURSE java_sources CONFIGURE_DEPENDS src/*.java)
set(header ${CMAKE_CURRENT_BINARY_DIR}/bitsift_Calls.h)
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
add_custom_command(OUTPUT ${header} BYPRODUCTS bitsift_Status.h DEPENDS ${java_sources}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${classes} ${header}
  COMMAND ${Java_JAVAC_EXECUTABLE} --release 17 -encoding UTF-8 -g -Xlint -Xdoclint:all/protected
    $<$<BOOL:${BITSIFT_WERROR}>:-Werror> -d ${classes} -h . ${java_sources}
  COMMENT "Compiling the Java classes" COMMAND_EXPAND_LISTS)

file(GLOB sources CONFIGURE_DEPENDS native/*.c)
add_library(bitsift_java MODULE ${sources} ${header})
target_include_directories(bitsift_java SYSTEM PRIVATE
  ${jni_folder} ${jni_folder}/linux ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(bitsift_java PRIVATE -Wconversion)
# Only the old kind of run path also serves the libraries that those beside it need.
target_link_libraries(bitsift_java PRIVATE bitsift_static -Wl,--exclude-libs,ALL,--disable-new-dtags)
set_target_properties(bitsift_java PROPERTIES C_VISIBILITY_PRESET hidden
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)

# As Java's properties os.name and os.arch give it.
string(REPLACE x86_64 amd64 platform ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(jar ${PROJECT_BINARY_DIR}/bitsift.jar)
set(artifact ${PROJECT_BINARY_DIR}/maven/bitsift/bitsift/${PROJECT_VERSION}/bitsift-${PROJECT_VERSION})
configure_file(pom.xml.in ${artifact}.pom @ONLY)
cmake_path(GET IDN2_LIBRARY PARENT_PATH idn2_folder)
configure_file(pack.cmake.in pack.cmake @ONLY)
add_custom_command(OUTPUT ${jar} ${artifact}.jar
  DEPENDS bitsift_java ${artifact}-javadoc.jar NOTICE ${CMAKE_CURRENT_BINARY_DIR}/pack.cmake
  COMMAND ${CMAKE_COMMAND} -DLIBRARY=$<TARGET_FILE:bitsift_java> -P pack.cmake
  COMMENT "Packing bitsift.jar")
add_custom_command(OUTPUT ${artifact}-sources.jar ${artifact}-javadoc.jar DEPENDS ${header}
  COMMAND ${Java_JAR_EXECUTABLE} cf ${artifact}-sources.jar -C ${CMAKE_CURRENT_SOURCE_DIR}/src .
  COMMAND ${CMAKE_COMMAND} -E rm -rf javadoc
  COMMAND ${Java_JAVADOC_EXECUTABLE} -quiet --release 17 -encoding UTF-8 -Xdoclint:none
    -notimestamp -d javadoc ${java_sources}
  COMMAND ${Java_JAR_EXECUTABLE} cf ${artifact}-javadoc.jar -C javadoc .
  COMMENT "Packing the Java sources and their Javadoc")
add_custom_target(bitsift_jar ALL DEPENDS ${jar})

if(BITSIFT_INSTALL)
  include(GNUInstallDirs)
  install(FILES ${jar} DESTINATION ${CMAKE_INSTALL_DATADIR}/java)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/maven/ DESTINATION ${CMAKE_INSTALL_DATADIR}/maven-repo)
endif()
