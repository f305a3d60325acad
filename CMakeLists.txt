cmake_minimum_required(VERSION 3.25)

if(NOT DEFINED ENV{CC} AND NOT DEFINED ENV{CXX})
  set(CMAKE_C_COMPILER clang-22 CACHE STRING "The C compiler")
  set(CMAKE_CXX_COMPILER clang++-22 CACHE STRING "The C++ compiler")
endif()
set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build")
project(Weir VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22)
  message(FATAL_ERROR "Weir is built with clang 22: install clang-22 and lld-22, and run `cmake --preset release`")
endif()

option(WEIR_TESTS "Build the tests" ON)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# A path that is rewritten on installation is padded with empty entries, which stand for the current folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH $ORIGIN/../lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
add_link_options(-fuse-ld=lld)

add_subdirectory(src)
add_subdirectory(packaging)
if(WEIR_TESTS)
  add_subdirectory(tests)
endif()
