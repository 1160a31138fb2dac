# cmake -D folder=... -D output=... -P embed_page.cmake: writes the studio's page as C++, so the program needs no files.
file(GLOB names RELATIVE ${folder} ${folder}/*.html ${folder}/*.css ${folder}/*.js ${folder}/*.svg)
set(code "#include <optional>\n#include <string_view>\n\nnamespace oscar::app {\n\n")
string(APPEND code "std::optional<std::string_view> page_file(std::string_view name) {\n")
foreach(name ${names})
    file(READ ${folder}/${name} content)
    string(APPEND code "    if (name == \"${name}\") return R\"page(${content})page\";\n")
endforeach()
file(WRITE ${output} "${code}    return std::nullopt;\n}\n\n}  // namespace oscar::app\n")
