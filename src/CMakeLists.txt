# One library holds everything, and is the pass plugin too.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS weir/*.cpp)
add_library(weir SHARED ${sources} tools/plugin.cpp)
target_include_directories(weir PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(weir SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_compile_definitions(weir PUBLIC WEIR_VERSION="${PROJECT_VERSION}")
target_compile_options(weir PRIVATE -fno-exceptions -fno-semantic-interposition -fvisibility-inlines-hidden -fno-plt)
target_link_options(weir PRIVATE LINKER:-Bsymbolic-functions LINKER:--no-undefined
                    $<$<CONFIG:Release>:LINKER:--thinlto-cache-dir=${CMAKE_CURRENT_BINARY_DIR}/lto-cache>)
target_link_libraries(weir PUBLIC LLVM)
target_precompile_headers(weir PRIVATE <llvm/IR/Instructions.h> <llvm/IR/Module.h> <llvm/IR/Constants.h>
                          <llvm/Analysis/TargetLibraryInfo.h>)

set_target_properties(weir PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)

add_executable(weir-opt tools/weir-opt.cpp)
target_link_libraries(weir-opt PRIVATE weir)

function(add_driver target name clang)
  add_executable(${target} tools/weir-cc.cpp)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name})
  target_compile_definitions(${target} PRIVATE WEIR_DRIVER="${name}" WEIR_CLANG="${clang}")
  target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc)
  add_dependencies(${target} weir)
endfunction()
add_driver(weir-cc weir-cc clang-22)
add_driver(weir-cxx weir-c++ clang++-22)
