# A user's project, which install.sh builds against an installed copy. It sets VERSION to the header's.
cmake_minimum_required(VERSION 3.19)
project(caller C Fortran)

foreach(unfit IN ITEMS "99" "0.0.1...0.0.2" "0.0.1...<${VERSION}" "0.0.1;EXACT")
  find_package(ixview ${unfit} QUIET)
  if(ixview_FOUND)
    message(FATAL_ERROR "${ixview_VERSION} was taken for ${unfit}")
  endif()
endforeach()
foreach(fit IN ITEMS "" "0.0.1" "0.0.1...${VERSION}" "${VERSION};EXACT")
  find_package(ixview ${fit} REQUIRED)
endforeach()

add_executable(shared ../../../examples/demo.c)
target_link_libraries(shared PRIVATE ixview::ixview)

add_executable(static ../../../examples/demo.c)
target_link_libraries(static PRIVATE ixview::ixview_static)

add_executable(assemble ../../../examples/assemble.f90 ${ixview_FORTRAN_SOURCE})
target_link_libraries(assemble PRIVATE ixview::ixview)
