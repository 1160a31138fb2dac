# Highway compiles a file once for each instruction set, by including it again. Each of these folders becomes one such
# file, so that its short functions on vectors are inlined throughout. See renderers/tracing/lanes.hpp.
function(oscar_vector_units)
    set(options $<$<CONFIG:Release>:-O3>)
    if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
        # By itself GCC finds short functions on vectors too large to inline.
        if(NOT OSCAR_SANITIZE)
            list(APPEND options --param=max-inline-insns-single=400 --param=large-stack-frame-growth=5000
                --param=inline-unit-growth=300 --param=large-function-growth=600)
        endif()
        if(NOT OSCAR_QUICK_BUILD)
            list(APPEND options -Wno-subobject-linkage) # as in quick_build.cmake
        endif()
        if(CMAKE_SYSTEM_PROCESSOR MATCHES x86_64)
            list(APPEND options -mmove-max=512 -mstore-max=512) # or it copies vectors in pieces
        endif()
    endif()
    if(OSCAR_SANITIZE MATCHES address)
        # These checks keep every temporary vector in memory, and make a unit take minutes to compile.
        list(APPEND options -fno-sanitize-address-use-after-scope
            -fno-sanitize=alignment,null,object-size,pointer-overflow,vptr)
    endif()
    foreach(folder IN LISTS ARGN)
        file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
        list(APPEND vector_sources ${sources})
        list(TRANSFORM sources REPLACE "(.+)" "#include \"\\1\"\n")
        list(JOIN sources "" includes)
        set(unit ${PROJECT_BINARY_DIR}/vector_units/${folder}.cpp)
        file(CONFIGURE OUTPUT ${unit} CONTENT
            "#define HWY_TARGET_INCLUDE \"${unit}\"\n#include <hwy/foreach_target.h>\n${includes}")
        set_source_files_properties(${unit} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON
            COMPILE_OPTIONS "${options}")
        list(APPEND vector_units ${unit})
    endforeach()
    set(vector_sources ${vector_sources} PARENT_SCOPE)
    set(vector_units ${vector_units} PARENT_SCOPE)
endfunction()
