find_package(GTest REQUIRED)
if(OSCAR_DRAWING_TESTS_ONLY)
    include(drawing_only.cmake)
    return()
endif()
find_package(rapidcheck REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/reader_fuzzer.cpp$|/against_vtk/")

oscar_program(oscar_tests ${sources})
target_link_libraries(oscar_tests PRIVATE rapidcheck PkgConfig::netcdf fmt::fmt nlohmann_json::nlohmann_json TBB::tbb GTest::gmock GTest::gtest_main)
# The tests' own code need not be quick, and builds in half the time unoptimised.
target_compile_options(oscar_tests PRIVATE -O0)
oscar_build_quickly(oscar_tests gmock/gmock.h engine/run.hpp engine/shooting/pipeline.hpp)
set_source_files_properties(support/workspace.cpp PROPERTIES COMPILE_DEFINITIONS
    "OSCAR_SOURCE_FOLDER=\"${PROJECT_SOURCE_DIR}\";OSCAR_BUILD_FOLDER=\"${PROJECT_BINARY_DIR}\"")
add_dependencies(oscar_tests oscar)

# Only these see VTK's headers.
file(GLOB vtk_sources CONFIGURE_DEPENDS against_vtk/*.cpp)
add_library(tests_against_vtk OBJECT ${vtk_sources})
target_include_directories(tests_against_vtk PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(tests_against_vtk PRIVATE -O0)
target_link_libraries(tests_against_vtk PRIVATE glm::glm GTest::gtest TBB::tbb VTK::FiltersCore VTK::FiltersFlowPaths
    VTK::FiltersGeneral)
target_link_libraries(oscar_tests PRIVATE tests_against_vtk)

# Two halves, to be run side by side.
foreach(half 0 1)
    add_test(NAME half_${half} COMMAND oscar_tests --gtest_brief=1)
    set_property(TEST half_${half} PROPERTY ENVIRONMENT GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=${half}
        # GCC 12's leak checker misreads the thread-local blocks of libraries that are loaded late, and then crashes.
        ASAN_OPTIONS=intercept_tls_get_addr=0
        LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/known_leaks.txt:print_suppressions=0)
endforeach()
