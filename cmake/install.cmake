# What `cmake --install` and `cpack` hand over. See docs/install.md.

# Debian has an unrelated package called oscar.
set(package oscar-animator)
include(GNUInstallDirs)
set(share ${CMAKE_INSTALL_DATADIR})
set(manual ${share}/doc/${package})

add_custom_command(TARGET oscar POST_BUILD VERBATIM
    BYPRODUCTS usage/oscar.1.gz usage/oscar usage/_oscar usage/oscar.fish
    COMMAND ${CMAKE_COMMAND} -E make_directory usage
    COMMAND oscar help --man | gzip -9n > usage/oscar.1.gz
    COMMAND oscar help --completion bash > usage/oscar
    COMMAND oscar help --completion zsh > usage/_oscar
    COMMAND oscar help --completion fish > usage/oscar.fish)

install(TARGETS oscar)
install(FILES ${PROJECT_BINARY_DIR}/usage/oscar.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/usage/oscar DESTINATION ${share}/bash-completion/completions)
install(FILES ${PROJECT_BINARY_DIR}/usage/oscar.fish DESTINATION ${share}/fish/vendor_completions.d)
# Debian's zsh looks in the first under /usr, and every other in the second.
install(FILES ${PROJECT_BINARY_DIR}/usage/_oscar DESTINATION ${share}/zsh/vendor-completions)
install(FILES ${PROJECT_BINARY_DIR}/usage/_oscar DESTINATION ${share}/zsh/site-functions)
install(DIRECTORY editors scripts DESTINATION ${share}/oscar USE_SOURCE_PERMISSIONS
    PATTERN node_modules EXCLUDE PATTERN __pycache__ EXCLUDE PATTERN *.mp4 EXCLUDE)
install(DIRECTORY editors/vim/ DESTINATION ${share}/nvim/site/pack/oscar/start/oscar)
install(DIRECTORY docs DESTINATION ${manual})
install(FILES CHANGELOG.md README.md DESTINATION ${manual})
install(FILES LICENSE DESTINATION ${manual})
install(FILES docs/credits.md DESTINATION ${manual} RENAME copyright)
# So that the manual's links to the examples hold.
file(CREATE_LINK ../../oscar/scripts ${PROJECT_BINARY_DIR}/scripts_link SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/scripts_link DESTINATION ${manual} RENAME scripts)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME ${package})
set(CPACK_PACKAGE_CONTACT "The OSCAR developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "films from scripts and simulation files")
set(CPACK_PACKAGE_DESCRIPTION "OSCAR turns a short script and the files of a molecular, structural, flow or
robot simulation into a film, with no display or GPU.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS fonts-inter)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libegl-mesa0, libgl1-mesa-dri")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "blender, fonts-noto-cjk, fonts-noto-core, openmpi-bin, povray")
include(CPack)
