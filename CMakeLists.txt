cmake_minimum_required(VERSION 3.25)
# C is needed by the HDF5 check inside VTK's package.
project(oscar VERSION 0.1.0 LANGUAGES C CXX)

option(OSCAR_TESTS "Build the tests" ON)
option(OSCAR_WARNINGS_AS_ERRORS "Fail the build on any warning" OFF)
option(OSCAR_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)

include(cmake/compiler.cmake)
include(cmake/libraries.cmake)

# One target for each folder. It may include what the folders after USES include; tests/project_test.cpp checks that.
function(oscar_folder name)
    cmake_parse_arguments(ARG "" "" "USES;LIBRARIES" ${ARGN})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
    list(TRANSFORM ARG_USES PREPEND oscar_)
    add_library(oscar_${name} STATIC ${sources})
    target_include_directories(oscar_${name} PUBLIC ${PROJECT_SOURCE_DIR})
    target_link_libraries(oscar_${name} PUBLIC ${ARG_USES} glm::glm PRIVATE fmt::fmt ${ARG_LIBRARIES})
endfunction()

oscar_folder(base LIBRARIES PkgConfig::xxhash FastFloat::fast_float)
oscar_folder(parser USES base LIBRARIES Boost::headers)
oscar_folder(director USES parser)
oscar_folder(stage USES base LIBRARIES TBB::tbb)
oscar_folder(classes USES director stage)
oscar_folder(liaisons USES classes LIBRARIES pugixml::pugixml VTK::FiltersCore VTK::FiltersGeometry VTK::IOXML)
oscar_folder(renderers USES stage
    LIBRARIES embree TBB::tbb OpenGL::EGL VTK::FiltersSources VTK::RenderingOpenGL2)
# Shading is written as many small steps on vectors, which are only quick once they are all inlined.
target_compile_options(oscar_renderers PRIVATE $<$<CONFIG:Release>:-O3>)
oscar_folder(frameclerk USES stage LIBRARIES PkgConfig::zstd)
oscar_folder(recorder USES stage frameclerk LIBRARIES PkgConfig::ffmpeg PkgConfig::pango PNG::PNG TBB::tbb)
oscar_folder(app USES liaisons renderers recorder LIBRARIES CLI11::CLI11 nlohmann_json::nlohmann_json TBB::tbb)
set_source_files_properties(app/command_line.cpp PROPERTIES COMPILE_DEFINITIONS OSCAR_VERSION="${PROJECT_VERSION}")

add_executable(oscar app/main.cpp)
target_link_libraries(oscar PRIVATE oscar_app)

include(GNUInstallDirs)
install(TARGETS oscar)
install(DIRECTORY scripts DESTINATION ${CMAKE_INSTALL_DATADIR}/oscar)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})

if(OSCAR_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
