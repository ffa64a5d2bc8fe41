add_library(kiln_allocation STATIC light_paths.c manifolds.c pilot.c plan.c samples.c)
target_link_libraries(kiln_allocation PUBLIC kiln_base)
