#include <fmt/core.h>

#include <filesystem>

#include "base/atomic_file.hpp"
#include "base/file.hpp"
#include "base/run_files.hpp"
#include "base/text.hpp"
#include "director/client_code.hpp"
#include "director/compiler.hpp"
#include "director/interpreter.hpp"
#include "director/native/class_builder.hpp"
#include "director/output.hpp"
#include "director/saving/saved_script.hpp"
#include "director/tasks.hpp"
#include "parser/parser.hpp"

// Classes that let a script reach the language itself.

namespace oscar::classes {
namespace {

class Parser final : public Object {
public:
    static constexpr const char* class_name = "PARSER";

    Value parse(const Value& text) {
        return run_in_turn(director().heap, {compile_script(director(), source_of(text, "`parse:`"))}, this);
    }
    Value evaluate(const Value& text) {
        const auto source = source_of(text, "`evaluate:`");
        return call_later(director().heap,
                          *compile_expression(director(), source, parser::parse_expression(source)), this,
                          {});
    }

private:
    std::shared_ptr<const Source> source_of(const Value& text, const char* selector) const {
        const auto* given = resolved(text).as<Text>();
        if (given == nullptr) throw wrong_type(selector, "text", text);
        return source_in_text(director(), *given, "<parsed text>");
    }
};

class DirectorObject final : public Object {
public:
    static constexpr const char* class_name = "DIRECTOR";

    std::vector<Object*> objects() const { return instances(director().find_class(Object::class_name)); }
    std::vector<Object*> instances(const Class* type) const {
        std::vector<Object*> found = director().live_objects(*type);
        // An unnamed object may be garbage that is not collected yet, and a script must not be able to tell.
        const std::vector<Object*> kept = director().kept<Object>();
        const auto is_older = [](const Object* a, const Object* b) { return a->serial() < b->serial(); };
        std::erase_if(found, [&](const Object* object) {
            return object->name().empty() && !std::binary_search(kept.begin(), kept.end(), object, is_older);
        });
        return found;
    }
    std::vector<Class*> classes() const { return director().classes(); }
    std::vector<std::string> variables() const {
        std::vector<std::string> names = director().globals.names(Global::Kind::variable);
        std::sort(names.begin(), names.end());
        return names;
    }
    std::string script() const { return saved(std::filesystem::current_path()).text; }

    std::vector<std::string> unsaved() const { return saved(std::filesystem::current_path()).unsaved; }

    void save(const FutureFileName& file) const {
        if (director().options.safe) throw Error("--safe allows no writing of files");
        forbid_client_call(director(), "write a file");
        const SavedScript script = saved(std::filesystem::absolute(file.path).parent_path());
        claim(file.path);
        if (!director().output().is_muted) write_file(file.path, script.text);
        if (script.unsaved.empty()) return;
        Diagnostic warning(fmt::format("{} lacks {}", file.typed, counted(script.unsaved.size(), "thing")));
        constexpr std::size_t max_listed = 5;
        for (std::size_t i = 0; i < std::min(script.unsaved.size(), max_listed); ++i)
            warning = std::move(warning).hint(script.unsaved[i]);
        director().warn(std::move(warning).hint(
                            script.unsaved.size() > max_listed ? "its first lines name the rest" : ""),
                        director().current_span());
    }

    Value find(const std::string& name) const {
        const Global& global = director().globals[name];
        const Value value = global.value();
        return global.is_known() ? value : Value();
    }

private:
    /// Claims `path` for writing. Only an earlier saved script may be replaced, and not the one being run,
    /// which has become the user's own.
    void claim(const std::string& path) const {
        const UntrackedReads unnoted_reads;
        std::error_code missing;
        if (std::filesystem::file_size(path, missing) > 0 && !missing) {
            const SourceSpan script = director().interpreter().outermost_span();
            if (File::open(path).read(0, saved_script_heading.size()) != saved_script_heading ||
                (script.source && std::filesystem::equivalent(script.source->name, path, missing)))
                throw Error("`save:` replaces only what it has written itself")
                    .in_file(path)
                    .hint("choose another name");
            allow_rewrite(path);
        }
        claim_output(path, "a saved script");
    }

    SavedScript saved(const std::filesystem::path& folder) const {
        SlotBase::forbid_in_binding("save the objects");
        return save_objects(director(), folder.string());
    }
};

}  // namespace

void declare_reflection(Director& director) {
    ClassBuilder<Parser>(director, "OBJECT", "Runs text as part of the script.")
        .method("parse: text", &Parser::parse,
                "Runs statements, as if they stood at the top level. They can `wait`.")
        .method("evaluate: text", &Parser::evaluate, "The value of an expression.");
    ClassBuilder<DirectorObject>(director, "OBJECT", "Tells what exists.")
        .method("objects?", &DirectorObject::objects,
                "The objects that have a name or are part of the picture, oldest first.")
        .method("instances: class", &DirectorObject::instances,
                "Those of them that are of a class or its subclasses.")
        .method("classes?", &DirectorObject::classes, "Every class, those of scripts too.")
        .method("variables?", &DirectorObject::variables, "The names of the top-level variables.")
        .method("find: name", &DirectorObject::find,
                "The object, class or variable of a name; nil if there is none.")
        .method("save: file", &DirectorObject::save,
                "Writes a script that makes all objects, classes, functions and variables as they are now.")
        .method("script?", &DirectorObject::script, "The text of that script.")
        .method("unsaved?", &DirectorObject::unsaved, "What it cannot hold, in words.");
}

}  // namespace oscar::classes
