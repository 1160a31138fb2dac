#pragma once

#include <iosfwd>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <typeindex>

#include "base/child_process.hpp"
#include "base/noise.hpp"
#include "director/bytecode/message.hpp"
#include "director/globals.hpp"
#include "director/object.hpp"
#include "director/values/heap.hpp"

namespace oscar {

class Causes;
class Interpreter;
class Notices;
class Output;
class Schedule;

/// Owns a script's world and delivers its messages. One thread has one director at a time.
class Director {
public:
    struct Options {
        std::map<std::string, std::string> definitions;  ///< From -D: text for top-level variables.
        bool safe = false;                               ///< No commands, and no writing of files.
        std::optional<std::int64_t> most_steps;          ///< See director/values/budget.hpp.
    };

    Director(Output& printed, Notices& warnings, Options chosen);
    Director(const Director&) = delete;
    Director& operator=(const Director&) = delete;
    ~Director();

    /// For the few places that have only a value in hand, such as the conversion of an argument.
    static Director& current();

    /// Parses, compiles and runs a script.
    void run(const std::shared_ptr<const Source>& source);
    /// Delivers a message and gives its result. It may run script code, and so collect garbage.
    Value send(const Value& receiver, const Message& message, const Value& argument = {});
    Value send(const Value& receiver, std::string_view selector, const Value& argument = {});

    Class& define_class(const std::string& name, const Class* parent, std::string help, Global::Kind kind);
    /// The built-in class, even if a script has taken its name; or else a script's. Null if there is none.
    Class* find_class(std::string_view name) const;
    const std::vector<Class*>& classes() const { return classes_; }

    /// A new object of a class, or a copy of an object. A script class's `init` is the caller's to run.
    Object& make(Object& model, const std::string& name = "");
    /// A new object of the built-in class that `T` declares.
    template <class T>
    T& make(const char* class_name = T::class_name) {
        return static_cast<T&>(make_built_in(class_name));
    }
    void remove(Object& object);
    /// How many objects have been deleted.
    std::uint64_t deletions() const { return deletions_; }
    /// See Object::is_retired.
    void retire(Object& object);
    /// The objects of a class and its subclasses, oldest first. Garbage may be among them.
    std::vector<Object*> living(const Class& type) const;
    /// From now on an object of a kept class lives only while something refers to it.
    void release(const Object& object);
    /// The number that the next object will get.
    std::uint64_t next_serial() const { return next_serial_; }

    /// The objects of kept classes that are a `T`, oldest first.
    template <class T>
    std::vector<T*> kept() const {
        const std::vector<void*>& matches =
            kept_matching(typeid(T), [](Object* object) -> void* { return dynamic_cast<T*>(object); });
        std::vector<T*> found(matches.size());
        for (std::size_t i = 0; i < found.size(); ++i) found[i] = static_cast<T*>(matches[i]);
        return found;
    }

    /// How the layers above give classes what they share, such as the film being made.
    template <class T>
    void provide(T& service) {
        services_[typeid(T)] = &service;
    }
    template <class T>
    T& service() const {
        return *static_cast<T*>(services_.at(typeid(T)));
    }

    /// The place of the message or call that is being carried out.
    Place place() const;
    void warn(Diagnostic warning, const Place& place) const;
    void collect_garbage();
    /// If enough has been allocated, and no binding is running.
    void collect_garbage_if_due();
    /// Gives the script its whole allowance of steps again.
    void renew_steps() const;

    /// The path of a file whose name was written at `literal`, if anywhere, seen from the running script.
    std::string resolve_file(const std::string& name, const Place& literal) const;
    bool is_interactive() const { return static_cast<bool>(may_replace); }

    Interpreter& interpreter() const { return *interpreter_; }
    Schedule& schedule() const { return *schedule_; }
    Output& output() const { return output_; }
    Causes& causes() const { return *causes_; }

    const Options options;
    Notices& notices;
    Heap heap;
    Symbols symbols;
    Globals globals;
    RandomNumbers random;
    Slot<std::uint64_t> noise_seed;
    double seed = 0;  ///< As the script gave it.

    /// Of the commands that the script has run.
    std::vector<ChildResult> command_results;

    /// Refuses to include a file that is no script. The liaisons set it, since they can tell what a file is.
    std::function<void(const std::string& path)> check_include;

    /// While a CONSTRAINT states its rules: sees each before it is bound.
    std::function<void(Object& object, Tracked& slot, Rule& rule)> on_rule;

    // What the prompt and `oscar check` do differently.
    std::function<ChildResult(const std::string& command, const std::string& folder)> run_command;
    /// Asked when a name is made a second time. With true, the first object is retired.
    std::function<bool(const Object&)> may_replace;
    std::function<void(const Place& literal, const std::string& path)> on_file_named;

private:
    Object& make_built_in(const char* class_name);
    const std::vector<void*>& kept_matching(std::type_index type, void* (*match)(Object*)) const;

    using Kept = std::map<std::uint64_t, Object*>;

    std::vector<Class*> classes_;
    Slot<Kept> kept_;  ///< A slot, since queries such as an actor's `bounds?` depend on who exists.
    mutable std::map<std::type_index, std::vector<void*>> kept_by_type_;
    Slot<bool> census_;  ///< Changes whenever a named object comes or goes.
    std::uint64_t next_serial_ = 1;
    std::uint64_t deletions_ = 0;
    std::map<std::type_index, void*> services_;
    Output& output_;
    std::unique_ptr<Causes> causes_;
    std::unique_ptr<Interpreter> interpreter_;
    std::unique_ptr<Schedule> schedule_;
    Director* outer_;
    Cause outer_cause_;
};

}  // namespace oscar
