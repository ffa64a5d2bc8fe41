add_executable(scheduler_simulation scheduler_simulation.c scheduler_costs.c)
target_link_libraries(scheduler_simulation PRIVATE kiln_run MPI::MPI_C)

add_executable(cumulus_grid cumulus_grid.c)
target_link_libraries(cumulus_grid PRIVATE kiln_scene)
