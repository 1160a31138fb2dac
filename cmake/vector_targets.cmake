# The instruction sets that Highway compiles vector code for. base/vector_targets.cpp chooses one at run time.

# Others would add more to the build than to the speed.
set(targets HWY_AVX3 HWY_AVX2 HWY_EMU128 HWY_SCALAR)
if(hwy_VERSION VERSION_GREATER_EQUAL 1.0.5)
    list(APPEND targets HWY_SSE2 HWY_NEON_WITHOUT_AES)
else()
    list(APPEND targets HWY_SSE4 HWY_NEON)
endif()
list(JOIN targets "|" targets)
set(definitions "HWY_DISABLED_TARGETS=~(${targets})")

# The linter and the sanitizers see the same code with one, in a third of the time.
if(OSCAR_OWN_VECTORS_ONLY)
    list(APPEND definitions HWY_COMPILE_ONLY_STATIC)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -march=native -dM -E -x c++ /dev/null OUTPUT_VARIABLE macros)
    if(macros MATCHES __AVX512VL__)
        list(APPEND definitions HWY_BASELINE_TARGETS=HWY_AVX3)
    elseif(macros MATCHES __AVX2__)
        list(APPEND definitions HWY_BASELINE_TARGETS=HWY_AVX2)
    endif()
endif()

target_compile_definitions(hwy::hwy INTERFACE ${definitions})
