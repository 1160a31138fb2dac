#include "app/command_line/format_files.hpp"

#include <iostream>

#include "app/common/script_files.hpp"
#include "base/encoding.hpp"
#include "base/file.hpp"

namespace oscar::app {
namespace {

/// False if the file needs formatting and `may_change` is false.
bool format_file(const std::string& path, bool may_change, Console& console) {
    const std::shared_ptr<const Source> source = read_script(path);
    const std::string text = formatted(source);
    if (path == "-" && may_change) std::cout << text;
    if (text == source->text || (path == "-" && may_change)) return true;
    if (!may_change) {
        console.print(Error("this is not formatted").in_file(source->name).report());
        return false;
    }
    const std::string old = read_file(path);
    rewrite_file(path, (old.starts_with("\uFEFF") ? "\uFEFF" : "") + text);
    if (const std::string_view encoding = encoding_of(old); encoding != utf8_encoding) {
        const std::string name = encoding == windows_encoding ? "Windows-1252" : "UTF-16";
        console.print(
            Diagnostic("this was " + name + ", and is now UTF-8").in_file(path).report(Severity::note));
    }
    return true;
}

}  // namespace

bool format_files(const CommandLine& line, Console& console) {
    bool all_succeeded = true;
    for (const std::string& path : line.files_to_format) {
        try {
            all_succeeded = format_file(path, !line.only_checks_format, console) && all_succeeded;
        } catch (const Error& error) {
            if (error.kind == Error::Kind::interrupted) throw;
            console.print(error.report());
            all_succeeded = false;
        }
    }
    return all_succeeded;
}

}  // namespace oscar::app
