# A library that serves one feature sits behind a module, lib/kiln/NAME.so, which base/module.h loads when a
# job needs it. Linked in, these libraries would add their loading time to every start of the program.
#
#   kiln_add_module(NAME SOURCES file... LIBRARIES library...)
add_custom_target(kiln_modules)

function(kiln_add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module "" "" "SOURCES;LIBRARIES")
  set(target kiln_module_${name})
  add_library(${target} MODULE ${module_SOURCES})
  target_link_libraries(${target} PRIVATE kiln_base ${module_LIBRARIES})
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/kiln
    CXX_STANDARD 17 INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${target} LIBRARY DESTINATION lib/kiln)
  add_dependencies(kiln_modules ${target})
endfunction()
