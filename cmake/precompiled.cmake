# Most of a cold build would go on parsing the same headers. Warnings in a precompiled header are silenced, so a target
# lists only those of libraries and of the folders below it. tools/lint reads each file without them.
function(oscar_precompile target)
    set(headers algorithm array cmath filesystem functional map memory mutex optional set span string unordered_map vector
        fmt/core.h ${ARGN})
    list(TRANSFORM headers REPLACE "(.+)" "<\\1>")
    target_precompile_headers(${target} PRIVATE ${headers})
endfunction()

oscar_precompile(oscar_base)
oscar_precompile(oscar_director base/error.hpp base/math.hpp)
oscar_precompile(oscar_stage base/error.hpp base/math.hpp)
oscar_precompile(oscar_classes director/objects/class_builder.hpp stage/production.hpp)
oscar_precompile(oscar_liaisons director/objects/class_builder.hpp stage/production.hpp)
oscar_precompile(oscar_renderers stage/geometry/geometry.hpp stage/shot.hpp)
oscar_precompile(oscar_recorder base/error.hpp stage/shot.hpp)
oscar_precompile(oscar_app director/director.hpp stage/production.hpp)
oscar_precompile(oscar_app_patient director/director.hpp stage/production.hpp nlohmann/json.hpp)
oscar_precompile(late_fields stage/data/format.hpp)
oscar_precompile(late_text base/error.hpp stage/shot.hpp)
