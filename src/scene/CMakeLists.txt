file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(kiln_scene STATIC ${sources})
target_link_libraries(kiln_scene PUBLIC kiln_base OpenMP::OpenMP_C)
