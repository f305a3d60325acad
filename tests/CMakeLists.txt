find_package(GTest REQUIRED)

# Only `./dev test` needs these, so a plain build leaves them out.
file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(weir-unit-tests EXCLUDE_FROM_ALL ${sources})
target_link_libraries(weir-unit-tests PRIVATE weir GTest::gtest_main)
target_compile_options(weir-unit-tests PRIVATE -O1)
