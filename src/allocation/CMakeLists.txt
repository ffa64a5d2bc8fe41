add_library(kiln_allocation STATIC light_paths.c pilot.c plan.c samples.c)
target_link_libraries(kiln_allocation PUBLIC kiln_base)
