file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(kiln_input STATIC ${sources})
target_link_libraries(kiln_input PUBLIC kiln_scene PRIVATE PkgConfig::YAML)

# Each *.cmake file here finds the library for one file format, and adds what uses it.
file(GLOB formats CONFIGURE_DEPENDS *.cmake)
foreach(format ${formats})
  include(${format})
endforeach()
