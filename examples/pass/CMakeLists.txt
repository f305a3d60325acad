cmake_minimum_required(VERSION 3.25)
project(CheckDivisions LANGUAGES CXX)

find_package(Weir 0.1 REQUIRED)
add_library(check-divisions MODULE check_divisions.cpp)
target_link_libraries(check-divisions PRIVATE Weir::weir)
