# What `cmake --install` and `cpack` deliver.

# The program links the folders' libraries itself. libkiln holds the same code and shows only the public API.
add_library(libkiln SHARED
  $<TARGET_OBJECTS:kiln_result> $<TARGET_OBJECTS:kiln_run> $<TARGET_OBJECTS:kiln_validate>)
target_link_libraries(libkiln PRIVATE kiln_validate)
target_include_directories(libkiln INTERFACE $<INSTALL_INTERFACE:include>)
target_link_options(libkiln PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(libkiln PROPERTIES
  OUTPUT_NAME kiln EXPORT_NAME kiln LINKER_LANGUAGE C LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
add_dependencies(libkiln kiln_modules)

# Libraries from a cluster's modules or from conda are found again without their environment.
set_target_properties(kiln libkiln PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

# Always lib/, since that is where base/module.c looks.
install(TARGETS kiln RUNTIME DESTINATION bin)
install(TARGETS libkiln EXPORT kiln LIBRARY DESTINATION lib)
install(DIRECTORY ../include/kiln DESTINATION include)
install(DIRECTORY ../jobs ../slurm ../examples DESTINATION share/kiln USE_SOURCE_PERMISSIONS)
install(DIRECTORY ../docs DESTINATION share/doc/kiln)
install(FILES ../CHANGELOG.md ../LICENSE DESTINATION share/doc/kiln)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME kiln)

install(CODE "set(program \"$<TARGET_FILE:kiln>\")\nset(manual \"${CMAKE_CURRENT_BINARY_DIR}/kiln.1\")")
install(SCRIPT write_manual.cmake)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/kiln.1 DESTINATION share/man/man1)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(kiln-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT kiln NAMESPACE kiln:: FILE kiln-config.cmake DESTINATION lib/cmake/kiln)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/kiln-config-version.cmake DESTINATION lib/cmake/kiln)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_CONTACT "The kiln authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
include(CPack)
