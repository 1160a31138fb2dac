# The tests that tools/test-arm builds.
execute_process(COMMAND ${PROJECT_SOURCE_DIR}/tools/drawing-tests --files OUTPUT_VARIABLE sources
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" sources "${sources}")
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB support CONFIGURE_DEPENDS support/*.cpp)

oscar_program(oscar_tests ${sources} ${support})
target_link_libraries(oscar_tests PRIVATE fmt::fmt nlohmann_json::nlohmann_json TBB::tbb GTest::gmock GTest::gtest_main)
oscar_build_quickly(oscar_tests gmock/gmock.h engine/run.hpp engine/shooting/pipeline.hpp)
target_compile_definitions(oscar_tests PRIVATE
    OSCAR_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" OSCAR_BUILD_FOLDER="${PROJECT_BINARY_DIR}")
set_source_files_properties(film/reference_pictures_test.cpp PROPERTIES COMPILE_DEFINITIONS OSCAR_WITHOUT_VTK)
add_dependencies(oscar_tests oscar)
# Emulated, these would be too slow otherwise.
target_compile_options(oscar_renderers PRIVATE -O2)
