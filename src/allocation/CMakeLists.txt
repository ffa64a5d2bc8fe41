add_library(kiln_allocation STATIC guiding_lobes.c guiding_map.c guiding_samples.c light_paths.c manifolds.c pilot.c plan.c samples.c)
target_link_libraries(kiln_allocation PUBLIC kiln_base)
