#pragma once

// The director owns all of one run's world: its heap, names, classes, bindings and clocks. Directors share
// nothing, so any number can live in a process, and be made and destroyed in any order.
//
// One thread at a time runs a director, and another may take over whenever it has returned. Its objects may
// be used only inside a `Director::Active`. The constructor, `send` and the destructor take one
// themselves.

#include <atomic>
#include <iosfwd>
#include <map>
#include <memory>
#include <optional>
#include <span>

#include "base/child_process.hpp"
#include "base/noise.hpp"
#include "base/run_files.hpp"
#include "director/bytecode/message.hpp"
#include "director/globals.hpp"
#include "director/object.hpp"
#include "director/values/heap.hpp"

namespace oscar::inline base {
class Notices;
}

namespace oscar::inline director {

class Causes;
class Copier;
class Interpreter;
class Output;
class PartBuilder;
class Schedule;
struct ClientHooks;

class Director {
public:
    struct Options {
        std::map<std::string, std::string> definitions;  ///< From -D: text for top-level variables.
        bool safe = false;                               ///< No commands, and no writing of files.
        std::optional<std::int64_t> max_steps;           ///< See StepBudget.
    };

    /// For this guard's lifetime, the thread runs the director, and reads and writes files for its run.
    /// Guards nest, for one director or for several, and must end in the reverse order.
    class Active {
    public:
        explicit Active(Director& director) : director_(director) {
            if (outer_ != &director.execution) enter();
        }
        Active(const Active&) = delete;
        Active& operator=(const Active&) = delete;
        ~Active() {
            if (outer_ != &director_.execution) leave();
        }

    private:
        void enter();
        void leave();

        Director& director_;
        ExecutionState* const outer_ = active_execution;
        const void* earlier_thread_ = nullptr;
        std::optional<RunFiles::Active> files_;
    };

    /// Its files go into the ledger that is active now, which must outlive it.
    Director(Output& printed, Notices& warnings, Options chosen);
    Director(const Director&) = delete;
    Director& operator=(const Director&) = delete;
    ~Director();

    /// The active director, for code that has only a value in hand, such as the conversion of an argument.
    static Director& current();

    /// Delivers a message and gives its result. It may run script code, and so collect garbage.
    Value send(const Value& receiver, const Message& message, const Value& argument = {});
    Value send(const Value& receiver, std::string_view selector, const Value& argument = {});

    Class& define_class(const std::string& name, const Class* parent, std::string help, Global::Kind kind);
    /// The built-in class, even if a script has taken its name; or else a script's. Null if there is none.
    Class* find_class(std::string_view name) const;
    const std::vector<Class*>& classes() const { return classes_; }

    /// A new object of a class, or a copy of one object. A script class's `init` is the caller's to run, and
    /// parts and bindings are a `Copier`'s to copy.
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
    std::vector<Object*> live_objects(const Class& type) const;
    /// From now on an object of a kept class lives only while something refers to it.
    void release(const Object& object);
    bool is_kept(const Object& object) const { return kept_.unobserved().contains(object.serial()); }
    /// The number that the next object will get.
    std::uint64_t next_serial() const { return next_serial_; }

    /// The objects of kept classes that are a `T`, oldest first.
    template <class T>
    std::vector<T*> kept() const {
        const std::vector<void*>& matches =
            kept_matching(type_number<T>(), [](Object* object) -> void* { return dynamic_cast<T*>(object); });
        std::vector<T*> found(matches.size());
        for (std::size_t i = 0; i < found.size(); ++i) found[i] = static_cast<T*>(matches[i]);
        return found;
    }

    /// Registers a service that higher layers share with classes, such as the film being made. A service that
    /// is provided as const must be asked for as const.
    template <class T>
    void provide(T& service) {
        services_[type_number<std::remove_const_t<T>>()] = const_cast<std::remove_const_t<T>*>(&service);
    }
    template <class T>
    T& service() const {
        return *static_cast<T*>(services_.at(type_number<std::remove_const_t<T>>()));
    }

    /// The one `T` of this director, made at first use. It is for what the objects of a class have in common,
    /// such as a counter or a cache. The collector does not look into it.
    template <class T>
    T& class_state() {
        const std::size_t index = type_number<T>();
        if (index >= class_states_.size()) class_states_.resize(index + 1);
        if (!class_states_[index]) class_states_[index] = std::make_shared<T>();
        return *static_cast<T*>(class_states_[index].get());
    }
    /// A number that is larger than all before, to tell which of two events came later.
    std::uint64_t next_event_number() { return ++events_; }

