file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(kiln ${sources})
target_link_libraries(kiln PRIVATE kiln_run kiln_validate)
