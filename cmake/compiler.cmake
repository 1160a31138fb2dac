set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# An installed program finds libraries that are outside the system's folders.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

find_program(CCACHE ccache)
if(CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_CURRENT_LIST_DIR}/cached-compile ${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -fno-math-errno)
# GCC collects its own garbage far too eagerly for large units; this saves an eighth of the build.
add_compile_options(-pipe "$<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1048576>")
# The build id is part of every cache key.
add_link_options(-Wl,--build-id)
if(OSCAR_WARNINGS_AS_ERRORS)
    add_compile_options(-Werror)
endif()
if(OSCAR_SANITIZE)
    add_compile_options(-fsanitize=${OSCAR_SANITIZE} -fno-sanitize-recover=all -O1 -g1 -D_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=${OSCAR_SANITIZE})
endif()
