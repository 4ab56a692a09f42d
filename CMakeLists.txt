# For add_subdirectory and FetchContent. The Makefile builds, tests and installs everything else.
cmake_minimum_required(VERSION 3.14)
project(gpujit C)
find_package(Threads REQUIRED)

add_library(gpujit STATIC gpujit.c)
add_library(gpujit::gpujit ALIAS gpujit)
set_target_properties(gpujit PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
target_include_directories(gpujit PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(gpujit PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
