# What `cmake --install` puts where, and the Debian package that `cpack` makes of it.
include(GNUInstallDirs)

# The drivers look for the plugin in ../lib, whatever the system's custom.
install(TARGETS weir EXPORT WeirTargets LIBRARY DESTINATION lib)
install(TARGETS weir-cc weir-cxx weir-opt weir-bisect RUNTIME DESTINATION bin)
install(TARGETS weir-opt-shared RUNTIME DESTINATION lib/weir)
install(DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/weir/page DESTINATION lib/weir)

# What find_package(Weir) needs. There is no stable ABI, so only the same minor version will do.
include(CMakePackageConfigHelpers)
configure_file(WeirConfig.cmake.in WeirConfig.cmake @ONLY)
write_basic_package_version_file(WeirConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/WeirConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/WeirConfigVersion.cmake
        DESTINATION lib/cmake/Weir)
install(EXPORT WeirTargets NAMESPACE Weir:: DESTINATION lib/cmake/Weir)
install(DIRECTORY ../src/weir DESTINATION include FILES_MATCHING PATTERN *.h PATTERN *.def PATTERN page EXCLUDE)
file(CREATE_LINK ../builder ${CMAKE_CURRENT_BINARY_DIR}/builder SYMBOLIC)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/builder DESTINATION include/weir/transform)

# CMake reads "weir-" as a toolchain's prefix, and looks for the tools that know LLVM's formats under it.
foreach(tool llvm-ar llvm-nm llvm-ranlib clang-scan-deps)
  set(link ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/weir-${tool})
  file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  file(CREATE_LINK ${LLVM_TOOLS_BINARY_DIR}/${tool} ${link} SYMBOLIC)
  install(FILES ${link} DESTINATION bin)
endforeach()

file(GLOB pages CONFIGURE_DEPENDS man/*.1)
install(FILES ${pages} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
set(documents ${CMAKE_INSTALL_DATAROOTDIR}/doc/weir)
install(DIRECTORY ../docs DESTINATION ${documents})
install(DIRECTORY ../examples/pass DESTINATION ${documents}/examples)
install(FILES ../README.md ../CHANGELOG.md ../LICENSE DESTINATION ${documents})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME weir)
set(CPACK_PACKAGE_CONTACT "The Weir maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "optimizing RVSDG middle end for LLVM 22")
set(CPACK_PACKAGE_DESCRIPTION "weir-cc and weir-c++ stand in for clang, with Weir in place of LLVM's
simplification passes. weir-opt optimizes LLVM IR.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# weir-cc has clang linked in, and takes headers, runtimes and precompiled headers from the system's.
math(EXPR next_patch "${LLVM_VERSION_PATCH} + 1")
set(series 1:${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR})
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "clang-22 (>= ${series}.${LLVM_VERSION_PATCH}~), clang-22 (<< ${series}.${next_patch}~), llvm-22")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/use-tuned.cmake)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "lld-22, libclang-rt-22-dev, clang-tools-22")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS llvm-22-dev)
include(CPack)
