cmake_minimum_required(VERSION 3.25)
# C is needed by the HDF5 check inside VTK's package.
project(oscar VERSION 0.1.0 LANGUAGES C CXX)

option(OSCAR_TESTS "Build the tests" OFF)
option(OSCAR_FUZZ "Link the fuzzing targets with libFuzzer; see tools/fuzz" OFF)
option(OSCAR_QUICK_BUILD "Precompile headers, and compile files in groups; see cmake/quick_build.cmake" ON)
option(OSCAR_WARNINGS_AS_ERRORS "Fail the build on any warning" OFF)
option(OSCAR_OWN_VECTORS_ONLY "Compile vector code for this processor alone; see cmake/vector_targets.cmake" OFF)
option(OSCAR_DRAWING_TESTS_ONLY "Build no more than the drawing tests need; see tools/test-arm" OFF)
set(OSCAR_SANITIZE "" CACHE STRING "The sanitizers to build with: address,undefined or thread")

include(cmake/compiler.cmake)
include(cmake/libraries.cmake)

# A part that is loaded when it is first called: see base/late_library.hpp.
function(oscar_late_library name)
    cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
    list(TRANSFORM ARG_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/)
    set(late_sources ${late_sources} ${ARG_SOURCES} PARENT_SCOPE)
    if(name IN_LIST omitted_late_libraries)
        add_library(late_${name} MODULE EXCLUDE_FROM_ALL ${ARG_SOURCES})
        return()
    endif()
    add_library(late_${name} MODULE ${ARG_SOURCES})
    target_include_directories(late_${name} PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_libraries(late_${name} PRIVATE glm::glm fmt::fmt ${ARG_LIBRARIES})
    set_target_properties(late_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY lib/oscar)
    install(TARGETS late_${name} DESTINATION lib/oscar)
    set(late_libraries ${late_libraries} late_${name} PARENT_SCOPE)
endfunction()

# One target for each folder. It may include what the folders after USES include; tests/layers_test.cpp checks that.
function(oscar_folder name)
    cmake_parse_arguments(ARG "" "" "USES;LIBRARIES" ${ARGN})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
    list(REMOVE_ITEM sources ${PROJECT_SOURCE_DIR}/app/main.cpp ${late_sources} ${vector_sources})
    list(TRANSFORM ARG_USES PREPEND oscar_)
    add_library(oscar_${name} OBJECT ${sources})
    set_target_properties(oscar_${name} PROPERTIES OPTIMIZE_DEPENDENCIES ON)
    target_include_directories(oscar_${name} PUBLIC ${PROJECT_SOURCE_DIR})
    target_link_libraries(oscar_${name} PUBLIC ${ARG_USES} glm::glm PRIVATE fmt::fmt ${ARG_LIBRARIES})
    set(folders ${folders} oscar_${name} PARENT_SCOPE)
endfunction()

# A program with all of OSCAR in it, which the late libraries can call back into. It finds them by its run path:
# below its own folder as built, and beside that folder as installed or for the tests.
function(oscar_program name)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE ${folders})
    set_target_properties(${name} PROPERTIES ENABLE_EXPORTS ON BUILD_WITH_INSTALL_RPATH ON
        INSTALL_RPATH "$ORIGIN/lib/oscar;$ORIGIN/../lib/oscar")
    add_dependencies(${name} ${late_libraries})
endfunction()

