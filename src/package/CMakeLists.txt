# What is installed beside the program, and the packages of it all.
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(made ${CMAKE_CURRENT_BINARY_DIR})

set(generated coalex.bash coalex.zsh coalex.fish coalex.1.scd)
foreach(name IN LISTS generated)
  add_custom_command(OUTPUT ${made}/${name}
                     COMMAND coalex --fill-template ${here}/${name} ${made}/${name}
                     DEPENDS coalex ${here}/${name} VERBATIM)
endforeach()

find_program(SCDOC scdoc)
if(SCDOC)
  add_custom_command(OUTPUT ${made}/coalex.1.gz ${made}/coalex.1
                     COMMAND ${CMAKE_COMMAND} -DSCDOC=${SCDOC} -DSOURCE=coalex.1.scd
                             -DPAGE=coalex.1 -P ${here}/manual.cmake
                     DEPENDS ${made}/coalex.1.scd manual.cmake VERBATIM)
  list(APPEND generated coalex.1.gz)
  install(FILES ${made}/coalex.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
else()
  message(STATUS "No scdoc: skipping the manual page")
endif()
list(TRANSFORM generated PREPEND ${made}/)
add_custom_target(manual_and_completions ALL DEPENDS ${generated})

set(share ${CMAKE_INSTALL_DATADIR})
install(FILES ${made}/coalex.bash DESTINATION ${share}/bash-completion/completions RENAME coalex)
install(FILES ${made}/coalex.zsh DESTINATION ${share}/zsh/site-functions RENAME _coalex)
install(FILES ${made}/coalex.fish DESTINATION ${share}/fish/vendor_completions.d)
# doc/ stays a folder, so that the README's links hold.
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/doc TYPE DOC)

set(CPACK_GENERATOR TGZ DEB)

set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PRE_BUILD_SCRIPTS ${here}/debian_layout.cmake)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "terminal explorer of CUDA memory coalescing")
set(CPACK_PACKAGE_DESCRIPTION
    "Draws a warp's addresses on their cache lines beside the measured bandwidth.
Without an NVIDIA driver and NVRTC it still draws, counts and predicts.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The coalex project")
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# NVIDIA's libraries are opened at run time, so they are not among those that this finds.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
