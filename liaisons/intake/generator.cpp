#include <filesystem>

#include "director/compiler.hpp"
#include "director/native/class_builder.hpp"
#include "director/tasks.hpp"
#include "liaisons/intake/input_files.hpp"
#include "parser/formatter.hpp"

namespace oscar::liaisons {
namespace {

class Generator final : public Object {
public:
    static constexpr const char* class_name = "GENERATOR";

    std::string script() const {
        InputFiles inputs;
        for (const FileName& file : files()) {
            // The reader is given these as a script would be, so they must not depend on its folder.
            inputs.files.push_back(std::filesystem::absolute(file.path));
            inputs.script_names.push_back(file.typed);
        }
        if (inputs.files.empty()) throw Error(description() + " has no `files=`").at(made_at());
        return parser::format_script(
            std::make_shared<Source>(Source{"<generated script>", inputs.script(director())}));
    }
    Value start() { return run(script()); }
    Value build() {
        std::string text = script();
        return run(text.replace(text.rfind("start!;"), std::string::npos, ";"));
    }

    Slot<std::vector<FileName>> files;

private:
    Value run(const std::string& text) {
        return run_in_turn(
            director().heap,
            {compile_script(director(), source_in_text(director(), Text(text), "<generated script>"))}, this);
    }
};

}  // namespace

void declare_generator(Director& director) {
    ClassBuilder<Generator>(director, "OBJECT",
                            "Writes the script of a first film of some data, as `oscar new` does.")
        .slot("files", &Generator::files, "The data, such as a URDF file and a log of its joints.")
        .method("script?", &Generator::script, "The script's text.")
        .method("build!", &Generator::build,
                "Makes its objects, and leaves its scene `film` to be changed and started.")
        .method("start!", &Generator::start, "Runs all of it.");
}

}  // namespace oscar::liaisons
