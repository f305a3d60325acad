file(GLOB_RECURSE sources CONFIGURE_DEPENDS weir/*.cpp)
add_library(weir-objects OBJECT ${sources})
target_compile_options(weir-objects PRIVATE -fno-exceptions -fno-semantic-interposition -fvisibility-inlines-hidden -fno-plt)
target_precompile_headers(weir-objects PRIVATE <llvm/IR/Instructions.h> <llvm/IR/Module.h> <llvm/IR/Constants.h>
                          <llvm/Analysis/TargetLibraryInfo.h>)
set_target_properties(weir-objects PROPERTIES POSITION_INDEPENDENT_CODE ON)

# What puts Weir into the pipeline of a compiler.
add_library(weir-host OBJECT tools/plugin.cpp tools/gate.cpp tools/late_passes.cpp)
target_compile_options(weir-host PRIVATE -fno-exceptions)
set_target_properties(weir-host PROPERTIES POSITION_INDEPENDENT_CODE ON)

# One library holds everything, and is the pass plugin too.
add_library(weir SHARED $<TARGET_OBJECTS:weir-objects> $<TARGET_OBJECTS:weir-host>)
target_compile_features(weir INTERFACE cxx_std_20)
target_link_options(weir PRIVATE LINKER:-Bsymbolic-functions LINKER:--no-undefined)
target_link_libraries(weir PUBLIC LLVM)

# Loading LLVM's shared libraries takes longer than a small input does, so the tools have the parts that they need
# linked in.
execute_process(COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-config --link-static --libfiles all-targets coverage frontenddriver
                        frontendhlsl frontendopenmp lto option passes plugins windowsdriver
                OUTPUT_VARIABLE archives COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(archives UNIX_COMMAND ${archives})
list(FILTER archives EXCLUDE REGEX Polly)
function(link_statically target)
  target_link_libraries(${target} PRIVATE ${archives} -l:libz.so.1 -l:libzstd.so.1)
  target_link_options(${target} PRIVATE -no-pie -static-libstdc++ -static-libgcc LINKER:--gc-sections LINKER:--as-needed
                      $<$<CONFIG:Release>:LINKER:--strip-debug>)
endfunction()

# A plugin and the viewer need libweir.so: for those weir-opt hands over to a twin that uses the shared libraries.
add_executable(weir-opt $<TARGET_OBJECTS:weir-objects> tools/weir-opt.cpp)
target_compile_definitions(weir-opt PRIVATE WEIR_SHARED_TWIN="../lib/weir/weir-opt")
link_statically(weir-opt)

add_executable(weir-opt-shared tools/weir-opt.cpp)
target_link_libraries(weir-opt-shared PRIVATE weir)
set_target_properties(weir-opt-shared PROPERTIES OUTPUT_NAME weir-opt INSTALL_RPATH $ORIGIN/..
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/weir)

# ccache knows a compiler by its file, so the drivers must change whenever the plugin does.
add_custom_command(OUTPUT digest.c DEPENDS weir tools/digest.cmake VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DPLUGIN=$<TARGET_FILE:weir> -DOUTPUT=digest.c
                           -P ${CMAKE_CURRENT_SOURCE_DIR}/tools/digest.cmake)
add_library(weir-digest OBJECT digest.c)

add_executable(weir-cxx tools/weir-c++.c)
target_link_libraries(weir-cxx PRIVATE weir-digest)
set_target_properties(weir-cxx PROPERTIES OUTPUT_NAME weir-c++)
add_dependencies(weir-cxx weir-cc)

file(GLOB driver CONFIGURE_DEPENDS tools/cc/*.cpp)
add_library(weir-driver OBJECT tools/weir-cc.cpp ${driver})
target_compile_options(weir-driver PRIVATE -fno-exceptions)
target_compile_definitions(weir-driver PRIVATE WEIR_LLVM="${LLVM_VERSION_MAJOR}" WEIR_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")

set(clang_archives CodeGen Frontend Driver Options Serialization Parse Sema Analysis AnalysisLifetimeSafety ASTMatchers
                   APINotes Edit AST Lex Basic Support)
list(TRANSFORM clang_archives REPLACE .+ ${LLVM_LIBRARY_DIR}/libclang\\0.a)
function(add_compiler target)
  add_executable(${target} ${ARGN} $<TARGET_OBJECTS:weir-objects>)
  target_link_libraries(${target} PRIVATE weir-driver weir-host weir-digest ${clang_archives})
  link_statically(${target})
endfunction()
add_compiler(weir-cc)
# For `./dev package`: the same with its relocations, which BOLT needs to move functions.
add_compiler(weir-cc-relocatable EXCLUDE_FROM_ALL)
target_link_options(weir-cc-relocatable PRIVATE LINKER:--emit-relocs LINKER:-z,now)
set_target_properties(weir-cc-relocatable PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/layout)

foreach(target weir-objects weir-host weir-driver weir weir-opt weir-cc weir-cc-relocatable)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:include>)
  target_include_directories(${target} SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
  target_compile_definitions(${target} PUBLIC WEIR_VERSION="${PROJECT_VERSION}")
  target_link_options(${target} PRIVATE $<$<CONFIG:Release>:LINKER:--thinlto-cache-dir=${CMAKE_CURRENT_BINARY_DIR}/lto-cache>)
  set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
endforeach()
add_dependencies(weir-opt weir-opt-shared)

add_executable(weir-bisect tools/weir-bisect.cpp)
target_link_libraries(weir-bisect PRIVATE weir)

# The viewer's parts lie beside the library. Its layout engine comes from `npm ci`; only `--html` needs it.
file(GLOB page CONFIGURE_DEPENDS weir/view/page/* ${PROJECT_SOURCE_DIR}/node_modules/elkjs/lib/elk-worker.min.js
     ${PROJECT_SOURCE_DIR}/node_modules/elkjs/LICENSE.md)
foreach(part IN LISTS page)
  cmake_path(GET part FILENAME name)
  string(REPLACE LICENSE elk-license name ${name})
  list(APPEND copies ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/weir/page/${name})
  add_custom_command(OUTPUT ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/weir/page/${name} DEPENDS ${part} VERBATIM
                     COMMAND ${CMAKE_COMMAND} -E copy ${part} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/weir/page/${name})
endforeach()
add_custom_target(weir-page ALL DEPENDS ${copies})