    /// The span of the message or call that is being carried out.
    SourceSpan current_span() const;
    void warn(Diagnostic warning, const SourceSpan& span) const;
    void collect_garbage();
    /// Collects if enough has been allocated and no binding is running.
    void collect_garbage_if_due();
    /// Gives the script its whole allowance of steps again.
    void renew_steps();

    /// The path of a file whose name was written at `literal`, if anywhere, seen from the running script.
    std::string resolve_file(const std::string& name, const SourceSpan& literal) const;
    bool is_interactive() const { return static_cast<bool>(may_replace); }

    Interpreter& interpreter() const { return *interpreter_; }
    Schedule& schedule() const { return *schedule_; }
    PartBuilder& part_builder() const { return *part_builder_; }
    /// Runs the `parts` blocks whose inputs have changed.
    void build_stale_parts();
    Output& output() const { return output_; }
    Causes& causes() const { return *causes_; }

    ExecutionState execution{.director = this};

private:
    // These come first, since objects may need them until the heap is gone.
    const RunFiles* const files_ = RunFiles::current();
    std::atomic<const void*> thread_ = nullptr;  ///< Stands for the thread on which it is active, if any.
    std::optional<Active> while_destroyed_;
    std::unique_ptr<BindingEngine> bindings_;
    std::vector<std::shared_ptr<void>> class_states_;

public:
    const Options options;
    Notices& notices;
    Heap heap;
    Symbols symbols;
    Globals globals{*this};
    RandomNumbers random;
    Slot<std::uint64_t> noise_seed;
    double seed = 0;  ///< As the script gave it.

    /// Refuses to include a file that is no script. The liaisons set it, since they can tell what a file is.
    std::function<void(const std::string& path)> check_include;

    /// While a CONSTRAINT states its rules: sees each before it is bound.
    std::function<void(Object& object, SlotBase& slot, Rule& rule)> on_rule;

    /// Set while the objects of a script's copy get their `on_made`.
    Copier* copier = nullptr;

    /// Set while a front end makes objects that a replay of the script will not, so that it numbers its own
    /// alike.
    bool is_looking_aside = false;

    /// Set while consoles may send statements.
    ClientHooks* clients = nullptr;

    // What the prompt and `oscar check` do differently.
    std::function<ChildResult(const std::string& command, const std::string& folder)> run_command;
    /// Asked when a name is made a second time. With true, the first object is retired.
    std::function<bool(const Object&)> may_replace;
    std::function<void(const SourceSpan& literal, const std::string& path)> on_file_named;

private:
    friend class Copier;

    // The two halves of `make`.
    Object& allocate(Object& model, const std::string& name);
    void finish_making(Object& object);

    /// A small number for each type, which is quicker to look up than a `std::type_index` with its name.
    template <class T>
    static std::size_t type_number() {
        static const std::size_t number = next_type_number();
        return number;
    }
    static std::size_t next_type_number();
    Object& make_built_in(const char* class_name);
    const std::vector<void*>& kept_matching(std::size_t type, void* (*match)(Object*)) const;

    using Kept = std::map<std::uint64_t, Object*>;

    struct KeptOfType {
        void* (*match)(Object*);
        std::vector<void*> objects;
    };
    void invalidate_lists_with(Object& object);

    std::vector<Class*> classes_;
    Slot<Kept> kept_;  ///< A slot, since queries such as an actor's `bounds?` depend on who exists.
    mutable std::map<std::size_t, KeptOfType> kept_by_type_;
    Slot<bool> named_objects_changed_;  ///< Changes whenever a named object comes or goes.
    std::uint64_t next_serial_ = 1;
    std::uint64_t next_bound_serial_ = std::uint64_t{1} << 40U;
    std::uint64_t deletions_ = 0;
    std::uint64_t events_ = 0;
    std::map<std::size_t, void*> services_;
    Output& output_;
    std::unique_ptr<Causes> causes_;
    std::unique_ptr<Interpreter> interpreter_;
    std::unique_ptr<Schedule> schedule_;
    std::unique_ptr<PartBuilder> part_builder_;
};

}  // namespace oscar::inline director
