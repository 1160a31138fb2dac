# Most of a cold build would go on parsing the same headers, and on compiling the same templates, once for each file.

# A few files of one folder make a unit. They go by count and not by size, so that no edit regroups them.
function(oscar_group_sources target)
    set(files_in_a_unit 10)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
        cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE folder)
        cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
        cmake_path(GET folder PARENT_PATH folder)
        string(MAKE_C_IDENTIFIER "${folder}" folder)
        math(EXPR unit "(0${count_in_${folder}}) / ${files_in_a_unit}")
        math(EXPR count_in_${folder} "0${count_in_${folder}} + 1")
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder}_${unit})
    endforeach()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    # Each of its files is then included, and GCC takes its private types for those of a header.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

# Warnings in a precompiled header are silenced, so a target lists only those of libraries and of the folders below it.
function(oscar_build_quickly target)
    if(NOT OSCAR_QUICK_BUILD)
        return()
    endif()
    oscar_group_sources(${target})
    if(NOT ARGN)
        return()
    endif()
    set(headers algorithm array cmath filesystem functional map memory mutex optional set span string unordered_map vector
        fmt/core.h ${ARGN})
    list(TRANSFORM headers REPLACE "(.+)" "<\\1>")
    target_precompile_headers(${target} PRIVATE ${headers})
endfunction()

# These include themselves once for each instruction set.
set_source_files_properties(formats/text/plain_rows.cpp recorder/pixels.cpp recorder/yuv.cpp
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

oscar_build_quickly(oscar_base)
oscar_build_quickly(oscar_director base/error.hpp base/math.hpp)
# The interpreter's loop inlines all that it can see, so its unit holds just what it should.
set_source_files_properties(director/dispatch.cpp director/execute.cpp PROPERTIES UNITY_GROUP interpreter)
oscar_build_quickly(oscar_stage base/error.hpp base/math.hpp)
oscar_build_quickly(oscar_geometry base/error.hpp stage/data/geometry.hpp)
oscar_build_quickly(oscar_formats base/error.hpp stage/data/geometry.hpp)
oscar_build_quickly(oscar_engine director/director.hpp stage/film_results.hpp formats/library/data_library.hpp)
oscar_build_quickly(oscar_classes director/native/class_builder.hpp stage/film_results.hpp geometry/store/geometry_store.hpp)
oscar_build_quickly(oscar_liaisons director/native/class_builder.hpp stage/film_results.hpp formats/library/data_library.hpp)
oscar_build_quickly(oscar_renderers stage/data/geometry.hpp stage/shot.hpp)
oscar_build_quickly(oscar_recorder)
oscar_build_quickly(oscar_app director/director.hpp stage/film_results.hpp formats/library/data_library.hpp nlohmann/json.hpp)
oscar_build_quickly(oscar_frameclerk)
oscar_build_quickly(late_fields)
oscar_build_quickly(late_opengl)
oscar_build_quickly(late_video)
oscar_build_quickly(late_text)
