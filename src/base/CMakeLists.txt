file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(kiln_base STATIC ${sources})
target_link_libraries(kiln_base PUBLIC kiln_settings ${CMAKE_DL_LIBS})
