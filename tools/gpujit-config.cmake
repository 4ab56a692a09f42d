# Installed in lib/cmake/gpujit, for find_package(gpujit).
include(CMakeFindDependencyMacro)
find_dependency(Threads)

if(NOT TARGET gpujit::gpujit)
    get_filename_component(gpujit_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
    add_library(gpujit::gpujit STATIC IMPORTED)
    set_target_properties(gpujit::gpujit PROPERTIES
        IMPORTED_LOCATION "${gpujit_PREFIX}/lib/libgpujit.a"
        INTERFACE_INCLUDE_DIRECTORIES "${gpujit_PREFIX}/include"
        INTERFACE_LINK_LIBRARIES "Threads::Threads;${CMAKE_DL_LIBS}")
endif()
