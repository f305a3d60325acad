file(GLOB_RECURSE sources CONFIGURE_DEPENDS weir/*.cpp)
add_library(weir-objects OBJECT ${sources})
target_compile_options(weir-objects PRIVATE -fno-exceptions -fno-semantic-interposition -fvisibility-inlines-hidden -fno-plt)
target_precompile_headers(weir-objects PRIVATE <llvm/IR/Instructions.h> <llvm/IR/Module.h> <llvm/IR/Constants.h>
                          <llvm/Analysis/TargetLibraryInfo.h>)
set_target_properties(weir-objects PROPERTIES POSITION_INDEPENDENT_CODE ON)

# One library holds everything, and is the pass plugin too.
add_library(weir SHARED $<TARGET_OBJECTS:weir-objects> tools/plugin.cpp)
target_compile_features(weir INTERFACE cxx_std_20)
target_link_options(weir PRIVATE LINKER:-Bsymbolic-functions LINKER:--no-undefined)
target_compile_options(weir PRIVATE -fno-exceptions)
target_link_libraries(weir PUBLIC LLVM)

# Loading LLVM's shared library would take a tenth of a usual run, so weir-opt has the parts that it needs linked in.
# A plugin and the viewer need libweir.so: for those it hands over to a twin that uses the shared libraries.
add_executable(weir-opt $<TARGET_OBJECTS:weir-objects> tools/weir-opt.cpp)
target_compile_definitions(weir-opt PRIVATE WEIR_SHARED_TWIN="../lib/weir/weir-opt")
execute_process(COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-config --link-static --libfiles irreader bitwriter transformutils
                OUTPUT_VARIABLE archives COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(archives UNIX_COMMAND ${archives})
target_link_libraries(weir-opt PRIVATE ${archives} -l:libz.so.1 -l:libzstd.so.1)
target_link_options(weir-opt PRIVATE -no-pie -static-libstdc++ -static-libgcc LINKER:--gc-sections LINKER:--as-needed
                    $<$<CONFIG:Release>:LINKER:--strip-debug>)

add_executable(weir-opt-shared tools/weir-opt.cpp)
target_link_libraries(weir-opt-shared PRIVATE weir)
set_target_properties(weir-opt-shared PROPERTIES OUTPUT_NAME weir-opt INSTALL_RPATH $ORIGIN/..
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/weir)

foreach(target weir-objects weir weir-opt)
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

# ccache knows a compiler by its file, so the drivers must change whenever the plugin does.
add_custom_command(OUTPUT digest.c DEPENDS weir tools/digest.cmake VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DPLUGIN=$<TARGET_FILE:weir> -DOUTPUT=digest.c
                           -P ${CMAKE_CURRENT_SOURCE_DIR}/tools/digest.cmake)
add_library(weir-digest OBJECT digest.c)

function(add_driver target name clang)
  add_executable(${target} tools/weir-cc.cpp)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name})
  target_compile_definitions(${target} PRIVATE WEIR_DRIVER="${name}" WEIR_CLANG="${clang}-${LLVM_VERSION_MAJOR}"
                             WEIR_LLVM="${LLVM_VERSION_MAJOR}" WEIR_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
  target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc)
  target_include_directories(${target} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  target_link_options(${target} PRIVATE LINKER:--gc-sections )
  # The archives alone: their CMake targets would bring Z3 and the compressors.
  target_link_libraries(${target} PRIVATE weir-digest ${LLVM_LIBRARY_DIR}/libLLVMSupport.a
                        ${LLVM_LIBRARY_DIR}/libLLVMDemangle.a)
endfunction()
add_driver(weir-cc weir-cc clang)
add_driver(weir-cxx weir-c++ clang++)