file(GLOB field_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} formats/fields/exodus/*.cpp formats/fields/hdf/*.cpp)
list(FILTER field_sources EXCLUDE REGEX _scan.cpp$)
oscar_late_library(fields SOURCES ${field_sources} LIBRARIES ${hdf5_library} PkgConfig::netcdf pugixml::pugixml)
oscar_late_library(cells SOURCES geometry/meshes/vtk_ideal_cell.cpp LIBRARIES VTK::CommonDataModel)
file(GLOB opengl_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} renderers/vtk/*.cpp)
oscar_late_library(opengl SOURCES ${opengl_sources}
    LIBRARIES OpenGL::EGL TBB::tbb VTK::FiltersSources VTK::RenderingOpenGL2)
file(GLOB model_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} formats/models/scenes/*.cpp)
oscar_late_library(models SOURCES ${model_sources}
    LIBRARIES Boost::headers nlohmann_json::nlohmann_json PkgConfig::draco PkgConfig::models pugixml::pugixml)
if(gecode_headers)
    oscar_late_library(solver SOURCES classes/constraints/gecode_search.cpp LIBRARIES ${gecode_libraries})
else()
    list(APPEND late_sources ${PROJECT_SOURCE_DIR}/classes/constraints/gecode_search.cpp)
endif()
oscar_late_library(mpi SOURCES engine/cluster/mpi_ranks.cpp LIBRARIES MPI::MPI_C)
target_compile_definitions(late_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
oscar_late_library(urdf SOURCES formats/mechanisms/urdf.cpp LIBRARIES PkgConfig::urdf pugixml::pugixml)
oscar_late_library(window SOURCES app/window/x_window.cpp LIBRARIES PkgConfig::x11)
oscar_late_library(archive SOURCES formats/input/decompressing_reader.cpp LIBRARIES PkgConfig::archive)
oscar_late_library(hdf SOURCES formats/detection/hdf_names.cpp LIBRARIES ${hdf5_library})
file(GLOB painting_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} recorder/painting/*.cpp)
oscar_late_library(text SOURCES ${painting_sources} LIBRARIES PkgConfig::pango)
file(GLOB video_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} recorder/video/*.cpp)
oscar_late_library(video SOURCES ${video_sources} LIBRARIES PkgConfig::ffmpeg PkgConfig::imagequant)

oscar_folder(base LIBRARIES PkgConfig::xxhash FastFloat::fast_float hwy::hwy Iconv::Iconv PNG::PNG TBB::tbb)
oscar_folder(parser USES base LIBRARIES Boost::headers)
oscar_folder(director USES parser)
oscar_folder(stage USES base)
oscar_folder(geometry USES stage LIBRARIES Boost::headers ${gemmi_library} hwy::hwy PkgConfig::qhull TBB::tbb)
oscar_folder(formats USES geometry
    LIBRARIES Boost::headers FastFloat::fast_float ${gemmi_library} hwy::hwy nlohmann_json::nlohmann_json PkgConfig::deflate
    PkgConfig::lz4 PkgConfig::lzma PkgConfig::zstd pugixml::pugixml TBB::tbb ZLIB::ZLIB)
set_source_files_properties(formats/particles/cif_block.cpp PROPERTIES COMPILE_OPTIONS -std=c++17 SKIP_PRECOMPILE_HEADERS ON)
oscar_folder(classes USES director geometry)
oscar_folder(liaisons USES classes formats LIBRARIES Boost::headers PkgConfig::ode)
include(cmake/vector_units.cmake)
oscar_vector_units(renderers/tracing renderers/raster renderers/occlusion renderers/lines renderers/raytracer
    renderers/pathtracer renderers/blur renderers/shading renderers/volumes)
oscar_folder(renderers USES geometry LIBRARIES embree hwy::hwy nlohmann_json::nlohmann_json TBB::tbb)
target_sources(oscar_renderers PRIVATE ${vector_units})
oscar_folder(frameclerk USES stage LIBRARIES PkgConfig::zstd PkgConfig::sqlite)
oscar_folder(recorder USES stage frameclerk LIBRARIES hwy::hwy TBB::tbb ZLIB::ZLIB)
set_source_files_properties(recorder/pixels.cpp recorder/yuv.cpp PROPERTIES COMPILE_OPTIONS -O3)
oscar_folder(engine USES liaisons renderers recorder LIBRARIES TBB::tbb)
set(app_libraries Boost::headers CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::edit PkgConfig::jpeg TBB::tbb)
oscar_folder(app USES engine LIBRARIES ${app_libraries})
# The front ends mostly wait for people or for the engine, and -O1 builds them sooner.
target_compile_options(oscar_app PRIVATE $<$<CONFIG:Release>:-O1>)
file(GLOB page_files CONFIGURE_DEPENDS app/studio/page/*)
add_custom_command(OUTPUT studio_page.cpp DEPENDS ${page_files} cmake/embed_page.cmake
    COMMAND ${CMAKE_COMMAND} -D folder=${PROJECT_SOURCE_DIR}/app/studio/page -D output=studio_page.cpp
    -P ${PROJECT_SOURCE_DIR}/cmake/embed_page.cmake)
target_sources(oscar_app PRIVATE studio_page.cpp)
set_source_files_properties(app/command_line/arguments/version.cpp recorder/recorder.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
    COMPILE_DEFINITIONS "OSCAR_VERSION=\"${PROJECT_VERSION}\";OSCAR_LIBRARIES=\"${library_versions}\"")

oscar_program(oscar app/main.cpp)
include(cmake/quick_build.cmake)
include(cmake/install.cmake)

# The peer in bench/physics.
add_executable(bare_ode bench/bare_ode.cpp)
target_link_libraries(bare_ode PRIVATE PkgConfig::ode)

if(OSCAR_FUZZ)
    add_executable(fuzz_scripts tests/fuzz/script_fuzzer.cpp tests/fuzz/script_mutator.cpp)
    add_executable(fuzz_readers tests/fuzz/reader_fuzzer.cpp tests/fuzz/reader_targets.cpp)
    foreach(target fuzz_scripts fuzz_readers)
        target_link_libraries(${target} PRIVATE oscar_base oscar_parser oscar_director oscar_stage oscar_geometry oscar_formats oscar_classes oscar_liaisons)
        target_link_options(${target} PRIVATE -fsanitize=fuzzer)
    endforeach()
    target_link_libraries(fuzz_scripts PRIVATE oscar_renderers oscar_frameclerk oscar_recorder oscar_engine)
else()
    # Compiled but not linked, so that the linter and the warnings see it.
    add_library(reader_fuzzer OBJECT tests/fuzz/reader_fuzzer.cpp)
    target_include_directories(reader_fuzzer PRIVATE ${PROJECT_SOURCE_DIR})
endif()

if(OSCAR_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
