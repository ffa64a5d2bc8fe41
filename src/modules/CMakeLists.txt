# One module for each optional library. A module may use base/ and the types of scene/.
enable_language(CXX)

pkg_check_modules(OIIO IMPORTED_TARGET OpenImageIO)
if(OIIO_FOUND)
  kiln_add_module(images SOURCES images.cpp LIBRARIES PkgConfig::OIIO)
endif()

pkg_check_modules(ASSIMP IMPORTED_TARGET assimp)
if(ASSIMP_FOUND)
  kiln_add_module(meshes SOURCES meshes.c LIBRARIES PkgConfig::ASSIMP)
endif()
